// The float meanings on the host's arithmetic, and those that exist only there.
#include "target/amdgpu/sim/meanings/floats.h"

#include <algorithm>
#include <limits>

#include "target/amdgpu/sim/meanings/elements.h"
#include "target/amdgpu/sim/meanings/float_math.h"
#include "target/amdgpu/sim/meanings/lane_loop.h"

namespace gcnisel::amdgpu::sim {
namespace {

// The integer's largest value stands for 1.
template <typename Integer>
uint32_t normalized(float x) {
  const double scaled = std::clamp(x, -1.0f, 1.0f) * double{std::numeric_limits<Integer>::max()};
  return static_cast<uint16_t>(to_integer<Integer>(round_to_even(scaled)));
}

double exact_value(Function function, double x, const Gpu& gpu) {
  switch (function) {
    case Function::Reciprocal: return 1 / x;
    case Function::Root: return std::sqrt(x);
    case Function::ReciprocalRoot: return 1 / std::sqrt(x);
    case Function::Power: return std::exp2(x);
    case Function::Logarithm: return std::log2(x);
    default: return sine_of_turns(x, function == Function::Cosine, gpu);
  }
}

struct HostFloats : HostValues {
  template <typename T>
  using Host = typename Format<T>::Host;

  template <typename T>
  static T fma(T a, T b, T c) {
    return std::fma(Host<T>(a), Host<T>(b), Host<T>(c));
  }
  template <typename T>
  static T floor(T x) {
    return std::floor(Host<T>(x));
  }
  template <typename T>
  static T ceil(T x) {
    return std::ceil(Host<T>(x));
  }
  template <typename T>
  static T trunc(T x) {
    return std::trunc(Host<T>(x));
  }
  template <typename T>
  static T nearest_even(T x) {
    return round_to_even(x);
  }
  template <typename T>
  static T ldexp(T x, int32_t exponent) {
    return std::ldexp(Host<T>(x), exponent);
  }

  template <typename T>
  static int32_t binary_exponent(T x) {
    int exponent = 0;
    if (Format<T>::is_finite(x)) std::frexp(Host<T>(x), &exponent);
    return exponent;
  }

  template <typename To, typename From>
  static To convert(From x) {
    if constexpr (std::is_integral_v<To>) {
      return to_integer<To>(x);
    } else {
      return static_cast<To>(static_cast<double>(x));
    }
  }

  // The rest have no definition but the instruction.

  template <typename T>
  static T fraction(T x, const FloatContext& context) {
    using F = Format<T>;
    T rest = x - std::floor(Host<T>(x));
    bool may_reach_one = sizeof(T) == 8 && context.gpu->has_fract_f64_bug;
    return rest >= 1 && !may_reach_one ? F::from_bits(F::bits(T(1.0)) - 1) : rest;
  }

  template <typename T>
  static T approximation(Function function, T x, const FloatContext& context) {
    return approximate<T>(exact_value(function, x, *context.gpu), context.approximation);
  }

