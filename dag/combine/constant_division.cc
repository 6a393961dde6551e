// Division by a constant as a multiplication by its rounded-up reciprocal, after Granlund and Montgomery.
#include <bit>
#include <optional>

#include "dag/combine/rewriter.h"

namespace gcnisel::dag {
namespace {

using ir::Uint128;

struct Reciprocal {
  uint64_t factor;
  unsigned shift;
};

// For dividends of up to 2^bits: a factor of `width` bits such that x * factor >> (width + shift) is x / divisor.
// Rounding the reciprocal up adds x * excess / 2^(width + shift) to the remainder, which must stay below one.
std::optional<Reciprocal> find_reciprocal(uint64_t divisor, unsigned bits, unsigned width) {
  for (unsigned shift = 0; shift < std::bit_width(divisor); ++shift) {
    const Uint128 scale = Uint128{1} << (width + shift);
    const Uint128 factor = scale / divisor + 1;
    const Uint128 excess = factor * divisor - scale;
    if (excess <= scale >> bits) return Reciprocal{static_cast<uint64_t>(factor), shift};
  }
  return std::nullopt;
}

}  // namespace

// The divisor is no power of two, and at least 3.
NodeId Rewriter::udiv_by_constant(NodeId dividend, uint64_t divisor) {
  const unsigned width = node(dividend).width();
  if (const auto reciprocal = find_reciprocal(divisor, node(dividend).facts.unsigned_bits(), width)) {
    return with_constant(Op::Lshr, with_constant(Op::Umulhi, dividend, reciprocal->factor), reciprocal->shift);
  }
  if (const unsigned twos = std::countr_zero(divisor); twos != 0) {
    return udiv_by_constant(with_constant(Op::Lshr, dividend, twos), divisor >> twos);
  }
  // The factor needs one bit more than the width. That bit adds the dividend, halved first so that the sum can't wrap.
  const unsigned shift = std::bit_width(divisor);
  const auto factor = static_cast<uint64_t>((((Uint128{1} << shift) - divisor) << width) / divisor + 1);
  const NodeId high = with_constant(Op::Umulhi, dividend, factor);
  const NodeId half = with_constant(Op::Lshr, binary(Op::Sub, dividend, high), 1);
  return with_constant(Op::Lshr, binary(Op::Add, half, high), shift - 1);
}

// The divisor is positive, no power of two, and at least 3.
NodeId Rewriter::sdiv_by_constant(NodeId dividend, uint64_t divisor) {
  const unsigned width = node(dividend).width();
  const Reciprocal reciprocal = *find_reciprocal(divisor, width - 1, width);
  NodeId high = with_constant(Op::Smulhi, dividend, reciprocal.factor);
  if (sign_extend(reciprocal.factor, width) < 0) high = binary(Op::Add, high, dividend);
  const NodeId floor = with_constant(Op::Ashr, high, reciprocal.shift);
  return binary(Op::Add, floor, with_constant(Op::Lshr, dividend, width - 1));
}

}  // namespace gcnisel::dag
