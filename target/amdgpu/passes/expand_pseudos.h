// Turns p_global_address into instructions. A variable or a function that no other object can provide lies at a fixed
// distance from the code; the address of any other is loaded from the global offset table. The pseudo
// instructions for a trap and for a swap of lanes become real ones here too.
//
// Needs:    physical registers.
// Promises: a Symbol operand stands only in an s_add_u32 and an s_addc_u32 after an s_getpc_b64. Other instructions
//           may come between them, since the emitter counts from the last s_getpc_b64.
// Cost:     one walk.
#pragma once

#include "ir/module.h"
#include "isel/machine/function.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

bool is_reached_through_got(const ir::Module& module, ir::SymbolId id);

// Machine text has no module, and its symbols count as defined here.
void expand_pseudos(machine::Function& function, const ir::Module* module, const Gpu& gpu);

}  // namespace gcnisel::amdgpu
