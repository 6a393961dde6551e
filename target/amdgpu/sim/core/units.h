// The execution units. Each runs one instruction for one wave, whose pc is already at the next instruction.
#pragma once

#include "target/amdgpu/sim/checks/coherence.h"
#include "target/amdgpu/sim/core/global_memory.h"
#include "target/amdgpu/sim/core/step.h"
#include "target/amdgpu/sim/core/wave.h"

namespace gcnisel::amdgpu::sim {

Fault run_scalar(const Step& step, Wave& wave, const Gpu& gpu);

Fault run_vector(const Step& step, Wave& wave, const Gpu& gpu, Approximation approximation);

// The lane from which a DPP pattern brings each lane's first source, or -1.
int dpp_source_lane(unsigned pattern, unsigned lane, unsigned wave_size);

// Lane reads and writes, ds_swizzle, ds_permute and the like.
Fault run_cross_lane(const Step& step, Wave& wave);

Fault run_matrix_product(const Step& step, Wave& wave);

// Where a memory instruction went. A flat one can go to both.
struct Reached {
  bool lds = false;
  bool vector_memory = false;
};

struct MemorySystem {
  const Subtarget& gpu;
  GlobalMemory& global;
  Bytes& lds;
  Coherence& coherence;
};

Fault run_memory(const Step& step, Wave& wave, const MemorySystem& memory, Reached& reached);

}  // namespace gcnisel::amdgpu::sim
