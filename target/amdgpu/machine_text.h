// This target's names and limits, for printing, reading and verifying its machine functions.
#pragma once

#include "isel/machine/text/verifier.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

// It refers to the subtarget.
machine::Dialect machine_dialect(const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
