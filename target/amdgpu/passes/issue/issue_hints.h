// The two hints by which RDNA's code steers the choice of the wave that issues next. Neither changes a value.
//
// Needs:    physical registers, and all waits in place.
// Promises: only s_clause or s_delay_alu is added.
// Cost:     one walk each, and nothing on a GPU without the instruction.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

// Puts an s_clause before each run of loads of one kind, so that no other wave's come between them in the cache.
void mark_clauses(machine::Function& function, const Subtarget& subtarget);

// A vector instruction whose source is still in the pipeline stalls the whole SIMD. An s_delay_alu before it names the
// instruction that makes the source, by counting back, and other waves run meanwhile. One hint can serve two readers.
void insert_delays(machine::Function& function, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
