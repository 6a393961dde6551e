// Two vector instructions that issue together, in RDNA's VOPD encoding. Machine code keeps them as two instructions,
// marked with kLeadsPair and kEndsPair. If a pass puts something between them, they are emitted one by one.
#pragma once

#include <span>
#include <string>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/encoder.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

// The instructions have physical registers, and their shortest encoding.
bool may_be_in_pair(const machine::Instr& instr);
// Of two that may each be in one. It does not ask whether one depends on the other.
bool fit_one_encoding(const machine::Instr& first, const machine::Instr& second, const Gpu& gpu);

// Whether these start with a marked pair.
bool starts_with_pair(std::span<const machine::Instr> instrs);

EncodedInstr encode_pair(const machine::Instr& first, const machine::Instr& second, const Gpu& gpu);
void print_pair(const machine::Instr& first, const machine::Instr& second, const Gpu& gpu, std::string& out);

}  // namespace gcnisel::amdgpu
