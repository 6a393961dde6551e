// Parts the runs of memory instructions that could not be replayed after a page fault.
//
// Needs:    physical registers and final block order.
// Promises: only s_nop 0 is added, and only on a GPU whose xnack may be on.
// Cost:     one walk.
// Hardware: adjacent scalar, or adjacent vector, memory instructions are replayed together. So in a run of two or more,
//           none may write a register that any reads, and no store may follow a load.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

void break_clauses(machine::Function& function, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
