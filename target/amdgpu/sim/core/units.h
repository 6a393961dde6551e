// The execution units. Each runs one instruction for one wave, whose pc is already at the next instruction.
#pragma once

#include <span>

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
Fault run_cross_lane(const Step& step, Wave& wave, const Gpu& gpu);

// After a transposing load from LDS has given each lane its own data.
void transpose_loaded_rows(const Step& step, Wave& wave);

// v_mfma, v_smfmac and v_mfma_ld_scale_b32.
Fault run_matrix_unit(const Step& step, Wave& wave, const Gpu& gpu);

Fault run_wmma(const Step& step, Wave& wave, const Gpu& gpu);

// An instruction with the trait kConverts.
void run_conversion(const Step& step, Wave& wave, const Gpu& gpu);

// The bytes of LDS that a load has yet to fill, as far as the wave can know.
struct LdsFill {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t ticket = 0;  // Of the load.
};

// Where a memory instruction went. A flat one can go to both.
struct Reached {
  bool lds = false;
  bool vector_memory = false;
  bool scratch = false;              // Which is a part of that.
  LdsFill fill;                      // Of a load to LDS.
  unsigned most_at_one_address = 1;  // Of an atomic's lanes, which take their turns.
};

struct MemorySystem {
  const Subtarget& gpu;
  GlobalMemory& global;
  Bytes& lds;
  Coherence& coherence;
  std::span<const LdsFill> pending_fills;
};

Fault run_memory(const Step& step, Wave& wave, const MemorySystem& memory, Reached& reached);

}  // namespace gcnisel::amdgpu::sim
