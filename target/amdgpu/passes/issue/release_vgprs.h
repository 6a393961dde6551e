// Lets a kernel's wave give back its vector registers while it waits for its last stores, so that the next can start.
//
// That pays only where those registers limit occupancy. The wave's scratch memory goes with them, so a kernel that may
// have any keeps both.
//
// Needs:    final code, and the function's registers and frame counted.
// Promises: only an s_nop and an s_sendmsg are added, before each s_endpgm.
// Cost:     one walk, and nothing for a kernel that keeps its registers.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

void release_vgprs(machine::Function& kernel, const FunctionInfo& usage, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
