#include <bit>
#include <cmath>

#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

bool is_wide(Type type) { return type.is_integer() && type.element_bits() > 64; }

ValueId double_constant(Inserter& at, double value) {
  return at.function().constant(kF64, std::bit_cast<uint64_t>(value));
}

// All ones for a negative value, else zero.
ValueId sign_of(Inserter& at, ValueId value) { return at.with_constant(Op::AShr, value, 127); }
ValueId negate_if(Inserter& at, ValueId value, ValueId sign) {
  return at.binary(Op::Sub, at.binary(Op::Xor, value, sign), sign);
}

ValueId leading_zeros(Inserter& at, ValueId value) {
  const ValueId zero_is_poison = at.function().constant(kI1, 0);
  return at.resize(at.intrinsic(Intrinsic::Ctlz, at.function().type_of(value), {value, zero_is_poison}), kI32);
}

// Long division of i128, with one step for each bit that the quotient can have.
ValueId divide_unsigned(Inserter& at, ValueId dividend, ValueId divisor, bool wants_remainder) {
  const ValueId divisor_zeros = leading_zeros(at, at.with_constant(Op::Or, divisor, 1));
  const ValueId gap = at.binary(Op::Sub, divisor_zeros, leading_zeros(at, dividend));
  const ValueId top_bit = at.intrinsic(Intrinsic::SMax, kI32, {gap, at.constant_like(gap, 0)});
  const ValueId first_step = at.binary(Op::Shl, divisor, at.resize(top_bit, kI128));

  BottomTestedLoop loop(at);
  const ValueId bit = loop.variable(top_bit);
  const ValueId step = loop.variable(first_step);
  const ValueId remainder = loop.variable(dividend);
  const ValueId quotient = loop.variable(at.constant_like(dividend, 0));
  const ValueId fits = at.compare(Predicate::Uge, remainder, step);
  const ValueId next_remainder = at.select(fits, at.binary(Op::Sub, remainder, step), remainder);
  const ValueId doubled = at.with_constant(Op::Shl, quotient, 1);
  const ValueId next_quotient = at.binary(Op::Or, doubled, at.resize(fits, kI128));
  loop.set_next(bit, at.with_constant(Op::Sub, bit, 1));
  loop.set_next(step, at.with_constant(Op::LShr, step, 1));
  loop.set_next(remainder, next_remainder);
  loop.set_next(quotient, next_quotient);
  loop.repeat_while(at.compare(Predicate::Ne, bit, at.constant_like(bit, 0)));
  return wants_remainder ? next_remainder : next_quotient;
}

ValueId divide(Inserter& at, Op op, ValueId left, ValueId right) {
  const Type type = at.function().type_of(left);
  const bool is_signed = op == Op::SDiv || op == Op::SRem;
  const bool wants_remainder = op == Op::URem || op == Op::SRem;
  left = at.resize(left, kI128, is_signed ? Op::SExt : Op::ZExt);
  right = at.resize(right, kI128, is_signed ? Op::SExt : Op::ZExt);
  if (!is_signed) return at.resize(divide_unsigned(at, left, right, wants_remainder), type);

  const ValueId left_sign = sign_of(at, left);
  const ValueId right_sign = sign_of(at, right);
  const ValueId dividend = negate_if(at, left, left_sign);
  const ValueId magnitude = divide_unsigned(at, dividend, negate_if(at, right, right_sign), wants_remainder);
  return at.resize(negate_if(at, magnitude, wants_remainder ? left_sign : at.binary(Op::Xor, left_sign, right_sign)),
                   type);
}

