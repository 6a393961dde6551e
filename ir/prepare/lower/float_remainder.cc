#include <bit>
#include <cmath>

#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

// The exact remainder, by long division: each step takes away the divisor times the largest power of two that fits.
// Both then lie within a factor of two, so the difference needs no rounding.
ValueId remainder(Inserter& at, ValueId dividend, ValueId divisor) {
  const Type given = at.function().type_of(dividend);
  const Type type = given == kF64 ? kF64 : kF32;
  if (given != type) {
    dividend = at.cast(Op::FPExt, dividend, type);
    divisor = at.cast(Op::FPExt, divisor, type);
  }
  const auto constant = [&](double value) {
    return at.function().constant(
        type, type == kF64 ? std::bit_cast<uint64_t>(value) : std::bit_cast<uint32_t>(static_cast<float>(value)));
  };
  const auto exponent = [&](ValueId value) { return at.intrinsic(Intrinsic::FrexpExponent, kI32, {value}); };
  const ValueId magnitude = at.intrinsic(Intrinsic::FAbs, type, {dividend});
  const ValueId modulus = at.intrinsic(Intrinsic::FAbs, type, {divisor});
  const ValueId has_divisor = at.compare(Predicate::FOgt, modulus, constant(0));
  const ValueId is_defined =
      at.binary(Op::And, at.compare(Predicate::FOlt, magnitude, constant(INFINITY)), has_divisor);
  const ValueId start = at.select(is_defined, magnitude, constant(NAN));

  BottomTestedLoop loop(at);
  const ValueId rest = loop.variable(start);
  const ValueId least_exponent = exponent(modulus);
  const ValueId gap = at.binary(Op::Sub, exponent(rest), least_exponent);
  const ValueId level = at.intrinsic(Intrinsic::Ldexp, type, {modulus, gap});
  const ValueId lower = at.intrinsic(Intrinsic::Ldexp, type, {modulus, at.with_constant(Op::Sub, gap, 1)});
  const ValueId step = at.select(at.compare(Predicate::FOle, level, rest), level, lower);
  const ValueId reduced = at.binary(Op::FSub, rest, step);
  const ValueId next = at.select(at.compare(Predicate::FOge, rest, modulus), reduced, rest);
  loop.set_next(rest, next);
  loop.repeat_while(at.compare(Predicate::FOge, next, modulus));

  const ValueId result = at.intrinsic(Intrinsic::CopySign, type, {next, dividend});
  return given == type ? result : at.cast(Op::FPTrunc, result, given);
}

}  // namespace

bool expand_float_remainders(Context& context) {
  if (!context.contents.float_remainders) return false;
  Function& function = context.function;
  const auto is_remainder = [&](ValueId id) { return function[id].op == Op::FRem; };
  return expand_instructions(context, is_remainder, [&](Inserter& at, ValueId id) {
    return lane_by_lane(at, id, [&](ValueId first, ValueId last) { return remainder(at, first, last); });
  });
}

}  // namespace gcnisel::ir
