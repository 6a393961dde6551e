// Puts the instructions of inline assembly into the code, in two steps. Between them run the passes that move, change
// and remove instructions, which see only p_assembly. After them come those for waits, wait states and long branches,
// which see ordinary instructions.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/abi/function_info.h"

namespace gcnisel::amdgpu {

// Gives the instructions in FunctionInfo::assembly their registers.
//
// Needs: allocated registers, with each p_assembly's extra operands still before it.
// Cost:  one walk, if there is any assembly.
void bind_assembly(const machine::Function& function, FunctionInfo& info);

// Replaces each p_assembly. Labels and branches split its block.
//
// Promises: right edges of the wave, and loops around all back edges.
// Cost:     one walk, if there is any assembly.
void expand_assembly(machine::Function& function, FunctionInfo& info);

}  // namespace gcnisel::amdgpu
