// What the float instructions compute. Modifiers and the flushing of denormals are applied outside.

#include "target/amdgpu/sim/meanings/float_math.h"
#include "target/amdgpu/sim/meanings/lane_loop.h"

namespace gcnisel::amdgpu::sim {
namespace {

using namespace op;
using Context = FloatContext;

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

template <typename T>
T fraction(T x, const Gpu& gpu) {
  using F = Format<T>;
  T rest = x - std::floor(typename F::Host(x));
  bool may_reach_one = sizeof(T) == 8 && gpu.has_fract_f64_bug;
  return rest >= 1 && !may_reach_one ? F::from_bits(F::bits(T(1.0)) - 1) : rest;
}

template <typename T>
int32_t binary_exponent(T x) {
  int exponent = 0;
  if (Format<T>::is_finite(x)) std::frexp(typename Format<T>::Host(x), &exponent);
  return exponent;
}

uint32_t pack(Half low, Half high) { return Format<Half>::bits(low) | uint32_t{Format<Half>::bits(high)} << 16; }
double half_of(uint32_t pair, unsigned index) { return Format<Half>::from_bits(pair >> 16 * index); }

Half toward_zero(float x) {
  HostRounding scope(FE_TOWARDZERO);
  return x;
}

template <typename T>
LaneRoutine comparison(unsigned opcode) {
  if (row(opcode).relation == 0)
    return on_lanes([](T a, uint32_t classes) { return (classes >> class_of(a) & 1) != 0; });
  return on_lanes([](T a, T b, Context context) {
    typename Format<T>::Host x = a, y = b;
    return (context.relation & (x < y ? kLess : x == y ? kEqual : x > y ? kGreater : kUnordered)) != 0;
  });
}

template <typename T>
LaneRoutine arithmetic(unsigned opcode) {
  using F = Format<T>;
  using Host = typename F::Host;
  switch (opcode) {
    case v_add_f16:
    case v_add_f32:
    case v_add_f64:
    case v_pk_add_f16:
    case v_pk_add_f32: return on_lanes([](T a, T b) -> T { return a + b; });
    case v_sub_f16:
    case v_sub_f32: return on_lanes([](T a, T b) -> T { return a - b; });
    case v_subrev_f16:
    case v_subrev_f32: return on_lanes([](T a, T b) -> T { return b - a; });
    case v_mul_f16:
    case v_mul_f32:
    case v_mul_f64:
    case v_pk_mul_f16:
    case v_pk_mul_f32: return on_lanes([](T a, T b) -> T { return a * b; });
    case v_mad_f16:
    case v_mac_f16:
    case v_madak_f16:
    case v_madmk_f16:
    case v_mad_legacy_f16:
    case v_mad_f32:
    case v_mac_f32:
    case v_madak_f32:
    case v_madmk_f32:
    case v_mad_mix_f32:
    case v_mad_mixlo_f16:
    case v_mad_mixhi_f16: return on_lanes([](T a, T b, T c) -> T { return F::flush(a * b) + c; });
    case v_fma_f16:
    case v_fma_legacy_f16:
    case v_pk_fma_f16:
    case v_fma_f32:
    case v_fmac_f32:
    case v_fmaak_f32:
    case v_fmamk_f32:
    case v_pk_fma_f32:
    case v_fma_mix_f32:
    case v_fma_mixlo_f16:
    case v_fma_mixhi_f16:
    case v_fma_f64:
    case v_fmac_f64: return on_lanes([](T a, T b, T c) -> T { return std::fma(Host(a), Host(b), Host(c)); });
    case v_min_f16:
    case v_min_f32:
    case v_min_f64:
    case v_pk_min_f16:
      return on_lanes([](T a, T b, Context context) { return extremum<false>(a, b, context.ieee_mode); });
    case v_max_f16:
    case v_max_f32:
    case v_max_f64:
    case v_pk_max_f16:
      return on_lanes([](T a, T b, Context context) { return extremum<true>(a, b, context.ieee_mode); });
    case v_min3_f16:
    case v_min3_f32:
      return on_lanes([](T a, T b, T c, Context context) {
        return extremum<false>(extremum<false>(a, b, context.ieee_mode), c, context.ieee_mode);
      });
    case v_max3_f16:
    case v_max3_f32:
      return on_lanes([](T a, T b, T c, Context context) {
        return extremum<true>(extremum<true>(a, b, context.ieee_mode), c, context.ieee_mode);
      });
    case v_med3_f16:
    case v_med3_f32: return on_lanes([](T a, T b, T c, Context context) { return median(a, b, c, context.ieee_mode); });
    case v_floor_f16:
    case v_floor_f32:
    case v_floor_f64: return on_lanes([](T a) -> T { return std::floor(Host(a)); });
    case v_ceil_f16:
    case v_ceil_f32:
    case v_ceil_f64: return on_lanes([](T a) -> T { return std::ceil(Host(a)); });
    case v_trunc_f16:
    case v_trunc_f32:
    case v_trunc_f64: return on_lanes([](T a) -> T { return std::trunc(Host(a)); });
    case v_rndne_f16:
    case v_rndne_f32:
    case v_rndne_f64: return on_lanes([](T a) -> T { return round_to_even(a); });
    case v_fract_f16:
    case v_fract_f32:
    case v_fract_f64: return on_lanes([](T a, Context context) { return fraction(a, *context.gpu); });
    case v_ldexp_f16:
    case v_ldexp_f32:
    case v_ldexp_f64: return on_lanes([](T a, int32_t b) -> T { return std::ldexp(Host(a), b); });
    case v_frexp_mant_f16:
    case v_frexp_mant_f32:
    case v_frexp_mant_f64: return on_lanes([](T a) -> T { return std::ldexp(Host(a), -binary_exponent(a)); });
    case v_frexp_exp_i16_f16:
    case v_frexp_exp_i32_f32:
    case v_frexp_exp_i32_f64: return on_lanes([](T a) { return binary_exponent(a); });
    case v_div_fixup_f16:
    case v_div_fixup_legacy_f16:
    case v_div_fixup_f32:
    case v_div_fixup_f64: return on_lanes([](T a, T b, T c) { return Division<T>::fix_up(a, b, c); });
    default: return nullptr;
  }
}

template <typename T, auto kExact>
LaneRoutine approximation_of() {
  return on_lanes([](T a, Context context) { return approximate<T>(kExact(a, *context.gpu), context.approximation); });
}

double reciprocal(double x, const Gpu&) { return 1 / x; }
double root(double x, const Gpu&) { return std::sqrt(x); }
double reciprocal_root(double x, const Gpu&) { return 1 / std::sqrt(x); }
double power(double x, const Gpu&) { return std::exp2(x); }
double logarithm(double x, const Gpu&) { return std::log2(x); }
double sine(double x, const Gpu& gpu) { return sine_of_turns(x, 0, gpu); }
double cosine(double x, const Gpu& gpu) { return sine_of_turns(x, 1, gpu); }

template <typename T>
LaneRoutine transcendental(unsigned opcode) {
  switch (opcode) {
    case v_rcp_f16:
    case v_rcp_f32:
    case v_rcp_iflag_f32:
    case v_rcp_f64: return approximation_of<T, reciprocal>();
    case v_sqrt_f16:
    case v_sqrt_f32:
    case v_sqrt_f64: return approximation_of<T, root>();
    case v_rsq_f16:
    case v_rsq_f32:
    case v_rsq_f64: return approximation_of<T, reciprocal_root>();
    case v_exp_f16:
    case v_exp_f32: return approximation_of<T, power>();
    case v_log_f16:
    case v_log_f32: return approximation_of<T, logarithm>();
    case v_sin_f16:
    case v_sin_f32: return approximation_of<T, sine>();
    case v_cos_f16:
    case v_cos_f32: return approximation_of<T, cosine>();
    default: return nullptr;
  }
}

// The instructions that exist for several formats.
template <typename T>
LaneRoutine of_format(unsigned opcode) {
  if (row(opcode).form == Form::Vopc) return comparison<T>(opcode);
  return row(opcode).has(kTranscendental) ? transcendental<T>(opcode) : arithmetic<T>(opcode);
}

template <typename To, typename From>
LaneRoutine converter() {
  if constexpr (std::is_integral_v<To>) {
    return on_lanes([](From a) { return to_integer<To>(a); });
  } else {
    return on_lanes([](From a) { return static_cast<To>(static_cast<double>(a)); });
  }
}

LaneRoutine conversion(unsigned opcode) {
  switch (opcode) {
    case v_cvt_f16_f32: return converter<Half, float>();
    case v_cvt_f16_i16: return converter<Half, int16_t>();
    case v_cvt_f16_u16: return converter<Half, uint16_t>();
    case v_cvt_f32_f16: return converter<float, Half>();
    case v_cvt_f32_f64: return converter<float, double>();
    case v_cvt_f32_i32: return converter<float, int32_t>();
    case v_cvt_f32_u32: return converter<float, uint32_t>();
    case v_cvt_f64_f32: return converter<double, float>();
    case v_cvt_f64_i32: return converter<double, int32_t>();
    case v_cvt_f64_u32: return converter<double, uint32_t>();
    case v_cvt_i16_f16: return converter<int16_t, Half>();
    case v_cvt_u16_f16: return converter<uint16_t, Half>();
    case v_cvt_i32_f32: return converter<int32_t, float>();
    case v_cvt_u32_f32: return converter<uint32_t, float>();
    case v_cvt_i32_f64: return converter<int32_t, double>();
    case v_cvt_u32_f64: return converter<uint32_t, double>();
    case v_cvt_flr_i32_f32: return on_lanes([](float a) { return to_integer<int32_t>(std::floor(a)); });
    case v_cvt_rpi_i32_f32: return on_lanes([](float a) { return to_integer<int32_t>(std::floor(a + 0.5)); });
    case v_cvt_f32_ubyte0: return on_lanes([](uint32_t a) { return static_cast<float>(a & 255); });
    case v_cvt_f32_ubyte1: return on_lanes([](uint32_t a) { return static_cast<float>(a >> 8 & 255); });
    case v_cvt_f32_ubyte2: return on_lanes([](uint32_t a) { return static_cast<float>(a >> 16 & 255); });
    case v_cvt_f32_ubyte3: return on_lanes([](uint32_t a) { return static_cast<float>(a >> 24); });
    case v_cvt_pkrtz_f16_f32: return on_lanes([](float a, float b) { return pack(toward_zero(a), toward_zero(b)); });
    case v_pack_b32_f16: return on_lanes([](Half a, Half b) { return pack(a, b); });
    case v_cvt_pk_u8_f32:
      return on_lanes([](float a, uint32_t byte, uint32_t rest) {
        unsigned shift = byte % 4 * 8;
        return (rest & ~(255u << shift)) | uint32_t{to_integer<uint8_t>(round_to_even(a))} << shift;
      });
    default: return nullptr;
  }
}

template <typename T>
LaneRoutine division_fma() {
  return on_lanes(
      [](T a, T b, T c, bool vcc) { return vcc ? Division<T>::fused_and_scaled(a, b, c) : std::fma(a, b, c); });
}

LaneRoutine special(unsigned opcode) {
  switch (opcode) {
    case v_mul_legacy_f32: return on_lanes([](float a, float b) { return a == 0 || b == 0 ? 0.0f : a * b; });
    case v_min_legacy_f32: return on_lanes([](float a, float b) { return a < b ? a : b; });
    case v_max_legacy_f32: return on_lanes([](float a, float b) { return a >= b ? a : b; });
    case v_div_fmas_f32: return division_fma<float>();
    case v_div_fmas_f64: return division_fma<double>();
    case v_div_scale_f32: return on_lanes([](float a, float b, float c) { return Division<float>::scale(a, b, c); });
    case v_div_scale_f64:
      return on_lanes([](double a, double b, double c, Context context) {
        WithFlag<double, bool> scaled = Division<double>::scale(a, b, c);
        scaled.flag ^= context.gpu->has_div_scale_condition_bug;  // Wrong, so that no code can rely on it.
        return scaled;
      });
    case v_trig_preop_f64: return on_lanes([](double a, uint32_t b) { return piece_of_two_over_pi(a, b); });
    case v_dot2_f32_f16:
    case v_dot2c_f32_f16:
      return on_lanes([](uint32_t a, uint32_t b, float c) {
        return static_cast<float>(half_of(a, 0) * half_of(b, 0) + half_of(a, 1) * half_of(b, 1) + c);
      });
    default: return conversion(opcode);
  }
}

}  // namespace

LaneRoutine float_routine(unsigned opcode) {
  if (LaneRoutine routine = special(opcode)) return routine;
  switch (row(opcode).has(kMixedPrecision) ? OperandType::F32 : source_type(opcode, 0)) {
    case OperandType::F16:
    case OperandType::PackedF16: return of_format<Half>(opcode);
    case OperandType::F32:
    case OperandType::PackedF32: return of_format<float>(opcode);
    case OperandType::F64: return of_format<double>(opcode);
    default: return nullptr;
  }
}

Denormals denormal_rule(unsigned opcode, const Gpu& gpu) {
  switch (opcode) {
    case v_mad_f32:
    case v_mac_f32:
    case v_madak_f32:
    case v_madmk_f32:
    case v_mad_f16:
    case v_mac_f16:
    case v_madak_f16:
    case v_madmk_f16:
    case v_mad_legacy_f16:
    case v_mad_mix_f32:
    case v_mad_mixlo_f16:
    case v_mad_mixhi_f16:
    case v_rcp_f32:
    case v_rcp_iflag_f32:
    case v_rsq_f32:
    case v_sqrt_f32:
    case v_exp_f32:
    case v_log_f32: return Denormals::Flush;
    case v_cmp_class_f16:
    case v_cmp_class_f32:
    case v_cmp_class_f64: return Denormals::Keep;
    case v_div_fmas_f32:
    case v_div_fmas_f64: return Denormals::KeepSources;
    case v_min_f16:
    case v_max_f16:
    case v_min_f32:
    case v_max_f32:
    case v_min_f64:
    case v_max_f64:
    case v_min3_f32:
    case v_max3_f32:
    case v_med3_f32:
    case v_min_legacy_f32:
    case v_max_legacy_f32: return gpu.min_max_flush_denormals ? Denormals::FollowMode : Denormals::Keep;
    default: return Denormals::FollowMode;
  }
}

}  // namespace gcnisel::amdgpu::sim
