// Lets two 16-bit loads fill the halves of one register, where they would be packed afterwards.
//
//   a = ds_read_u16 p                     a = ds_read_u16 p
//   b = ds_read_u16 q               ->    r = ds_read_u16_d16_hi q, a
//   r = v_lshl_or_b32 b, 16, a
//
// That saves a register and an instruction, and above all the wait before it: the second load queues behind the first.
//
// Needs:    SSA form without dead code.
// Promises: both loads stay where they were. Nothing changes on a GPU on which the second would have to wait.
// Cost:     one walk, and two more in a function that has such loads.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

void load_halves(machine::Function& function, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
