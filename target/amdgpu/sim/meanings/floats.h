// What the float instructions compute, over a domain of values. Modifiers and the flushing of denormals are applied
// outside, and floats.cc has a few more instructions that the compiler's rules never choose.
//
// A domain is one of float_format.h whose floats take + - * and comparisons, with the functions of HostFloats in
// floats.cc. A meaning is passed to `visit` as in integers.h; a FloatContext parameter comes last and takes no source.
#pragma once

#include "target/amdgpu/isa/instr_table.h"
#include "target/amdgpu/sim/meanings/float_format.h"
#include "target/amdgpu/sim/meanings/routines.h"

namespace gcnisel::amdgpu::sim {

// What the approximate instructions approximate.
enum class Function : uint8_t { Reciprocal, Root, ReciprocalRoot, Power, Logarithm, Sine, Cosine };

template <typename Domain>
class FloatMeanings {
  template <typename T>
  using Value = typename Domain::template Value<T>;
  using Word = Value<uint32_t>;
  using Single = Value<float>;
  using Context = FloatContext;

 public:
  template <typename Visit>
  static bool vector(unsigned opcode, Visit visit) {
    auto is = [&](auto meaning) { return visit(meaning), true; };
    if (special(opcode, is) || conversion(opcode, is)) return true;
    switch (row(opcode).has(kMixedPrecision) ? OperandType::F32 : source_type(opcode, 0)) {
      case OperandType::F16:
      case OperandType::PackedF16: return of_format<Half>(opcode, is);
      case OperandType::F32:
      case OperandType::PackedF32: return of_format<float>(opcode, is);
      case OperandType::F64: return of_format<double>(opcode, is);
      default: return false;
    }
  }

 private:
  // The instructions that exist for several formats.
  template <typename T>
  static bool of_format(unsigned opcode, auto is) {
    if (row(opcode).form == Form::Vopc) return comparison<T>(opcode, is);
    if (row(opcode).has(kTranscendental)) return transcendental<T>(opcode, is);
    return arithmetic<T>(opcode, is) || order<T>(opcode, is) || part<T>(opcode, is);
  }

  template <typename T>
  static bool comparison(unsigned opcode, auto is) {
    using F = Format<T, Domain>;
    using Float = Value<T>;
    if (row(opcode).relation == 0)
      return is([](Float a, Word classes) { return (classes >> F::class_of(a) & 1) != 0; });
    return is([](Float a, Float b, Context context) -> Value<bool> {
      return (context.relation & (a < b ? kLess : a == b ? kEqual : b < a ? kGreater : kUnordered)) != 0;
    });
  }

  template <typename T>
  static bool arithmetic(unsigned opcode, auto is) {
    using namespace op;
    using F = Format<T, Domain>;
    using Float = Value<T>;
    switch (opcode) {
      case v_add_f16:
      case v_add_f32:
      case v_add_f64:
      case v_pk_add_f16:
      case v_pk_add_f32: return is([](Float a, Float b) -> Float { return a + b; });
      case v_sub_f16:
      case v_sub_f32: return is([](Float a, Float b) -> Float { return a - b; });
      case v_subrev_f16:
      case v_subrev_f32: return is([](Float a, Float b) -> Float { return b - a; });
      case v_mul_f16:
      case v_mul_f32:
      case v_mul_f64:
      case v_pk_mul_f16:
      case v_pk_mul_f32: return is([](Float a, Float b) -> Float { return a * b; });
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
      case v_mad_mixhi_f16: return is([](Float a, Float b, Float c) -> Float { return F::flush(a * b) + c; });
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
      case v_fmac_f64: return is([](Float a, Float b, Float c) { return Domain::fma(a, b, c); });
      case v_div_fixup_f16:
      case v_div_fixup_legacy_f16:
      case v_div_fixup_f32:
      case v_div_fixup_f64: return is([](Float a, Float b, Float c) { return Domain::fix_up_quotient(a, b, c); });
      default: return false;
    }
  }

