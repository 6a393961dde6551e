#include "target/amdgpu/sim/meanings/half.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

namespace gcnisel::amdgpu::sim {
namespace {

constexpr unsigned kInfinity = 0x7c00;
constexpr unsigned kQuietBit = 0x200;
constexpr unsigned kFractionBits = 10;
constexpr unsigned kDroppedBits = 52 - kFractionBits;
constexpr int kMinExponent = -14;

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52); }

}  // namespace

Half::Half(double value) {
  auto wide = std::bit_cast<uint64_t>(value);
  unsigned magnitude = kInfinity;
  if (std::isnan(value)) {
    magnitude |= kQuietBit | (wide >> kDroppedBits & 0x3ff);
  } else if (!std::isinf(value)) {
    int exponent = std::max(static_cast<int>(wide >> 52 & 0x7ff) - 1023, kMinExponent);
    double units = std::abs(std::rint(value * power_of_two(static_cast<int>(kFractionBits) - exponent)));
    magnitude = ((exponent - kMinExponent) << kFractionBits) + static_cast<unsigned>(units);
    if (magnitude >= kInfinity) {
      int mode = std::fegetround();
      magnitude = mode == FE_TONEAREST || mode == (value < 0 ? FE_DOWNWARD : FE_UPWARD) ? kInfinity : kInfinity - 1;
    }
  }
  bits_ = static_cast<uint16_t>(wide >> 63 << 15 | magnitude);
}

Half::operator double() const {
  uint64_t sign = uint64_t{bits_} >> 15 << 63;
  uint64_t fraction = bits_ & 0x3ff;
  unsigned exponent = bits_ >> kFractionBits & 31;
  if (exponent == 0)
    return std::bit_cast<double>(sign | std::bit_cast<uint64_t>(static_cast<double>(fraction) * 0x1p-24));
  uint64_t biased = exponent == 31 ? 0x7ff : exponent - 15 + 1023;
  return std::bit_cast<double>(sign | biased << 52 | fraction << kDroppedBits);
}

}  // namespace gcnisel::amdgpu::sim
