// IEEE binary16. Arithmetic goes through double, in which the sum, product or fused sum of halves rounds only once.
#pragma once

#include <cstdint>

namespace gcnisel::amdgpu::sim {

class Half {
 public:
  Half() = default;
  Half(double value);  // Rounds as the host's current mode says.
  operator double() const;

 private:
  uint16_t bits_;
};

}  // namespace gcnisel::amdgpu::sim
