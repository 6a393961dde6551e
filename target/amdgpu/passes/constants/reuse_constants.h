// Drops the moves of constants into registers that hold them already, as when one buffer resource follows another, or
// one zero-extended word. Two constants that another pair of scalar registers holds are copied from there at once.
//
// Needs:    physical registers, and no generic opcode.
// Cost:     one walk.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

void reuse_constants(machine::Function& function, const Gpu& gpu);

}  // namespace gcnisel::amdgpu
