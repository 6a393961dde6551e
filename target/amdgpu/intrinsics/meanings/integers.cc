// What AMD's integer intrinsics mean.
#include <algorithm>
#include <bit>

#include "ir/function.h"
#include "target/amdgpu/intrinsics/meanings/meanings.h"

namespace gcnisel::amdgpu {
namespace {

using ir::Int128, ir::Uint128, ir::low_mask, ir::sign_extend;
using ir::interpret::Answer, ir::interpret::Scalar;

// A field that would pass bit 31 ends there.
Int128 bit_field(uint32_t x, uint32_t offset, uint32_t width, bool is_signed) {
  const unsigned kept = std::min(width % 32, 32 - offset % 32);
  if (kept == 0) return 0;
  const Uint128 field = x >> offset % 32 & low_mask(kept);
  return is_signed ? sign_extend(field, kept) : static_cast<Int128>(field);
}

// Selectors 0 to 7 are bytes, 8 to 11 the signs of the four halves, 12 zero, and the others all ones.
uint32_t select_bytes(uint64_t bytes, uint32_t selectors) {
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const unsigned selector = selectors >> shift & 255;
    const bool is_full = selector > 12 || (selector >= 8 && selector < 12 && (bytes >> (16 * selector - 113) & 1) != 0);
    result |= (selector < 8 ? static_cast<uint32_t>(bytes >> 8 * selector & 255) : is_full ? 255u : 0u) << shift;
  }
  return result;
}

}  // namespace

Answer Meanings::compute_integer(Amdgcn intrinsic, ir::Type result, uint32_t a, uint32_t b, uint32_t c) {
  using enum Amdgcn;
  const auto give = [&](Int128 bits) { return Answer{Scalar::of(bits & low_mask(result.bits()))}; };
  const uint64_t both = uint64_t{a} << 32 | b;
  const Int128 product = bit_field(a, 0, 24, false) * bit_field(b, 0, 24, false);
  const Int128 signed_product = bit_field(a, 0, 24, true) * bit_field(b, 0, 24, true);
  switch (intrinsic) {
    case Perm: return give(select_bytes(both, c));
    case AlignByte: return give(both >> c % 4 * 8);
    case Ubfe:
    case Sbfe: return give(bit_field(a, b, c, intrinsic == Sbfe));
    case Sffbh: return give(a == 0 || a == ~0u ? -1 : std::max(std::countl_zero(a), std::countl_one(a)));
    case MulU24: return give(product);
    case MulI24: return give(signed_product);
    case MulHiU24: return give(product >> 32);
    case MulHiI24: return give(signed_product >> 32);
    default: return {.problem = Answer::Problem::Unsupported};
  }
}

}  // namespace gcnisel::amdgpu
