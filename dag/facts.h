// Known bits and sign bits, and how each integer operation carries them from its operands to its result.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace gcnisel::dag {

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }
constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// What is known of a value of 1 to 64 bits. The masks have no bits beyond the width.
struct Facts {
  uint64_t zero = 0;
  uint64_t one = 0;
  uint8_t width = 0;
  uint8_t sign_bits = 1;  // At least so many leading bits are equal.

  static constexpr Facts unknown(unsigned width) { return {0, 0, static_cast<uint8_t>(width), 1}; }
  static constexpr Facts of(unsigned width, uint64_t zero, uint64_t one, unsigned sign_bits = 1) {
    Facts facts{zero & low_bits(width), one & low_bits(width), static_cast<uint8_t>(width)};
    facts.sign_bits =
        static_cast<uint8_t>(std::min(width, std::max({sign_bits, facts.leading_zeros(), facts.leading_ones(), 1u})));
    return facts;
  }
  static constexpr Facts constant(unsigned width, uint64_t bits) { return of(width, ~bits, bits); }
  static constexpr Facts at_most(unsigned width, uint64_t bound) {
    return of(width, ~low_bits(std::bit_width(bound)), 0);
  }

  constexpr uint64_t mask() const { return low_bits(width); }
  constexpr bool is_constant() const { return (zero | one) == mask(); }
  constexpr uint64_t min() const { return one; }
  constexpr uint64_t max() const { return ~zero & mask(); }
  constexpr unsigned leading_zeros() const { return std::countl_one(zero << (64 - width)); }
  constexpr unsigned leading_ones() const { return std::countl_one(one << (64 - width)); }
  constexpr unsigned trailing_zeros() const { return std::countr_one(zero); }
  constexpr unsigned unsigned_bits() const { return width - leading_zeros(); }
  constexpr unsigned signed_bits() const { return width - sign_bits + 1; }
  constexpr bool is_non_negative() const { return leading_zeros() > 0; }
  int64_t signed_min() const;
  int64_t signed_max() const;

  friend constexpr bool operator==(const Facts&, const Facts&) = default;
};

// Each function is sound for every width. Operands have the result's width, but for shift amounts, which count modulo
// the width; that must then be a power of two.
namespace facts {

Facts either(const Facts& a, const Facts& b);  // The value is one of the two.
Facts both(const Facts& a, const Facts& b);    // Both describe the same value.

Facts bit_and(const Facts& a, const Facts& b);
Facts bit_or(const Facts& a, const Facts& b);
Facts bit_xor(const Facts& a, const Facts& b);
Facts add(const Facts& a, const Facts& b, bool no_signed_wrap = false);
Facts sub(const Facts& a, const Facts& b);
Facts mul(const Facts& a, const Facts& b, bool no_signed_wrap = false);
Facts umulhi(const Facts& a, const Facts& b);
Facts udiv(const Facts& a, const Facts& b);  // These two hold for divisors other than zero.
Facts urem(const Facts& a, const Facts& b);
Facts shl(const Facts& a, const Facts& amount);
Facts lshr(const Facts& a, const Facts& amount);
Facts ashr(const Facts& a, const Facts& amount);
Facts umin(const Facts& a, const Facts& b);
Facts umax(const Facts& a, const Facts& b);
Facts smin(const Facts& a, const Facts& b);
Facts smax(const Facts& a, const Facts& b);
Facts abs(const Facts& a);

Facts zext(const Facts& a, unsigned width);
Facts sext(const Facts& a, unsigned width);
Facts extract(const Facts& a, unsigned first, unsigned width);
Facts concat(const Facts& low, const Facts& high);

// These give one bit.
Facts eq(const Facts& a, const Facts& b);
Facts ult(const Facts& a, const Facts& b);
Facts slt(const Facts& a, const Facts& b);
Facts negate(const Facts& a);

}  // namespace facts
}  // namespace gcnisel::dag
