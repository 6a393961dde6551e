// Two vector instructions that issue together, in RDNA's VOPD encoding. Machine code keeps them as two instructions,
// marked with kLeadsPair and kEndsPair. If a pass puts something between them, they are emitted one by one.
#pragma once

#include <span>
#include <string>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/encoder.h"
#include "target/amdgpu/isa/gpu.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

// The instructions have physical registers, and their shortest encoding.
bool may_be_in_pair(const machine::Instr& instr);
// Of two that may each be in one. It does not ask whether one depends on the other.
bool fit_one_encoding(const machine::Instr& first, const machine::Instr& second, const Gpu& gpu);

// DPP8's lanes lie in the same bits as the marks.
inline bool has_pair_mark(const machine::Instr& instr, Control mark) {
  return instr.controls == mark && instr.encoding != kDpp8 && row(instr.opcode).unit == Unit::Valu;
}

// Whether these start with a marked pair.
bool starts_with_pair(std::span<const machine::Instr> instrs);

EncodedInstr encode_pair(const machine::Instr& first, const machine::Instr& second, const Gpu& gpu);
void print_pair(const machine::Instr& first, const machine::Instr& second, const Gpu& gpu, std::string& out);

}  // namespace gcnisel::amdgpu
