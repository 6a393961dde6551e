// What the bits of a float say, over a domain of values: the host's for the simulator, solver terms for the prover.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "target/amdgpu/sim/meanings/half.h"

namespace gcnisel::amdgpu::sim {

struct HostValues {
  template <typename T>
  using Value = T;

  template <typename To, typename From>
  static To bit_cast(From value) {
    return std::bit_cast<To>(value);
  }
};

// T is Half, float or double.
template <typename T, typename Domain = HostValues>
struct Format {
  using Unsigned = std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
  using Host = std::conditional_t<sizeof(T) == 4, float, double>;  // What the host computes it in.
  template <typename U>
  using Value = typename Domain::template Value<U>;
  using Float = Value<T>;
  using Bool = Value<bool>;

  static constexpr int kFractionBits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
  static constexpr int kBias = sizeof(T) == 2 ? 15 : sizeof(T) == 4 ? 127 : 1023;
  static constexpr Unsigned kSign = Unsigned{1} << (8 * sizeof(T) - 1);
  static constexpr Unsigned kLeastNormal = Unsigned{1} << kFractionBits;
  static constexpr Unsigned kInfinity = kSign - kLeastNormal;
  static constexpr Unsigned kQuiet = kLeastNormal / 2;

  static Value<Unsigned> bits(Float x) { return Domain::template bit_cast<Unsigned>(x); }
  static Float from_bits(Value<uint64_t> bits) {
    return Domain::template bit_cast<T>(static_cast<Value<Unsigned>>(bits));
  }
  static Value<Unsigned> magnitude(Float x) { return bits(x) & (kSign - 1); }
  static Value<int> exponent(Float x) { return static_cast<Value<int>>(magnitude(x) >> kFractionBits); }  // Biased.
  static Bool is_negative(Float x) { return bits(x) >= kSign; }
  static Bool is_nan(Float x) { return magnitude(x) > kInfinity; }
  static Bool is_finite(Float x) { return magnitude(x) < kInfinity; }
  static Bool is_signaling(Float x) { return is_nan(x) && (bits(x) & kQuiet) == 0; }
  static Float quiet(Float x) { return from_bits(bits(x) | kQuiet); }
  static Float flush(Float x) { return from_bits(magnitude(x) < kLeastNormal ? bits(x) & kSign : +bits(x)); }

  static Float minimum(Float a, Float b, bool ieee_mode) { return extremum<false>(a, b, ieee_mode); }
  static Float maximum(Float a, Float b, bool ieee_mode) { return extremum<true>(a, b, ieee_mode); }
  static Float median(Float a, Float b, Float c, bool ieee_mode) {
    Float least = minimum(a, b, ieee_mode);
    if (is_nan(a) || is_nan(b) || is_nan(c)) return minimum(least, c, ieee_mode);
    return maximum(least, minimum(maximum(a, b, ieee_mode), c, ieee_mode), ieee_mode);
  }

  // The bit of v_cmp_class's mask: the two NaNs, then the eight kinds of number from -infinity up.
  static unsigned class_of(Float x) {
    if (is_nan(x)) return is_signaling(x) ? 0 : 1;
    unsigned size = !is_finite(x) ? 3 : exponent(x) != 0 ? 2 : magnitude(x) != 0 ? 1 : 0;
    return is_negative(x) ? 5 - size : 6 + size;
  }

 private:
  // A quiet NaN loses to a number; in IEEE mode a signaling one wins. -0 is less than +0.
  template <bool kIsMax>
  static Float extremum(Float a, Float b, bool ieee_mode) {
    if (ieee_mode && (is_signaling(a) || is_signaling(b))) return quiet(is_signaling(a) ? a : b);
    if (is_nan(a) || is_nan(b)) return is_nan(a) ? b : a;
    return (a == b ? is_negative(a) : a < b) != kIsMax ? a : b;
  }
};

}  // namespace gcnisel::amdgpu::sim
