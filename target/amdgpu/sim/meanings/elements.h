// The elements of matrix products and conversions: their places in registers, and their values.
#pragma once

#include <cstdint>
#include <optional>

#include "target/amdgpu/isa/gpu.h"
#include "target/amdgpu/sim/meanings/routines.h"

namespace gcnisel::amdgpu::sim {

// Elements are packed from the lowest bit of a lane's first register on, and may lie across two.
uint64_t element_bits(const Lanes* registers, unsigned lane, unsigned index, unsigned bits);
void set_element(Lanes* registers, unsigned lane, unsigned index, unsigned bits, uint64_t value);

double element_value(Element element, uint64_t bits, const Gpu& gpu);

struct Rounding {
  // To nearest even without it. With it, this fraction of 2^32 of a step is added, and the rest cut off.
  std::optional<uint32_t> random = std::nullopt;
  // Too large a number becomes the largest, and not an infinity or a NaN. Formats that have neither always do that.
  bool saturates = false;
};

// Of f32 or a narrower float.
uint32_t round_to_element(Element element, double value, Rounding rounding, const Gpu& gpu);

}  // namespace gcnisel::amdgpu::sim
