// Finds vector instructions that can issue two at a time, in a wave of 32 lanes from RDNA 3 on.
//
// Each instruction that may be in a pair looks a few instructions ahead for a partner that is independent of it and of
// all in between, and whose registers lie in other banks. The partner moves up beside it:
//
//   v_mul_f32 v0, v1, v2                      v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v5, v6, v7
//   v_sqrt_f32 v3, v0                         v_sqrt_f32 v3, v0
//   v_add_f32 v5, v6, v7
//
// Needs:    physical registers and short encodings, and no waits yet.
// Promises: instructions pass only plain arithmetic. Pairs are marked as isa/pairs.h describes.
// Cost:     a bounded look ahead from each candidate.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

void form_pairs(machine::Function& function, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
