// How each integer operation carries facts from its operands to its result. F is a BasicFacts of any domain.
//
// Each function is sound for every width. Operands have the result's width, but for shift amounts, which count modulo
// the width; that must then be a power of two.
#pragma once

#include <algorithm>
#include <utility>

#include "dag/facts.h"

namespace gcnisel::dag::facts {

using std::max, std::min;

// ---- Two descriptions at once

// The value is one of the two.
template <typename F>
F either(const F& a, const F& b) {
  return {a.zero & b.zero, a.one & b.one, a.width, min(a.sign_bits, b.sign_bits)};
}

// Both describe the same value. They can contradict each other about poison.
template <typename F>
F both(const F& a, const F& b) {
  const auto one = a.one | b.one;
  return F::of(a.width, (a.zero | b.zero) & ~one, one, max(a.sign_bits, b.sign_bits));
}

template <typename F>
F with_leading_zeros(const F& a, typename F::Count count) {
  return F::of(a.width, a.zero | (~low_bits(a.width - count) & ~a.one), a.one, a.sign_bits);
}

// ---- Bitwise operations

template <typename F>
F bit_and(const F& a, const F& b) {
  return F::of(a.width, a.zero | b.zero, a.one & b.one, min(a.sign_bits, b.sign_bits));
}

template <typename F>
F bit_or(const F& a, const F& b) {
  return F::of(a.width, a.zero & b.zero, a.one | b.one, min(a.sign_bits, b.sign_bits));
}

template <typename F>
F bit_xor(const F& a, const F& b) {
  return F::of(a.width, (a.zero & b.zero) | (a.one & b.one), (a.zero & b.one) | (a.one & b.zero),
               min(a.sign_bits, b.sign_bits));
}

template <typename F>
F bit_not(const F& a) {
  return {a.one, a.zero, a.width, a.sign_bits};
}

// ---- Arithmetic

// A carry into a bit is known where the smallest and the largest sum have the same one.
template <typename F>
F add_with_carry(const F& a, const F& b, unsigned carry) {
  const auto largest = a.max() + b.max() + carry;
  const auto smallest = a.min() + b.min() + carry;
  const auto same_carry = ~((largest ^ a.max() ^ b.max()) ^ (smallest ^ a.min() ^ b.min()));
  const auto known = same_carry & (a.zero | a.one) & (b.zero | b.one);
  return F::of(a.width, ~smallest & known, smallest & known, min(a.sign_bits, b.sign_bits) - 1);
}

template <typename F>
F add(const F& a, const F& b, typename F::Bool no_signed_wrap = false) {
  const F sum = add_with_carry(a, b, 0);
  return no_signed_wrap && a.is_non_negative() && b.is_non_negative() ? with_leading_zeros(sum, 1) : sum;
}

template <typename F>
F sub(const F& a, const F& b) {
  return add_with_carry(a, bit_not(b), 1);
}

template <typename F>
auto largest_product(const F& a, const F& b) {
  return static_cast<typename F::template Value<unsigned __int128>>(a.max()) * b.max();
}

template <typename F>
F mul(const F& a, const F& b, typename F::Bool no_signed_wrap = false) {
  const unsigned width = a.width;
  using Bits = typename F::Bits;
  const auto largest = largest_product(a, b);
  const auto bound = static_cast<Bits>(min(largest, static_cast<decltype(largest)>(Bits{a.mask()})));
  const auto zero = low_bits(a.trailing_zeros() + b.trailing_zeros()) | ~low_bits(bit_width(bound));
  const F product = F::of(width, zero, 0, width + 1 - min(a.signed_bits() + b.signed_bits(), typename F::Count{width}));
  return no_signed_wrap && a.is_non_negative() && b.is_non_negative() ? with_leading_zeros(product, 1) : product;
}

template <typename F>
F umulhi(const F& a, const F& b) {
  return F::at_most(a.width, static_cast<typename F::Bits>(largest_product(a, b) >> a.width));
}

// These two hold for divisors other than zero.
template <typename F>
F udiv(const F& a, const F& b) {
  return F::at_most(a.width, a.max() / max(b.min(), typename F::Bits{1}));
}

template <typename F>
F urem(const F& a, const F& b) {
  return F::at_most(a.width, min(a.max(), b.max() - 1));
}

// ---- Shifts

// The least and the most that an amount can be.
template <typename F>
std::pair<typename F::Count, typename F::Count> amounts(const F& amount, unsigned width) {
  return {amount.min() & (width - 1), amount.max() & (width - 1)};
}

template <typename F>
F shl(const F& a, const F& amount) {
  const auto [least, most] = amounts(amount, a.width);
  const auto sign_bits = a.sign_bits > most ? a.sign_bits - most : 1;
  if (least == most) return F::of(a.width, a.zero << least | low_bits(least), a.one << least, sign_bits);
  return F::of(a.width, low_bits(a.trailing_zeros() + least) | ~low_bits(a.unsigned_bits() + most), 0, sign_bits);
}

template <typename F>
F lshr(const F& a, const F& amount) {
  const auto [least, most] = amounts(amount, a.width);
  if (least != most) return F::at_most(a.width, a.max() >> least);
  return F::of(a.width, ~(a.max() >> least), a.one >> least);
}

template <typename F>
F ashr(const F& a, const F& amount) {
  if (a.is_non_negative()) return lshr(a, amount);
  const auto [least, most] = amounts(amount, a.width);
  if (least != most) return F::of(a.width, 0, 0, a.sign_bits + least);
  return F::of(a.width, sign_extend(a.zero, a.width) >> least, sign_extend(a.one, a.width) >> least,
               a.sign_bits + least);
}

// ---- Minima and maxima

template <typename F>
F umin(const F& a, const F& b) {
  return with_leading_zeros(either(a, b), max(a.leading_zeros(), b.leading_zeros()));
}

template <typename F>
F umax(const F& a, const F& b) {
  return bit_not(umin(bit_not(a), bit_not(b)));
}

template <typename F>
F smax(const F& a, const F& b) {
  if (!a.is_non_negative() && !b.is_non_negative()) return either(a, b);
  const auto largest = static_cast<typename F::Bits>(max(a.signed_max(), b.signed_max()));
  return with_leading_zeros(either(a, b), a.width - bit_width(largest));
}

template <typename F>
F smin(const F& a, const F& b) {
  return a.is_non_negative() && b.is_non_negative() ? umin(a, b) : bit_not(smax(bit_not(a), bit_not(b)));
}

template <typename F>
F abs(const F& a) {
  return a.is_non_negative() ? a : F::of(a.width, ~low_bits(a.signed_bits()) | low_bits(a.trailing_zeros()), 0);
}

// ---- Changes of width

template <typename F>
F zext(const F& a, unsigned width) {
  return F::of(width, a.zero | ~a.mask(), a.one);
}

template <typename F>
F sext(const F& a, unsigned width) {
  return F::of(width, sign_extend(a.zero, a.width), sign_extend(a.one, a.width), a.sign_bits + width - a.width);
}

template <typename F>
F extract(const F& a, unsigned first, unsigned width) {
  const unsigned dropped = a.width - first - width;
  return F::of(width, a.zero >> first, a.one >> first, a.sign_bits > dropped ? a.sign_bits - dropped : 1);
}

template <typename F>
F concat(const F& low, const F& high) {
  return F::of(low.width + high.width, low.zero | high.zero << low.width, low.one | high.one << low.width,
               high.sign_bits);
}

// ---- Comparisons, which give one bit

template <typename F>
F eq(const F& a, const F& b) {
  const auto differ = ((a.zero & b.one) | (a.one & b.zero)) != 0u;
  return F::of(1, differ, !differ && a.is_constant() && b.is_constant());
}

template <typename F>
F ult(const F& a, const F& b) {
  return F::of(1, a.min() >= b.max(), a.max() < b.min());
}

template <typename F>
F slt(const F& a, const F& b) {
  const auto surely = a.signed_max() < b.signed_min();
  return F::of(1, !surely && a.signed_min() >= b.signed_max(), surely);
}

}  // namespace gcnisel::dag::facts
