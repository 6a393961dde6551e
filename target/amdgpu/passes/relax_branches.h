// Sends each branch that might not reach its target through a new block that jumps there by s_setpc_b64.
//
// Needs:    all other instructions in place; scc and vcc dead between blocks.
// Promises: every branch is in range. In a long jump, the Block source of s_add_u32 stands for the distance in bytes
//           from that instruction. No wait or wait state becomes necessary.
// Cost:     one step for each block, unless the function is long enough for a far branch; then one walk.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

void relax_branches(machine::Function& function, FunctionInfo& function_info, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
