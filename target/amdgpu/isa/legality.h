// The rules that an instruction with physical operands must keep. Each function names the first broken one, or returns
// an empty string.
#pragma once

#include <string_view>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

// What the bytes can express and the hardware forbids: the constant bus, register alignment and range.
std::string_view find_operand_fault(const machine::Instr& instr, const Gpu& gpu);

// Those, and all that the chosen encoding cannot express: literals, modifiers, controls and offsets.
std::string_view find_encoding_fault(const machine::Instr& instr, const Gpu& gpu);

// Why two instructions with 32-bit encodings cannot issue together as VOPD, or nothing.
std::string_view find_pair_fault(const machine::Instr& first, const machine::Instr& second, const Gpu& gpu);

}  // namespace gcnisel::amdgpu
