#include "target/amdgpu/sim/meanings/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace gcnisel::amdgpu::sim {
namespace {

struct SmallFloat {
  enum class Specials : uint8_t {
    Ieee,
    LastIsNan,          // There is no infinity.
    NegativeZeroIsNan,  // Nor here. This is what "FNUZ" stands for.
    None,
  };

  int exponent_bits;
  int fraction_bits;
  int bias;
  Specials specials;

  uint32_t sign() const { return 1u << (exponent_bits + fraction_bits); }
  uint32_t infinity() const { return sign() - (1u << fraction_bits); }
  uint32_t largest() const {
    return specials == Specials::Ieee ? infinity() - 1 : specials == Specials::LastIsNan ? sign() - 2 : sign() - 1;
  }
  uint32_t nan(uint32_t sign_bit) const {
    if (specials == Specials::NegativeZeroIsNan) return sign();
    return sign_bit | (specials == Specials::Ieee ? infinity() | 1u << (fraction_bits - 1) : sign() - 1);
  }
};
using Specials = SmallFloat::Specials;

SmallFloat format_of(Element element, const Gpu& gpu) {
  using enum Specials;
  switch (element) {
    case Element::F16: return {5, 10, 15, Ieee};
    case Element::Bf16: return {8, 7, 127, Ieee};
    case Element::Fp8: return gpu.has_ocp_fp8 ? SmallFloat{4, 3, 7, LastIsNan} : SmallFloat{4, 3, 8, NegativeZeroIsNan};
    case Element::Bf8: return gpu.has_ocp_fp8 ? SmallFloat{5, 2, 15, Ieee} : SmallFloat{5, 2, 16, NegativeZeroIsNan};
    case Element::Fp6: return {2, 3, 1, None};
    case Element::Bf6: return {3, 2, 3, None};
    case Element::Fp4: return {2, 1, 1, None};
    default: return {8, 23, 127, Ieee};
  }
}

double small_value(const SmallFloat& format, uint32_t bits) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const uint32_t magnitude = bits & (format.sign() - 1);
  const double sign = (bits & format.sign()) != 0 ? -1 : 1;
  if (format.specials == Specials::NegativeZeroIsNan && bits == format.sign()) return kNan;
  if (magnitude > format.largest()) {
    const bool is_infinite = format.specials == Specials::Ieee && magnitude == format.infinity();
    return is_infinite ? sign * std::numeric_limits<double>::infinity() : kNan;
  }
  const uint32_t exponent = std::max(magnitude >> format.fraction_bits, 1u);
  const uint32_t significand = magnitude - ((exponent - 1) << format.fraction_bits);
  return sign * std::ldexp(significand, static_cast<int>(exponent) - format.bias - format.fraction_bits);
}

// The bits of a finite number without its sign, as if the exponent had no upper limit.
double unbounded_bits(const SmallFloat& format, double magnitude, std::optional<uint32_t> random) {
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
  const double steps = std::ldexp(magnitude, format.fraction_bits - exponent);
  const double rounded = random ? std::floor(steps + std::ldexp(*random, -32)) : steps - std::remainder(steps, 1.0);
  return std::ldexp(exponent + format.bias - 1, format.fraction_bits) + rounded;
}

}  // namespace

uint64_t element_bits(const Lanes* registers, unsigned lane, unsigned index, unsigned bits) {
  const unsigned word = index * bits / 32, shift = index * bits % 32;
  uint64_t window = registers[word][lane];
  if (shift + bits > 32) window |= uint64_t{registers[word + 1][lane]} << 32;
  return window >> shift & ~uint64_t{0} >> (64 - bits);
}

void set_element(Lanes* registers, unsigned lane, unsigned index, unsigned bits, uint64_t value) {
  const unsigned word = index * bits / 32, shift = index * bits % 32;
  const uint64_t mask = ~uint64_t{0} >> (64 - bits) << shift, placed = value << shift & mask;
  for (unsigned i = 0; 32 * i < shift + bits; ++i) {
    uint32_t& target = registers[word + i][lane];
    target = static_cast<uint32_t>((target & ~(mask >> 32 * i)) | placed >> 32 * i);
  }
}

double element_value(Element element, uint64_t bits, const Gpu& gpu) {
  constexpr uint32_t kXf32Bits = 0xffffe000;  // The exponent of f32, and the fraction of f16.
  switch (element) {
    case Element::F64: return std::bit_cast<double>(bits);
    case Element::F32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case Element::Xf32: return std::bit_cast<float>(static_cast<uint32_t>(bits) & kXf32Bits);
    case Element::I8: return static_cast<int8_t>(bits);
    default: return small_value(format_of(element, gpu), static_cast<uint32_t>(bits));
  }
}

uint32_t round_to_element(Element element, double value, Rounding rounding, const Gpu& gpu) {
  const SmallFloat format = format_of(element, gpu);
  const uint32_t sign = std::signbit(value) ? format.sign() : 0;
  if (std::isnan(value)) return format.nan(sign);
  const double bits = std::isinf(value) ? INFINITY : unbounded_bits(format, std::abs(value), rounding.random);
  if (bits == 0 && format.specials == Specials::NegativeZeroIsNan) return 0;
  if (bits <= format.largest()) return sign | static_cast<uint32_t>(bits);
  if ((rounding.saturates && !std::isinf(value)) || format.specials == Specials::None) return sign | format.largest();
  return format.specials == Specials::Ieee ? sign | format.infinity() : format.nan(sign);
}

}  // namespace gcnisel::amdgpu::sim
