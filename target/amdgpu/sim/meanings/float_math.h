// The float operations that are more than one of the host's. T is Half, float or double.
#pragma once

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>
#include <numbers>

#include "target/amdgpu/sim/meanings/bits.h"
#include "target/amdgpu/sim/meanings/float_format.h"
#include "target/amdgpu/sim/meanings/routines.h"

namespace gcnisel::amdgpu::sim {

// Runs with another of the host's rounding modes while it lives.
class HostRounding {
 public:
  explicit HostRounding(int mode) { std::fesetround(mode); }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() { std::fesetround(saved_); }

 private:
  const int saved_ = std::fegetround();
};

// Truncates and saturates; a NaN gives 0.
template <typename Integer>
Integer to_integer(double x) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(x) ? 0 : static_cast<Integer>(std::clamp<double>(x, Limits::min(), Limits::max()));
}

// To the nearest integer, ties to even, whatever the rounding mode.
inline double round_to_even(double x) {
  double away = std::round(x);
  return std::abs(away - x) == 0.5 ? 2 * std::round(x / 2) : away;
}

// The result of an instruction that is right to one unit in the last place, or for f64 to 2^29 of them.
template <typename T>
T approximate(double exact, Approximation approximation) {
  if (!std::isfinite(exact)) return static_cast<T>(exact);
  if constexpr (sizeof(T) == 8) {
    constexpr int kRightBits = 24;
    int exponent = 0;
    double units = std::ldexp(std::frexp(exact, &exponent), kRightBits);
    units = approximation == Approximation::Above   ? std::ceil(units)
            : approximation == Approximation::Below ? std::floor(units)
                                                    : std::round(units);
    return std::ldexp(units, exponent - kRightBits);
  } else {
    using F = Format<T>;
    auto nearest = static_cast<T>(exact);
    bool moves = approximation == Approximation::Above ? nearest < exact
                                                       : approximation == Approximation::Below && nearest > exact;
    if (!moves || !F::is_finite(nearest) || nearest == 0) return nearest;
    return F::from_bits(F::bits(nearest) + (std::abs(exact) > std::abs(static_cast<double>(nearest)) ? 1 : -1));
  }
}

// The sine of an angle in turns, and `quarters` quarter turns more.
inline double sine_of_turns(double turns, int quarters, const Gpu& gpu) {
  constexpr double kReducedRange = 256;
  if (!std::isfinite(turns)) return std::numeric_limits<double>::quiet_NaN();
  if (gpu.trig_needs_reduced_range && std::abs(turns) > kReducedRange) return quarters;
  if (turns == 0 && quarters == 0) return turns;
  double in_quarters = 4 * std::remainder(turns, 1.0);
  double whole = std::round(in_quarters);
  double angle = (in_quarters - whole) * std::numbers::pi / 2;
  int quadrant = (static_cast<int>(whole) + quarters) & 3;
  double value = quadrant % 2 == 0 ? std::sin(angle) : std::cos(angle);
  return quadrant < 2 ? value : 0 - value;
}

// Division runs v_div_scale on both operands, refines a reciprocal, and ends with v_div_fmas and v_div_fixup.
template <typename T>
struct Division {
  using F = Format<T>;
  static constexpr int kScale = sizeof(T) == 4 ? 64 : 128;

  // Scales one operand so that no step meets a denormal. The flag says that the quotient will need scaling back.
  static WithFlag<T, bool> scale(T x, T denominator, T numerator) {
    constexpr int kHugeGap = sizeof(T) == 4 ? 96 : 768;
    constexpr int kTinyExponent = sizeof(T) == 4 ? 23 : 53;
    if (numerator == 0 || denominator == 0) return {std::numeric_limits<T>::quiet_NaN(), false};
    auto only = [x](T operand, int by) { return WithFlag<T, bool>{x == operand ? std::ldexp(x, by) : x, true}; };
    auto is_tiny = [](long double value) { return std::abs(value) < std::numeric_limits<T>::min(); };
    bool has_tiny_reciprocal = is_tiny(1.0L / denominator);
    bool has_tiny_quotient = is_tiny(static_cast<long double>(numerator) / denominator);
    if (F::exponent(numerator) - F::exponent(denominator) >= kHugeGap) return only(denominator, kScale);
    if (F::exponent(denominator) == 0) return {std::ldexp(x, kScale), false};
    if (has_tiny_reciprocal && has_tiny_quotient) return only(denominator, -kScale);
    if (has_tiny_reciprocal) return {std::ldexp(x, -kScale), false};
    if (has_tiny_quotient) return only(numerator, kScale);
    return {F::exponent(numerator) <= kTinyExponent ? std::ldexp(x, kScale) : x, false};
  }

  // The scaling comes before the only rounding. Of the two wider numbers around the sum, the odd one rounds as it does.
  static T fused_and_scaled(T a, T b, T quotient) {
    auto sum = [&](int rounding) {
      HostRounding scope(rounding);
      volatile long double factor = a;  // So that the sum is computed here, in this mode.
      volatile long double result = std::fma(factor, static_cast<long double>(b), static_cast<long double>(quotient));
      return static_cast<long double>(result);
    };
    long double below = sum(FE_DOWNWARD), above = sum(FE_UPWARD);
    int exponent = 0;
    long double units = std::ldexp(std::frexp(below, &exponent), std::numeric_limits<long double>::digits);
    long double odd = std::fmod(units, 2) != 0 ? below : above;
    return static_cast<T>(std::ldexp(odd, F::exponent(quotient) > F::kBias ? kScale : -kScale));
  }

  static T fix_up(T quotient, T denominator, T numerator) {
    if (F::is_nan(numerator) || F::is_nan(denominator)) return F::quiet(F::is_nan(numerator) ? numerator : denominator);
    bool is_infinite = denominator == 0 || !F::is_finite(numerator);
    bool is_zero = numerator == 0 || !F::is_finite(denominator);
    if (is_infinite && is_zero) return F::from_bits(F::kSign | F::kInfinity | F::kQuiet);
    is_zero |= !is_infinite && F::exponent(numerator) - F::exponent(denominator) < -(F::kBias + F::kFractionBits);
    auto magnitude = is_zero ? 0 : is_infinite || !F::is_finite(quotient) ? F::kInfinity : F::magnitude(quotient);
    return F::from_bits(magnitude | ((F::bits(numerator) ^ F::bits(denominator)) & F::kSign));
  }
};

}  // namespace gcnisel::amdgpu::sim
