// Gives each instruction its shortest encoding: _e32, v_mac and v_fmac, a mirrored or inverted inline constant for a
// literal, and the scalar instructions with a 16-bit immediate.
//
// Needs:    physical registers.
// Promises: each instruction reads and writes the same registers, with the same values, as before.
// Cost:     one walk.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

void shrink_encodings(machine::Function& function, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
