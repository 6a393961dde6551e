// Folds float operations on constants, over a domain: the host's floats in the compiler, solver terms in the prover.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "dag/node.h"

namespace gcnisel::dag {

struct PlainFloats : PlainValues {
  template <typename To>
  static To bit_cast(auto x) {
    return std::bit_cast<To>(x);
  }
  template <typename To>
  static To convert(auto x) {
    return static_cast<To>(x);
  }
  static auto fma(auto a, auto b, auto c) { return std::fma(a, b, c); }
  static auto square_root(auto x) { return std::sqrt(x); }
  static auto floor(auto x) { return std::floor(x); }
  static auto ceil(auto x) { return std::ceil(x); }
  static auto trunc(auto x) { return std::trunc(x); }
  static auto nearest_even(auto x) { return std::nearbyint(x); }
  static auto nearest_away(auto x) { return std::round(x); }
};

template <typename Domain>
class FloatFolder {
  template <typename T>
  using Value = typename Domain::template Value<T>;
  using Bits = Value<uint64_t>;
  template <typename T>
  using Unsigned = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

 public:
  // `from` is the width of the first operand and `to` that of the result; an operand that the operation lacks is 0.
  // There is no value for f16, for an inexact function, or where a NaN or a denormal takes part, since their treatment
  // is the target's and the function's.
  static std::optional<Bits> fold(Op op, unsigned from, unsigned to, Bits a, Bits b, Bits c) {
    if (op == Op::Sitofp) return from == 32 ? to_float<int32_t>(a, to) : to_float<int64_t>(a, to);
    if (op == Op::Uitofp) return from == 32 ? to_float<uint32_t>(a, to) : to_float<uint64_t>(a, to);
    if (from == 32) return fold_as<float>(op, to, a, b, c);
    return from == 64 ? fold_as<double>(op, to, a, b, c) : std::nullopt;
  }

 private:
  // The least normal number is left out too: it may be a denormal that was rounded up.
  template <typename T>
  static Value<bool> is_ordinary(Value<T> x) {
    constexpr T kLeastNormal = std::numeric_limits<T>::min();
    return x == Value<T>(0.0) || Value<T>(kLeastNormal) < x || x < Value<T>(-kLeastNormal);
  }

  template <typename T>
  static std::optional<Bits> bits_if_ordinary(Value<T> x) {
    if (!is_ordinary<T>(x)) return std::nullopt;
    return Domain::template bit_cast<Unsigned<T>>(x);
  }

  template <typename Integer>
  static std::optional<Bits> to_float(Bits bits, unsigned width) {
    const auto number = static_cast<Value<Integer>>(bits);
    return width == 32 ? bits_if_ordinary<float>(Domain::template convert<float>(number))
                       : bits_if_ordinary<double>(Domain::template convert<double>(number));
  }

  template <typename T>
  static std::optional<Bits> to_integer(Value<T> x, bool is_signed, unsigned width) {
    const T limit = std::ldexp(T{1}, static_cast<int>(width - is_signed));
    const Value<T> whole = Domain::trunc(x);
    if (!(whole < Value<T>(limit)) || whole < Value<T>(is_signed ? -limit : 0)) return std::nullopt;
    return is_signed ? static_cast<Bits>(Domain::template convert<int64_t>(x)) : Domain::template convert<uint64_t>(x);
  }

  template <typename T>
  static std::optional<Bits> fold_as(Op op, unsigned width, Bits first, Bits second, Bits third) {
    const auto read = [](Bits bits) { return Domain::template bit_cast<T>(static_cast<Value<Unsigned<T>>>(bits)); };
    const Value<T> a = read(first), b = read(second), c = read(op == Op::Fcmp ? 0 : third);
    if (!is_ordinary<T>(a) || !is_ordinary<T>(b) || !is_ordinary<T>(c)) return std::nullopt;
    const Value<bool> is_below = a < b || (a == b && first >> (8 * sizeof(T) - 1) != 0u);
    switch (op) {
      case Op::Fadd: return bits_if_ordinary<T>(a + b);
      case Op::Fmul: return bits_if_ordinary<T>(a * b);
      case Op::Fma: return bits_if_ordinary<T>(Domain::fma(a, b, c));
      case Op::Fdiv: return bits_if_ordinary<T>(a / b);
      case Op::Fsqrt: return bits_if_ordinary<T>(Domain::square_root(a));
      case Op::Fmin: return is_below ? first : second;
      case Op::Fmax: return is_below ? second : first;
      case Op::Fcanonicalize: return first;
      case Op::Ffloor: return bits_if_ordinary<T>(Domain::floor(a));
      case Op::Fceil: return bits_if_ordinary<T>(Domain::ceil(a));
      case Op::Ftrunc: return bits_if_ordinary<T>(Domain::trunc(a));
      case Op::Frint: return bits_if_ordinary<T>(Domain::nearest_even(a));
      case Op::Fround: return bits_if_ordinary<T>(Domain::nearest_away(a));
      case Op::Fcmp: return third >> (a == b ? 0 : b < a ? 1 : 2) & 1u;
      case Op::F32ToF64: return bits_if_ordinary<double>(Domain::template convert<double>(a));
      case Op::F64ToF32: return bits_if_ordinary<float>(Domain::template convert<float>(a));
      case Op::Fptosi: return to_integer<T>(a, true, width);
      case Op::Fptoui: return to_integer<T>(a, false, width);
      default: return std::nullopt;
    }
  }
};

}  // namespace gcnisel::dag
