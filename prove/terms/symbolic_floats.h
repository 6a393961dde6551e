// Floats whose bits are terms, and the domain on which the simulator's float meanings and the compiler's folding run
// with them.
#pragma once

#include <array>
#include <limits>

#include "prove/terms/ieee.h"
#include "prove/terms/symbolic.h"
#include "target/amdgpu/sim/meanings/bits.h"
#include "target/amdgpu/sim/meanings/floats.h"

namespace gcnisel::prove {

template <typename T>
concept Floating = std::is_floating_point_v<T> || std::is_same_v<T, amdgpu::sim::Half>;

template <Floating T>
struct Symbolic<T> {
  explicit Symbolic(const Term& term) : term(term) {}
  explicit Symbolic(double value) : term(ieee::constant(value, 8 * sizeof(T))) {}

  friend Symbolic operator+(const Symbolic& a, const Symbolic& b) { return Symbolic(ieee::add(a.term, b.term)); }
  friend Symbolic operator-(const Symbolic& a, const Symbolic& b) { return a + Symbolic(ieee::negate(b.term)); }
  friend Symbolic operator*(const Symbolic& a, const Symbolic& b) { return Symbolic(ieee::multiply(a.term, b.term)); }
  friend Symbolic operator/(const Symbolic& a, const Symbolic& b) { return Symbolic(ieee::divide(a.term, b.term)); }
  friend Truth operator<(const Symbolic& a, const Symbolic& b) { return Truth(ieee::less(a.term, b.term)); }
  friend Truth operator==(const Symbolic& a, const Symbolic& b) { return Truth(ieee::equal(a.term, b.term)); }

  Term term;
};

struct SymbolicFloats : SymbolicValues {
  using Context = amdgpu::sim::FloatContext;
  using Int = Symbolic<int32_t>;

  template <typename To, typename From>
  static Symbolic<To> bit_cast(const Symbolic<From>& x) {
    return Symbolic<To>(x.term);
  }

  template <typename F>
  static F fma(const F& a, const F& b, const F& c) {
    return F(ieee::fma(a.term, b.term, c.term));
  }
  template <typename F>
  static F floor(const F& x) {
    return F(ieee::round_to_whole(x.term, ieee::Rounding::Down));
  }
  template <typename F>
  static F ceil(const F& x) {
    return F(ieee::round_to_whole(x.term, ieee::Rounding::Up));
  }
  template <typename F>
  static F trunc(const F& x) {
    return F(ieee::round_to_whole(x.term, ieee::Rounding::TowardZero));
  }
  template <typename F>
  static F nearest_even(const F& x) {
    return F(ieee::round_to_whole(x.term, ieee::Rounding::NearestEven));
  }
  template <typename F>
  static F nearest_away(const F& x) {
    return F(ieee::round_to_whole(x.term, ieee::Rounding::NearestAway));
  }
  template <typename F>
  static F square_root(const F& x) {
    return F(ieee::square_root(x.term));
  }
  template <typename F>
  static F ldexp(const F& x, const Int& exponent) {
    return F(ieee::ldexp(x.term, exponent.term));
  }
  template <typename F>
  static Int binary_exponent(const F& x) {
    return Int(ieee::binary_exponent(x.term));
  }

  template <typename To, typename From>
  static Symbolic<To> convert(const Symbolic<From>& x) {
    constexpr unsigned kWidth = 8 * sizeof(To);
    if constexpr (Integer<To>) {
      if (Truth(ieee::fits_integer(x.term, std::is_signed_v<To>, kWidth))) {
        return Symbolic<To>(ieee::to_integer(x.term, kWidth));
      }
      if (Truth(ieee::is_nan(x.term))) return To{0};
      return Truth(is_negative(x.term)) ? std::numeric_limits<To>::min() : std::numeric_limits<To>::max();
    } else if constexpr (Integer<From>) {
      return Symbolic<To>(ieee::from_integer(x.term, std::is_signed_v<From>, kWidth));
    } else {
      return Symbolic<To>(ieee::convert(x.term, kWidth));
    }
  }

  // The rest have no definition but the instruction. Each has the name of the node that stands for it.

  template <typename F>
  static F fraction(const F& x, const Context&) {
    return F(ieee::hardware("fract", {x.term}));
  }
  template <typename F>
  static F approximation(amdgpu::sim::Function function, const F& x, const Context&) {
    constexpr std::array kNames = {"rcp", "hw-sqrt", "rsq", "hw-exp2", "hw-log2", "hw-sin", "hw-cos"};
    return F(ieee::hardware(kNames[static_cast<size_t>(function)], {x.term}));
  }
  template <typename F>
  static amdgpu::sim::WithFlag<F, Truth> scale_for_division(const F& a, const F& b, const F& c, const Context&) {
    const std::vector<Term> operands = {a.term, b.term, c.term};
    return {F(ieee::hardware("div-scale", operands)), Truth(ieee::hardware_flag("div-scale", operands))};
  }
  template <typename F>
  static F fused_and_scaled(const F& a, const F& b, const F& c) {
    return F(ieee::hardware("div-fmas", {a.term, b.term, c.term}));
  }
  template <typename F>
  static F fix_up_quotient(const F& a, const F& b, const F& c) {
    return F(ieee::hardware("div-fixup", {a.term, b.term, c.term}));
  }
};

}  // namespace gcnisel::prove
