// Folds the operations on bits for which known bits are not exact. It is generic over the domains of facts.h.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "dag/facts.h"
#include "dag/ops.h"

namespace gcnisel::dag {

// Exchanges the bits of `mask` with those that lie `distance` above them.
template <typename Bits>
Bits swap_neighbours(Bits bits, uint64_t mask, unsigned distance) {
  return (bits >> distance & mask) | (bits & mask) << distance;
}

template <typename Bits>
Bits reverse_bytes(Bits bits) {
  bits = swap_neighbours(bits, 0x00ff00ff00ff00ff, 8);
  bits = swap_neighbours(bits, 0x0000ffff0000ffff, 16);
  return swap_neighbours(bits, 0x00000000ffffffff, 32);
}

template <typename Bits>
Bits reverse_bits(Bits bits) {
  bits = swap_neighbours(bits, 0x5555555555555555, 1);
  bits = swap_neighbours(bits, 0x3333333333333333, 2);
  return reverse_bytes(swap_neighbours(bits, 0x0f0f0f0f0f0f0f0f, 4));
}

// `width` is that of the first operand, and one that the operation lacks is 0. The result may have excess high bits.
template <typename Domain, typename Bits>
std::optional<Bits> fold_integers(Op op, unsigned width, Bits a, Bits b, Bits c) {
  using std::max, std::min;
  using Wide = typename Domain::template Value<unsigned __int128>;
  using SignedWide = typename Domain::template Value<__int128>;
  const SignedWide signed_a = sign_extend(a, width), signed_b = sign_extend(b, width);
  const uint64_t sign = uint64_t{1} << (width - 1);
  switch (op) {
    case Op::Mul: return a * b;
    case Op::Umulhi: return static_cast<Bits>(static_cast<Wide>(a) * b >> width);
    case Op::Smulhi: return static_cast<Bits>(signed_a * signed_b >> width);
    case Op::Udiv: return b == 0u ? 0 : a / b;
    case Op::Urem: return b == 0u ? 0 : a % b;
    case Op::Sdiv: return b == 0u ? 0 : static_cast<Bits>(signed_a / signed_b);
    case Op::Srem: return b == 0u ? 0 : static_cast<Bits>(signed_a % signed_b);
    case Op::Fshr: {
      const Bits amount = c & (width - 1);
      return amount == 0u ? b : b >> amount | a << (width - amount);
    }
    case Op::Smin: return signed_a < signed_b ? a : b;
    case Op::Smax: return signed_a < signed_b ? b : a;
    case Op::Umin: return min(a, b);
    case Op::Umax: return max(a, b);
    case Op::Abs: return signed_a < 0 ? -a : a;
    case Op::Ctpop: return popcount(a);
    case Op::Ctlz: return width - bit_width(a);
    case Op::Cttz: return countr_one(~a & low_bits(width));
    case Op::Bswap: return reverse_bytes(a) >> (64 - width);
    case Op::Bitreverse: return reverse_bits(a) >> (64 - width);
    case Op::Fneg: return a ^ sign;
    case Op::Fabs: return a & ~sign;
    default: return std::nullopt;
  }
}

}  // namespace gcnisel::dag
