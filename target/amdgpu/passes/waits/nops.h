#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

inline constexpr unsigned kMaxNopStates = 8;

// One instruction that waits 1 to kMaxNopStates states.
constexpr machine::Instr make_nop(unsigned states) {
  return machine::make_instr(op::s_nop, {}, {machine::Operand::immediate(states - 1)});
}

// Merges neighbouring s_nop instructions while one can wait for them all.
//
// Needs:    nothing.
// Promises: every path keeps its number of wait states; nothing is merged across a label.
// Cost:     one walk.
void merge_nops(machine::Function& function);

}  // namespace gcnisel::amdgpu
