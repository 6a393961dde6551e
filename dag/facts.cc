#include "dag/facts.h"

namespace gcnisel::dag {

int64_t Facts::signed_min() const {
  const uint64_t sign = uint64_t{1} << (width - 1);
  return std::max(sign_extend(one | (sign & ~zero), width), static_cast<int64_t>(~low_bits(signed_bits() - 1)));
}

int64_t Facts::signed_max() const {
  const uint64_t sign = uint64_t{1} << (width - 1);
  return std::min(sign_extend(max() & ~(sign & ~one), width), static_cast<int64_t>(low_bits(signed_bits() - 1)));
}

namespace facts {
namespace {

using Uint128 = unsigned __int128;

Facts with_leading_zeros(const Facts& a, unsigned count) {
  return Facts::of(a.width, a.zero | (~low_bits(a.width - count) & ~a.one), a.one, a.sign_bits);
}

Facts decided(bool surely, bool surely_not) { return Facts::of(1, surely_not, surely); }

// A carry into a bit is known where the smallest and the largest sum have the same one.
Facts add_with_carry(const Facts& a, const Facts& b, unsigned carry) {
  const uint64_t largest = a.max() + b.max() + carry;
  const uint64_t smallest = a.min() + b.min() + carry;
  const uint64_t same_carry = ~((largest ^ a.max() ^ b.max()) ^ (smallest ^ a.min() ^ b.min()));
  const uint64_t known = same_carry & (a.zero | a.one) & (b.zero | b.one);
  return Facts::of(a.width, ~smallest & known, smallest & known, std::min(a.sign_bits, b.sign_bits) - 1);
}

struct Amounts {
  unsigned least, most;
};

Amounts amounts(const Facts& amount, unsigned width) {
  return {static_cast<unsigned>(amount.min() & (width - 1)), static_cast<unsigned>(amount.max() & (width - 1))};
}

}  // namespace

Facts either(const Facts& a, const Facts& b) {
  return {a.zero & b.zero, a.one & b.one, a.width, std::min(a.sign_bits, b.sign_bits)};
}

Facts both(const Facts& a, const Facts& b) {
  // They can contradict each other about poison.
  const uint64_t one = a.one | b.one;
  return Facts::of(a.width, (a.zero | b.zero) & ~one, one, std::max(a.sign_bits, b.sign_bits));
}

Facts bit_and(const Facts& a, const Facts& b) {
  return Facts::of(a.width, a.zero | b.zero, a.one & b.one, std::min(a.sign_bits, b.sign_bits));
}

Facts bit_or(const Facts& a, const Facts& b) {
  return Facts::of(a.width, a.zero & b.zero, a.one | b.one, std::min(a.sign_bits, b.sign_bits));
}

Facts bit_xor(const Facts& a, const Facts& b) {
  return Facts::of(a.width, (a.zero & b.zero) | (a.one & b.one), (a.zero & b.one) | (a.one & b.zero),
                   std::min(a.sign_bits, b.sign_bits));
}

Facts negate(const Facts& a) { return {a.one, a.zero, a.width, a.sign_bits}; }

Facts add(const Facts& a, const Facts& b, bool no_signed_wrap) {
  const Facts sum = add_with_carry(a, b, 0);
  return no_signed_wrap && a.is_non_negative() && b.is_non_negative() ? with_leading_zeros(sum, 1) : sum;
}

Facts sub(const Facts& a, const Facts& b) { return add_with_carry(a, negate(b), 1); }

Facts mul(const Facts& a, const Facts& b, bool no_signed_wrap) {
  const unsigned width = a.width;
  uint64_t zero = low_bits(a.trailing_zeros() + b.trailing_zeros());
  if (const Uint128 largest = Uint128{a.max()} * b.max(); largest <= a.mask()) {
    zero |= ~low_bits(std::bit_width(static_cast<uint64_t>(largest)));
  }
  const unsigned signed_bits = a.signed_bits() + b.signed_bits();
  const Facts product = Facts::of(width, zero, 0, signed_bits <= width ? width - signed_bits + 1 : 1);
  return no_signed_wrap && a.is_non_negative() && b.is_non_negative() ? with_leading_zeros(product, 1) : product;
}

Facts umulhi(const Facts& a, const Facts& b) {
  return Facts::at_most(a.width, static_cast<uint64_t>(Uint128{a.max()} * b.max() >> a.width));
}

Facts udiv(const Facts& a, const Facts& b) { return Facts::at_most(a.width, a.max() / std::max<uint64_t>(b.min(), 1)); }

Facts urem(const Facts& a, const Facts& b) { return Facts::at_most(a.width, std::min(a.max(), b.max() - 1)); }

Facts shl(const Facts& a, const Facts& amount) {
  const auto [least, most] = amounts(amount, a.width);
  const unsigned sign_bits = a.sign_bits > most ? a.sign_bits - most : 1;
  if (least == most) return Facts::of(a.width, a.zero << least | low_bits(least), a.one << least, sign_bits);
  return Facts::of(a.width, low_bits(a.trailing_zeros() + least) | ~low_bits(a.unsigned_bits() + most), 0, sign_bits);
}

Facts lshr(const Facts& a, const Facts& amount) {
  const auto [least, most] = amounts(amount, a.width);
  if (least != most) return Facts::at_most(a.width, a.max() >> least);
  return Facts::of(a.width, ~(a.max() >> least), a.one >> least);
}

Facts ashr(const Facts& a, const Facts& amount) {
  if (a.is_non_negative()) return lshr(a, amount);
  const auto [least, most] = amounts(amount, a.width);
  if (least != most) return Facts::of(a.width, 0, 0, a.sign_bits + least);
  return Facts::of(a.width, sign_extend(a.zero, a.width) >> least, sign_extend(a.one, a.width) >> least,
                   a.sign_bits + least);
}

Facts umin(const Facts& a, const Facts& b) {
  return with_leading_zeros(either(a, b), std::max(a.leading_zeros(), b.leading_zeros()));
}

Facts umax(const Facts& a, const Facts& b) { return negate(umin(negate(a), negate(b))); }

Facts smax(const Facts& a, const Facts& b) {
  if (!a.is_non_negative() && !b.is_non_negative()) return either(a, b);
  const auto largest = static_cast<uint64_t>(std::max(a.signed_max(), b.signed_max()));
  return with_leading_zeros(either(a, b), a.width - std::bit_width(largest));
}

Facts smin(const Facts& a, const Facts& b) {
  return a.is_non_negative() && b.is_non_negative() ? umin(a, b) : negate(smax(negate(a), negate(b)));
}

Facts abs(const Facts& a) {
  return a.is_non_negative() ? a : Facts::of(a.width, ~low_bits(a.signed_bits()) | low_bits(a.trailing_zeros()), 0);
}

Facts zext(const Facts& a, unsigned width) { return Facts::of(width, a.zero | ~a.mask(), a.one); }

Facts sext(const Facts& a, unsigned width) {
  return Facts::of(width, sign_extend(a.zero, a.width), sign_extend(a.one, a.width), a.sign_bits + width - a.width);
}

Facts extract(const Facts& a, unsigned first, unsigned width) {
  const unsigned dropped = a.width - first - width;
  return Facts::of(width, a.zero >> first, a.one >> first, a.sign_bits > dropped ? a.sign_bits - dropped : 1);
}

Facts concat(const Facts& low, const Facts& high) {
  return Facts::of(low.width + high.width, low.zero | high.zero << low.width, low.one | high.one << low.width,
                   high.sign_bits);
}

Facts eq(const Facts& a, const Facts& b) {
  const bool differ = ((a.zero & b.one) | (a.one & b.zero)) != 0;
  return decided(!differ && a.is_constant() && b.is_constant(), differ);
}

Facts ult(const Facts& a, const Facts& b) { return decided(a.max() < b.min(), a.min() >= b.max()); }

Facts slt(const Facts& a, const Facts& b) {
  const bool surely = a.signed_max() < b.signed_min();
  return decided(surely, !surely && a.signed_min() >= b.signed_max());
}

}  // namespace facts
}  // namespace gcnisel::dag
