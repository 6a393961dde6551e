// What the substitutes that compute share: a short way to make instructions from a call's arguments.
//
// The builder checks each instruction, so a substitute may assume the types that LLVM demands. With others it ends in
// the builder's error, and kNoValue passes through all of these.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "ir/import/importer.h"

namespace gcnisel::ir {

class Expansion {
 public:
  Expansion(const Call& expanded, Importer& into)
      : call(expanded), result(expanded.result.type), importer(into), builder(into.builder()) {}

  const Call& call;
  const Type result;
  Importer& importer;
  Builder& builder;

  ValueId operator[](size_t index) const { return call.argument(index); }
  Type type_of(ValueId id) const { return id == kNoValue ? kVoid : importer.function().type_of(id); }
  unsigned lanes_of(ValueId id) const { return type_of(id).lanes(); }
  // Of an argument that must be a constant integer.
  int64_t constant(size_t index) {
    const ValueId id = call.argument(index);
    if (type_of(id).is_integer() && importer.function()[id].op == Op::Constant) {
      return static_cast<int64_t>(importer.function().signed_constant(id));
    }
    refuse("an argument of this intrinsic must be a constant integer");
    return 0;
  }
  ValueId refuse(std::string_view message) {
    builder.fail(builder.location(), message);
    return kNoValue;
  }

  ValueId like(ValueId id, Uint128 bits) { return builder.constant(type_of(id), bits); }
  ValueId intrinsic(Intrinsic which, Type type, std::initializer_list<ValueId> arguments) {
    return builder.intrinsic(which, type, arguments, call.flags);
  }
  ValueId lane(ValueId vector, unsigned index) {
    return builder.extract_element(vector, builder.constant(kI32, index));
  }
  // The vector 0, 1, 2 and so on.
  ValueId steps(Type type) {
    return vector(type, [&](unsigned i) { return builder.constant(type.element(), i); });
  }
  // A vector whose lane i is make(i).
  template <typename Make>
  ValueId vector(Type type, Make make) {
    std::vector<ValueId> lanes;
    for (unsigned i = 0; i < type.lanes(); ++i) lanes.push_back(make(i));
    return builder.aggregate(type, lanes);
  }
};

// As Substitute::make.
template <ValueId (*kExpand)(Expansion&)>
ValueId expand(const Call& call, Importer& importer) {
  Expansion expansion(call, importer);
  return kExpand(expansion);
}

void add_vector_substitutes(std::vector<Substitute>& substitutes);
void add_predicated_substitutes(std::vector<Substitute>& substitutes);
void add_arithmetic_substitutes(std::vector<Substitute>& substitutes);

}  // namespace gcnisel::ir
