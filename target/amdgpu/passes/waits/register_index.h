#pragma once

#include "isel/machine/instr.h"

namespace gcnisel::amdgpu {

// The physical registers of all three banks, numbered in one range.
inline constexpr unsigned kRegistersPerBank = 256;
inline constexpr unsigned kNumRegisterIndices = 3 * kRegistersPerBank;

constexpr unsigned register_index(const machine::Operand& physical) {
  return physical.bank * kRegistersPerBank + physical.value;
}

}  // namespace gcnisel::amdgpu
