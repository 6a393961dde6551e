// What the interleaver should expect of each instruction. These are estimates: waits and wait states are made
// sure of later.
#pragma once

#include <vector>

#include "isel/passes/interleaver.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

// By opcode. Empty for a GPU on which arithmetic hardly ever waits for arithmetic.
std::vector<isel::Timing> timings_for(const Gpu& gpu);

}  // namespace gcnisel::amdgpu
