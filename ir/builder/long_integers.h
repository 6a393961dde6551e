// Arithmetic on integers of more than 128 bits, which the IR holds as structs: see TypeTable::long_integer.
//
// Loads, stores, phis, selects and calls treat them as the structs that they are. Every other operation is expanded as
// it is built: its operands are taken apart into 64-bit limbs, with the last one extended, and the result's limbs are
// put together again. Carries travel in 128-bit sums. A division needs a loop, and the builder's caller is in the
// middle of a block, so it becomes a call to a new function, which is inlined later. No pass ever sees a long integer.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "ir/builder/builder.h"

namespace gcnisel::ir {

// The operands must be values of the function. Like the builder, these fail on wrong types and then give kNoValue.
class LongIntegers {
 public:
  LongIntegers(Builder& builder, Module& module, const Function& function)
      : builder_(builder), module_(module), function_(function) {}

  ValueId binary(Op op, ValueId left, ValueId right);
  ValueId compare(Predicate predicate, ValueId left, ValueId right);
  ValueId cast(Op op, ValueId value, Type type);
  ValueId intrinsic(Intrinsic which, Type result, std::span<const ValueId> arguments);

  // long_vectors.cc. Such a vector only carries values, and has no arithmetic.
  ValueId bitcast_vector(ValueId value, Type type);
  ValueId extract_element(ValueId vector, ValueId index);
  ValueId insert_element(ValueId vector, ValueId element, ValueId index);

 private:
  using Limbs = std::vector<ValueId>;

  Type type_of(ValueId id) const { return builder_.ok() ? function_.type_of(id) : kVoid; }
  unsigned bits_of(Type type) const { return module_.types.integer_bits(type); }
  bool is_integer(Type type) const {
    return module_.types.is_long_integer(type) || (type.is_integer() && type.is_scalar());
  }
  ValueId refuse(std::string_view operation);

  ValueId number(uint64_t bits) { return builder_.constant(kI64, bits); }
  ValueId with_number(Op op, ValueId left, uint64_t right);
  ValueId on_limb(Intrinsic which, std::initializer_list<ValueId> arguments);
  ValueId is_negative(const Limbs& x) { return builder_.compare(Predicate::Slt, x.back(), number(0)); }

  // These take any scalar integer, long or not.
  Limbs split(ValueId value, bool is_signed = false, size_t count = 0);
  ValueId join(const Limbs& limbs, Type type);

  Limbs select(ValueId condition, const Limbs& if_true, const Limbs& if_false);
  Limbs bitwise(Op op, const Limbs& x, const Limbs& y);
  Limbs add(Op op, const Limbs& x, const Limbs& y);
  Limbs negate_if(ValueId condition, const Limbs& x);
  Limbs multiply(const Limbs& x, const Limbs& y);
  Limbs shift(Op op, Limbs x, ValueId amount);
  ValueId is_equal(const Limbs& x, const Limbs& y);
  ValueId is_less(const Limbs& x, const Limbs& y, bool is_signed);
  ValueId count_zeros(Intrinsic which, const Limbs& x);

  Limbs divide(Op op, const Limbs& x, const Limbs& y);
  FunctionId make_division(size_t count);
  void build_division(size_t count);

  ValueId to_float(const Limbs& x, bool is_signed, Type type);
  Limbs from_float(ValueId value, size_t count);
  ValueId reinterpret(ValueId value, Type type);

  ValueId count_bits(Intrinsic which, ValueId value);
  ValueId reverse(Intrinsic which, ValueId value);
  ValueId funnel_shift(Intrinsic which, std::span<const ValueId> arguments);
  std::pair<Limbs, ValueId> with_overflow(Op op, bool is_signed, ValueId left, ValueId right);
  ValueId saturate(Op op, bool is_signed, ValueId left, ValueId right);

  unsigned carried_bits(Type type) const;
  Limbs limbs_of(ValueId value);
  ValueId from_limbs(const Limbs& limbs, Type type);
  ValueId chooses_lane(ValueId index, uint32_t lane);

  Builder& builder_;
  Module& module_;
  const Function& function_;
};

}  // namespace gcnisel::ir
