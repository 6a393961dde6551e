// The simulator's meanings of instructions, on terms.
#pragma once

#include <optional>
#include <vector>

#include "prove/terms/terms.h"

namespace gcnisel::prove {

struct Computed {
  std::optional<Term> value;
  std::optional<Term> flag;
};

// The sources are as target/amdgpu/sim/meanings/integers.h describes: 32 or 64 bits, or a condition. Kernels run in
// IEEE mode, and round to nearest even. Throws an Obstacle for an instruction without such a meaning.
Computed compute(unsigned opcode, const std::vector<Term>& sources, bool clamps = false);

}  // namespace gcnisel::prove
