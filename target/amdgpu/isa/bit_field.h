#pragma once

#include <cstdint>

namespace gcnisel::amdgpu {

// Some neighbouring bits of a number. Calling it puts a value there.
struct Field {
  uint8_t low = 0;
  uint8_t width = 0;  // 0 where a generation lacks the field.

  constexpr uint64_t mask() const { return (uint64_t{1} << width) - 1; }
  constexpr uint64_t operator()(uint64_t value) const { return (value & mask()) << low; }
  constexpr uint32_t in(uint64_t bits) const { return static_cast<uint32_t>(bits >> low & mask()); }
  constexpr int32_t signed_in(uint64_t bits) const {
    return static_cast<int32_t>(in(bits) << (32 - width)) >> (32 - width);
  }
};

}  // namespace gcnisel::amdgpu