// Converts the top 64 bits, of which the last stands for all below it, and scales. Only the conversion rounds.
ValueId to_float(Inserter& at, ValueId value, Type type, bool is_signed) {
  value = at.resize(value, kI128, is_signed ? Op::SExt : Op::ZExt);
  const ValueId magnitude = is_signed ? negate_if(at, value, sign_of(at, value)) : value;
  const ValueId high_zeros = leading_zeros(at, at.resize(at.with_constant(Op::LShr, magnitude, 64), kI64));
  const ValueId excess = at.binary(Op::Sub, at.constant_like(high_zeros, 64), high_zeros);
  const ValueId shift = at.resize(excess, kI128);
  const ValueId top = at.binary(Op::LShr, magnitude, shift);
  const ValueId sticky = at.resize(at.compare(Predicate::Ne, at.binary(Op::Shl, top, shift), magnitude), kI64);
  ValueId result = at.cast(Op::UIToFP, at.binary(Op::Or, at.resize(top, kI64), sticky), type);
  if (type.bits() == 16) result = at.cast(Op::FPExt, result, kF32);
  result = at.intrinsic(Intrinsic::Ldexp, at.function().type_of(result), {result, excess});
  if (is_signed) {
    const ValueId is_negative = at.compare(Predicate::Slt, value, at.constant_like(value, 0));
    result = at.select(is_negative, at.unary(Op::FNeg, result), result);
  }
  return type.bits() == 16 ? at.cast(Op::FPTrunc, result, type) : result;
}

// Splits a double at 2^64. Both halves are exact.
ValueId to_integer(Inserter& at, ValueId value, Type type, bool is_signed, bool saturates) {
  if (at.function().type_of(value) != kF64) value = at.cast(Op::FPExt, value, kF64);
  const ValueId magnitude = at.intrinsic(Intrinsic::FAbs, kF64, {value});
  const ValueId high =
      at.intrinsic(Intrinsic::Trunc, kF64, {at.binary(Op::FMul, magnitude, double_constant(at, 0x1p-64))});
  const ValueId low = at.intrinsic(Intrinsic::Fma, kF64, {high, double_constant(at, -0x1p64), magnitude});
  const ValueId high_bits = at.with_constant(Op::Shl, at.resize(at.cast(Op::FPToUI, high, kI64), type), 64);
  ValueId result = at.binary(Op::Or, high_bits, at.resize(at.cast(Op::FPToUI, low, kI64), type));

  const auto where = [&](Predicate predicate, double bound, ValueId instead) {
    result = at.select(at.compare(predicate, value, double_constant(at, bound)), instead, result);
  };
  const ValueId zero = at.constant_like(result, 0);
  if (is_signed) where(Predicate::FOlt, 0, at.binary(Op::Sub, zero, result));
  if (saturates) {
    const unsigned bits = type.bits() - is_signed;
    const double limit = std::ldexp(1, static_cast<int>(bits));
    where(Predicate::FOge, limit, at.constant_like(result, low_mask(bits)));
    where(Predicate::FOle, is_signed ? -limit : 0, at.constant_like(result, ~low_mask(bits)));
    where(Predicate::FUno, 0, zero);
  }
  return result;
}

ValueId expand_scalar(Inserter& at, const Value& value, ValueId first, ValueId last) {
  const Type type = value.type.element();
  if (is_division(value.op)) return divide(at, value.op, first, last);
  if (type.is_float()) return to_float(at, first, type, value.op == Op::SIToFP);
  return to_integer(at, first, type, value.op == Op::FPToSI || value.is(Intrinsic::FpToSiSat),
                    value.op == Op::Intrinsic);
}

}  // namespace

bool expand_wide_integers(Context& context) {
  if (!context.contents.wide_integers) return false;
  Function& function = context.function;
  const auto is_missing = [&](ValueId id) {
    const Value& value = function[id];
    if (value.op == Op::UIToFP || value.op == Op::SIToFP) return is_wide(function.type_of(function.operand(id, 0)));
    return is_wide(value.type) && (is_division(value.op) || value.op == Op::FPToUI || value.op == Op::FPToSI ||
                                   value.is(Intrinsic::FpToSiSat) || value.is(Intrinsic::FpToUiSat));
  };
  return expand_instructions(context, is_missing, [&](Inserter& at, ValueId id) {
    const Value value = function[id];
    return lane_by_lane(at, id, [&](ValueId first, ValueId last) { return expand_scalar(at, value, first, last); });
  });
}

}  // namespace gcnisel::ir