  template <typename T>
  static bool order(unsigned opcode, auto is) {
    using namespace op;
    using F = Format<T, Domain>;
    using Float = Value<T>;
    switch (opcode) {
      case v_min_f16:
      case v_min_f32:
      case v_min_f64:
      case v_pk_min_f16:
        return is([](Float a, Float b, Context context) { return F::minimum(a, b, context.ieee_mode); });
      case v_max_f16:
      case v_max_f32:
      case v_max_f64:
      case v_pk_max_f16:
        return is([](Float a, Float b, Context context) { return F::maximum(a, b, context.ieee_mode); });
      case v_min3_f16:
      case v_min3_f32:
        return is([](Float a, Float b, Float c, Context context) {
          return F::minimum(F::minimum(a, b, context.ieee_mode), c, context.ieee_mode);
        });
      case v_max3_f16:
      case v_max3_f32:
        return is([](Float a, Float b, Float c, Context context) {
          return F::maximum(F::maximum(a, b, context.ieee_mode), c, context.ieee_mode);
        });
      case v_minmax_f16:
      case v_minmax_f32:
        return is([](Float a, Float b, Float c, Context context) {
          return F::maximum(F::minimum(a, b, context.ieee_mode), c, context.ieee_mode);
        });
      case v_maxmin_f16:
      case v_maxmin_f32:
        return is([](Float a, Float b, Float c, Context context) {
          return F::minimum(F::maximum(a, b, context.ieee_mode), c, context.ieee_mode);
        });
      case v_med3_f16:
      case v_med3_f32:
        return is([](Float a, Float b, Float c, Context context) { return F::median(a, b, c, context.ieee_mode); });
      default: return false;
    }
  }

  // Whole parts, fractions, mantissas and exponents.
  template <typename T>
  static bool part(unsigned opcode, auto is) {
    using namespace op;
    using Float = Value<T>;
    switch (opcode) {
      case v_floor_f16:
      case v_floor_f32:
      case v_floor_f64: return is([](Float a) { return Domain::floor(a); });
      case v_ceil_f16:
      case v_ceil_f32:
      case v_ceil_f64: return is([](Float a) { return Domain::ceil(a); });
      case v_trunc_f16:
      case v_trunc_f32:
      case v_trunc_f64: return is([](Float a) { return Domain::trunc(a); });
      case v_rndne_f16:
      case v_rndne_f32:
      case v_rndne_f64: return is([](Float a) { return Domain::nearest_even(a); });
      case v_fract_f16:
      case v_fract_f32:
      case v_fract_f64: return is([](Float a, Context context) { return Domain::fraction(a, context); });
      case v_ldexp_f16:
      case v_ldexp_f32:
      case v_ldexp_f64: return is([](Float a, Value<int32_t> b) { return Domain::ldexp(a, b); });
      case v_frexp_mant_f16:
      case v_frexp_mant_f32:
      case v_frexp_mant_f64: return is([](Float a) { return Domain::ldexp(a, -Domain::binary_exponent(a)); });
      case v_frexp_exp_i16_f16:
      case v_frexp_exp_i32_f32:
      case v_frexp_exp_i32_f64: return is([](Float a) { return Domain::binary_exponent(a); });
      default: return false;
    }
  }

  template <typename T, Function kFunction>
  static bool approximation(auto is) {
    return is([](Value<T> a, Context context) { return Domain::approximation(kFunction, a, context); });
  }

