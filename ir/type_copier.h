// Copies types from one table into another, in which arrays and structs have other numbers.
#pragma once

#include <cstdint>

#include "ir/hash_map.h"
#include "ir/type.h"

namespace gcnisel::ir {

class TypeCopier {
 public:
  TypeCopier(const TypeTable& from, TypeTable& into) : from_(from), into_(into) {}

  Type copy(Type type) { return type.is_aggregate() ? copy_aggregate(type) : type; }

 private:
  Type copy_aggregate(Type type);

  const TypeTable& from_;
  TypeTable& into_;
  HashMap<uint32_t, Type> copies_;  // By the id in `from_`.
};

}  // namespace gcnisel::ir
