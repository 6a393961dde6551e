// Lets arithmetic read another lane's value by DPP itself, in place of a move that brings it.
//
//   t = v_mov_b32_dpp x row_shr:1 bound_ctrl      ->      y = v_add_f32_dpp x, z row_shr:1 bound_ctrl
//   y = v_add_f32 t, z
//
// Needs:    SSA form, with literals folded.
// Promises: only a move that writes every lane is folded, and only within its block. It stays for dead-code removal.
// Cost:     one walk, and only in a function that has such moves.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

void fold_lane_moves(machine::Function& function, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