  template <typename T>
  static bool transcendental(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_rcp_f16:
      case v_rcp_f32:
      case v_rcp_iflag_f32:
      case v_rcp_f64: return approximation<T, Function::Reciprocal>(is);
      case v_sqrt_f16:
      case v_sqrt_f32:
      case v_sqrt_f64: return approximation<T, Function::Root>(is);
      case v_rsq_f16:
      case v_rsq_f32:
      case v_rsq_f64: return approximation<T, Function::ReciprocalRoot>(is);
      case v_exp_f16:
      case v_exp_f32: return approximation<T, Function::Power>(is);
      case v_log_f16:
      case v_log_f32: return approximation<T, Function::Logarithm>(is);
      case v_sin_f16:
      case v_sin_f32: return approximation<T, Function::Sine>(is);
      case v_cos_f16:
      case v_cos_f32: return approximation<T, Function::Cosine>(is);
      default: return false;
    }
  }

  template <typename To, typename From>
  static bool converter(auto is) {
    return is([](Value<From> a) { return Domain::template convert<To>(a); });
  }

  template <unsigned kByte>
  static bool byte_converter(auto is) {
    return is([](Word a) { return Domain::template convert<float>(a >> 8 * kByte & 255); });
  }

  static bool conversion(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_cvt_f16_f32: return converter<Half, float>(is);
      case v_cvt_pk_f16_f32:
        return is([](Single a, Single b) -> Word {
          const auto half = [](Single x) -> Word {
            return Format<Half, Domain>::bits(Domain::template convert<Half>(x));
          };
          return half(a) | half(b) << 16;
        });
      case v_cvt_f16_i16: return converter<Half, int16_t>(is);
      case v_cvt_f16_u16: return converter<Half, uint16_t>(is);
      case v_cvt_f32_f16: return converter<float, Half>(is);
      case v_cvt_f32_f64: return converter<float, double>(is);
      case v_cvt_f32_i32: return converter<float, int32_t>(is);
      case v_cvt_f32_u32: return converter<float, uint32_t>(is);
      case v_cvt_f64_f32: return converter<double, float>(is);
      case v_cvt_f64_i32: return converter<double, int32_t>(is);
      case v_cvt_f64_u32: return converter<double, uint32_t>(is);
      case v_cvt_i16_f16: return converter<int16_t, Half>(is);
      case v_cvt_u16_f16: return converter<uint16_t, Half>(is);
      case v_cvt_i32_f32: return converter<int32_t, float>(is);
      case v_cvt_u32_f32: return converter<uint32_t, float>(is);
      case v_cvt_i32_f64: return converter<int32_t, double>(is);
      case v_cvt_u32_f64: return converter<uint32_t, double>(is);
      case v_cvt_f32_ubyte0: return byte_converter<0>(is);
      case v_cvt_f32_ubyte1: return byte_converter<1>(is);
      case v_cvt_f32_ubyte2: return byte_converter<2>(is);
      case v_cvt_f32_ubyte3: return byte_converter<3>(is);
      default: return false;
    }
  }

  template <typename Float>
  static bool division_fma(auto is) {
    return is([](Float a, Float b, Float c, Value<bool> vcc) {
      return vcc ? Domain::fused_and_scaled(a, b, c) : Domain::fma(a, b, c);
    });
  }

  template <typename Float>
  static bool division_scale(auto is) {
    return is([](Float a, Float b, Float c, Context context) { return Domain::scale_for_division(a, b, c, context); });
  }

  static bool special(unsigned opcode, auto is) {
    using namespace op;
    switch (opcode) {
      case v_mul_legacy_f32:
        return is([](Single a, Single b) { return a == Single(0) || b == Single(0) ? Single(0) : a * b; });
      case v_div_fmas_f32: return division_fma<Single>(is);
      case v_div_fmas_f64: return division_fma<Value<double>>(is);
      case v_div_scale_f32: return division_scale<Single>(is);
      case v_div_scale_f64: return division_scale<Value<double>>(is);
      default: return false;
    }
  }
};

inline Denormals denormal_rule(unsigned opcode, const Gpu& gpu) {
  using namespace op;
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
    case v_log_clamp_f32:
    case v_log_f32: return Denormals::Flush;
    case v_cvt_f32_bf16:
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