  template <typename T>
  static WithFlag<T, bool> scale_for_division(T x, T denominator, T numerator, const FloatContext& context) {
    WithFlag<T, bool> scaled = Division<T>::scale(x, denominator, numerator);
    scaled.flag ^=
        sizeof(T) == 8 && context.gpu->has_div_scale_condition_bug;  // Wrong, so that no code can rely on it.
    return scaled;
  }
  template <typename T>
  static T fused_and_scaled(T a, T b, T quotient) {
    return Division<T>::fused_and_scaled(a, b, quotient);
  }
  template <typename T>
  static T fix_up_quotient(T quotient, T denominator, T numerator) {
    return Division<T>::fix_up(quotient, denominator, numerator);
  }
};

// v_trig_preop_f64: the 53-bit piece of 2/pi that matters for reducing x, or a later one.
double piece_of_two_over_pi(double x, uint32_t piece) {
  static constexpr uint64_t kFraction[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  constexpr int kKnownBits = 1201, kPieceBits = 53;
  int exponent = Format<double>::exponent(x);
  int first = static_cast<int>(piece % 32) * kPieceBits + std::max(exponent - 1077, 0);
  uint64_t bits = 0;
  for (int i = first; i < first + kPieceBits; ++i)
    bits = bits << 1 | (i < kKnownBits && kFraction[i / 64] >> (63 - i % 64) & 1);
  return std::ldexp(static_cast<double>(bits), -kPieceBits - first + (exponent >= 1968 ? 128 : 0));
}

uint32_t pack(Half low, Half high) { return Format<Half>::bits(low) | uint32_t{Format<Half>::bits(high)} << 16; }
double half_of(uint32_t pair, unsigned index) { return Format<Half>::from_bits(pair >> 16 * index); }
double bfloat_of(uint32_t pair, unsigned index) { return Format<float>::from_bits(pair >> 16 * index << 16); }

// IEEE 754's minimum or maximum, in which any NaN wins.
template <typename T>
T extreme_or_nan(T a, T b, T c, bool is_maximum) {
  using F = Format<T>;
  if (F::is_nan(a) || F::is_nan(b) || F::is_nan(c)) return F::quiet(F::is_nan(a) ? a : F::is_nan(b) ? b : c);
  return is_maximum ? F::maximum(F::maximum(a, b, true), c, true) : F::minimum(F::minimum(a, b, true), c, true);
}

// One extreme of the first two sources, and then the other extreme of that and the third.
template <typename T, bool kMaximumFirst>
LaneRoutine opposite_extremes_or_nan() {
  return on_lanes(
      [](T a, T b, T c) { return extreme_or_nan(extreme_or_nan(a, b, b, kMaximumFirst), c, c, !kMaximumFirst); });
}

template <Element kFirst, Element kSecond>
LaneRoutine dot_product_of_bytes() {
  return on_lanes([](uint32_t a, uint32_t b, float c, FloatContext context) {
    double sum = c;
    for (unsigned shift = 0; shift < 32; shift += 8)
      sum += element_value(kFirst, a >> shift & 255, *context.gpu) *
             element_value(kSecond, b >> shift & 255, *context.gpu);
    return static_cast<float>(sum);
  });
}

Half toward_zero(float x) {
  HostRounding scope(FE_TOWARDZERO);
  return x;
}

LaneRoutine host_only_routine(unsigned opcode) {
  using namespace op;
  switch (opcode) {
    case v_cvt_flr_i32_f32: return on_lanes([](float a) { return to_integer<int32_t>(std::floor(a)); });
    case v_cvt_rpi_i32_f32: return on_lanes([](float a) { return to_integer<int32_t>(std::floor(a + 0.5)); });
    case v_cvt_pkrtz_f16_f32: return on_lanes([](float a, float b) { return pack(toward_zero(a), toward_zero(b)); });
    case v_cvt_pk_bf16_f32:
      return on_lanes([](float a, float b, FloatContext context) {
        const auto narrow = [&](float x) { return round_to_element(Element::Bf16, x, {}, *context.gpu); };
        return narrow(a) | narrow(b) << 16;
      });
    case v_cvt_f32_bf16: return on_lanes([](uint32_t a) { return a << 16; });
    case v_minimum3_f32: return on_lanes([](float a, float b, float c) { return extreme_or_nan(a, b, c, false); });
    case v_maximum3_f32: return on_lanes([](float a, float b, float c) { return extreme_or_nan(a, b, c, true); });
    case v_pk_minimum3_f16: return on_lanes([](Half a, Half b, Half c) { return extreme_or_nan(a, b, c, false); });
    case v_pk_maximum3_f16: return on_lanes([](Half a, Half b, Half c) { return extreme_or_nan(a, b, c, true); });
    case v_minimum_f16: return on_lanes([](Half a, Half b) { return extreme_or_nan(a, b, b, false); });
    case v_maximum_f16: return on_lanes([](Half a, Half b) { return extreme_or_nan(a, b, b, true); });
    case v_minimum_f32: return on_lanes([](float a, float b) { return extreme_or_nan(a, b, b, false); });
    case v_maximum_f32: return on_lanes([](float a, float b) { return extreme_or_nan(a, b, b, true); });
    case v_minimum_f64: return on_lanes([](double a, double b) { return extreme_or_nan(a, b, b, false); });
    case v_maximum_f64: return on_lanes([](double a, double b) { return extreme_or_nan(a, b, b, true); });
    case v_minimummaximum_f16: return opposite_extremes_or_nan<Half, false>();
    case v_maximumminimum_f16: return opposite_extremes_or_nan<Half, true>();
    case v_minimummaximum_f32: return opposite_extremes_or_nan<float, false>();
    case v_maximumminimum_f32: return opposite_extremes_or_nan<float, true>();
    case v_dot2_f16_f16:
      return on_lanes([](uint32_t a, uint32_t b, uint32_t c) {
        return Half(half_of(a, 0) * half_of(b, 0) + half_of(a, 1) * half_of(b, 1) + half_of(c, 0));
      });
    case v_dot2_bf16_bf16:
      return on_lanes([](uint32_t a, uint32_t b, uint32_t c, FloatContext context) {
        const double sum = bfloat_of(a, 0) * bfloat_of(b, 0) + bfloat_of(a, 1) * bfloat_of(b, 1) + bfloat_of(c, 0);
        return round_to_element(Element::Bf16, sum, {}, *context.gpu);
      });
    case v_dot4_f32_fp8_fp8: return dot_product_of_bytes<Element::Fp8, Element::Fp8>();
    case v_dot4_f32_fp8_bf8: return dot_product_of_bytes<Element::Fp8, Element::Bf8>();
    case v_dot4_f32_bf8_fp8: return dot_product_of_bytes<Element::Bf8, Element::Fp8>();
    case v_dot4_f32_bf8_bf8: return dot_product_of_bytes<Element::Bf8, Element::Bf8>();
    case v_dot2_f32_bf16:
    case v_dot2c_f32_bf16:
      return on_lanes([](uint32_t a, uint32_t b, float c) {
        return static_cast<float>(bfloat_of(a, 0) * bfloat_of(b, 0) + bfloat_of(a, 1) * bfloat_of(b, 1) + c);
      });
    case v_pack_b32_f16: return on_lanes([](Half a, Half b) { return pack(a, b); });
    case v_log_clamp_f32:
      return on_lanes([](float a, FloatContext context) {
        constexpr float kLargest = std::numeric_limits<float>::max();
        return std::clamp(HostFloats::approximation(Function::Logarithm, a, context), -kLargest, kLargest);
      });
    case v_cvt_off_f32_i4:
      return on_lanes([](uint32_t a) { return static_cast<float>(static_cast<int32_t>(a << 28) >> 28) / 16; });
    case v_cvt_pknorm_i16_f32:
      return on_lanes([](float a, float b) { return normalized<int16_t>(a) | normalized<int16_t>(b) << 16; });
    case v_cvt_pknorm_u16_f32:
      return on_lanes([](float a, float b) { return normalized<uint16_t>(a) | normalized<uint16_t>(b) << 16; });
    case v_cvt_pk_u8_f32:
      return on_lanes([](float a, uint32_t byte, uint32_t rest) {
        unsigned shift = byte % 4 * 8;
        return (rest & ~(255u << shift)) | uint32_t{to_integer<uint8_t>(round_to_even(a))} << shift;
      });
    case v_min_legacy_f32: return on_lanes([](float a, float b) { return a < b ? a : b; });
    case v_max_legacy_f32: return on_lanes([](float a, float b) { return a >= b ? a : b; });
    case v_trig_preop_f64: return on_lanes([](double a, uint32_t b) { return piece_of_two_over_pi(a, b); });
    case v_dot2_f32_f16:
    case v_dot2c_f32_f16:
      return on_lanes([](uint32_t a, uint32_t b, float c) {
        return static_cast<float>(half_of(a, 0) * half_of(b, 0) + half_of(a, 1) * half_of(b, 1) + c);
      });
    default: return nullptr;
  }
}

}  // namespace

LaneRoutine float_routine(unsigned opcode) {
  LaneRoutine routine = host_only_routine(opcode);
  if (routine == nullptr) FloatMeanings<HostFloats>::vector(opcode, [&](auto meaning) { routine = on_lanes(meaning); });
  return routine;
}

}  // namespace gcnisel::amdgpu::sim
