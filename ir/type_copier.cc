#include "ir/type_copier.h"

#include <vector>

namespace gcnisel::ir {

Type TypeCopier::copy_aggregate(Type type) {
  if (from_.is_long_integer(type)) return into_.long_integer(from_.integer_bits(type));
  if (from_.is_long_vector(type)) return into_.long_vector(copy(from_.member(type, 0)), from_.num_members(type));
  if (const auto known = copies_.find(type.id()); known != copies_.end()) return known->second;
  const bool is_array = type.kind() == TypeKind::Array;
  std::vector<Type> members(is_array ? 1 : from_.num_members(type));
  for (size_t i = 0; i < members.size(); ++i) members[i] = copy(from_.member(type, i));
  return copies_[type.id()] = is_array ? into_.array(members[0], from_.num_members(type))
                                       : into_.structure(members, from_.is_packed(type));
}

}  // namespace gcnisel::ir
