// Division by a constant as a multiplication by its rounded-up reciprocal, after Granlund and Montgomery.
//
// In the compiler `cx` is a Rewriter and Wide is ir::Uint128. The prover runs the same code on unknown numbers.
#pragma once

#include <bit>
#include <cstdint>

#include "dag/node.h"

namespace gcnisel::dag {

// x * factor >> (width + shift) is x / divisor.
template <typename Wide>
struct Reciprocal {
  Wide factor;
  unsigned shift;
  bool is_long;  // The factor has one more bit than the width, which `factor` leaves out.
};

inline unsigned factors_of_two(ir::Uint128 divisor) { return std::countr_zero(static_cast<uint64_t>(divisor)); }

// For dividends of up to 2^bits. Rounding the reciprocal up adds x * excess / 2^(width + shift) to the remainder, which
// must stay below one.
template <typename Wide>
Reciprocal<Wide> find_reciprocal(const Wide& divisor, const auto& bits, unsigned width) {
  unsigned shift = 0;
  for (; shift < width && divisor >> shift != 0; ++shift) {
    const Wide scale = ir::Uint128{1} << (width + shift);
    const Wide factor = scale / divisor + 1;
    const Wide excess = factor * divisor - scale;
    if (excess <= scale >> bits) return {factor, shift, false};
  }
  return {(((ir::Uint128{1} << shift) - divisor) << width) / divisor + 1, shift, true};
}

// The divisor is not zero and no power of two.
template <typename Id, typename Wide>
Id udiv_by_reciprocal(auto& cx, const Id& dividend, const Wide& divisor) {
  const auto [factor, shift, is_long] =
      find_reciprocal(divisor, cx.node(dividend).facts.unsigned_bits(), cx.node(dividend).width());
  if (!is_long) return cx.with_constant(Op::Lshr, cx.with_constant(Op::Umulhi, dividend, factor), shift);
  if (const auto twos = factors_of_two(divisor); twos != 0) {
    return cx.udiv_by_constant(cx.with_constant(Op::Lshr, dividend, twos), divisor >> twos);
  }
  // The factor's top bit adds the dividend, halved first so that the sum can't wrap.
  const Id high = cx.with_constant(Op::Umulhi, dividend, factor);
  const Id half = cx.with_constant(Op::Lshr, cx.binary(Op::Sub, dividend, high), 1);
  return cx.with_constant(Op::Lshr, cx.binary(Op::Add, half, high), shift - 1);
}

// The divisor is positive and no power of two. The dividend's size has a bit to spare, so the factor is never long.
template <typename Id, typename Wide>
Id sdiv_by_reciprocal(auto& cx, const Id& dividend, const Wide& divisor) {
  const unsigned width = cx.node(dividend).width();
  const Reciprocal<Wide> reciprocal = find_reciprocal(divisor, width - 1, width);
  Id high = cx.with_constant(Op::Smulhi, dividend, reciprocal.factor);
  if (reciprocal.factor >> (width - 1) != 0) high = cx.binary(Op::Add, high, dividend);
  const Id floor = cx.with_constant(Op::Ashr, high, reciprocal.shift);
  return cx.binary(Op::Add, floor, cx.with_constant(Op::Lshr, dividend, width - 1));
}

}  // namespace gcnisel::dag
