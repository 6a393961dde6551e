// Lets a conversion to f16 write the high half of a word by SDWA, in place of the instruction that packs two halves.
//
//   h = v_cvt_f16_f32 x
//   w = v_perm_b32 h, l, 0x05040100      becomes      w = p_cvt_f16_f32_high x, l
//
// Needs:    SSA form, with literals folded.
// Promises: the first conversion stays for dead-code removal to take. Returns whether there is any such.
// Cost:     one walk, and two more if the function converts to f16.
#pragma once

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

bool write_halves(machine::Function& function, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
