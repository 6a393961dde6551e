// Known bits and sign bits.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace gcnisel::dag {

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }
// The same for each width, where one load is cheaper than a test and a shift.
inline constexpr std::array<uint64_t, 65> kMasks = [] {
  std::array<uint64_t, 65> masks{};
  for (unsigned width = 0; width < masks.size(); ++width) masks[width] = low_bits(width);
  return masks;
}();
constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// Code that is generic over a domain runs on plain integers in the compiler, and on solver terms in the prover. It
// names the two functions above, min, max and those of <bit> without a namespace, so that the prover's are found too.
struct PlainValues {
  template <typename T>
  using Value = T;
};

using std::bit_width, std::countl_one, std::countr_one, std::popcount;

// What is known of a value of 1 to 64 bits. The masks have no bits beyond the width.
template <typename Domain>
struct BasicFacts {
  template <typename T>
  using Value = typename Domain::template Value<T>;
  using Bits = Value<uint64_t>;
  using Signed = Value<int64_t>;
  using Count = Value<unsigned>;
  using Bool = Value<bool>;

  Bits zero = 0;
  Bits one = 0;
  uint8_t width = 0;
  Value<uint8_t> sign_bits = 1;  // At least so many leading bits are equal.

  static constexpr BasicFacts unknown(unsigned width) { return {0, 0, static_cast<uint8_t>(width), 1}; }
  static constexpr BasicFacts of(unsigned width, Bits zero, Bits one, Count sign_bits = 1) {
    using std::max, std::min;
    BasicFacts facts{zero & kMasks[width], one & kMasks[width], static_cast<uint8_t>(width)};
    const Count known = max(facts.leading_zeros(), facts.leading_ones());
    facts.sign_bits = static_cast<Value<uint8_t>>(min(Count{width}, max(max(sign_bits, known), Count{1})));
    return facts;
  }
  static constexpr BasicFacts constant(unsigned width, Bits bits) { return of(width, ~bits, bits); }
  static constexpr BasicFacts at_most(unsigned width, Bits bound) { return of(width, ~low_bits(bit_width(bound)), 0); }

  constexpr uint64_t mask() const { return kMasks[width]; }
  constexpr Bool is_constant() const { return (zero | one) == mask(); }
  constexpr Bits min() const { return one; }
  constexpr Bits max() const { return ~zero & mask(); }
  constexpr Count leading_zeros() const { return countl_one(zero << (64 - width)); }
  constexpr Count leading_ones() const { return countl_one(one << (64 - width)); }
  constexpr Count trailing_zeros() const { return countr_one(zero); }
  constexpr Count unsigned_bits() const { return width - leading_zeros(); }
  constexpr Count signed_bits() const { return width - sign_bits + 1; }
  constexpr Bool is_non_negative() const { return leading_zeros() > 0u; }
  constexpr Signed signed_min() const {
    using std::max;
    return max(sign_extend(one | (sign() & ~zero), width), static_cast<Signed>(~low_bits(signed_bits() - 1)));
  }
  constexpr Signed signed_max() const {
    using std::min;
    return min(sign_extend(max() & ~(sign() & ~one), width), static_cast<Signed>(low_bits(signed_bits() - 1)));
  }
  constexpr uint64_t sign() const { return uint64_t{1} << (width - 1); }

  friend bool operator==(const BasicFacts&, const BasicFacts&) = default;
};

using Facts = BasicFacts<PlainValues>;

}  // namespace gcnisel::dag
