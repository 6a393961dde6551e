// What allocation tells the lowering of moves and frames.
#pragma once

#include <array>
#include <vector>

#include "isel/allocate/allocator.h"

namespace gcnisel::amdgpu {

struct RegisterUse {
  std::array<isel::Allocation, 3> banks;
  std::vector<unsigned> lane_vgprs;  // Their lanes hold the spilled scalars. A last one may number the waiting lanes.
  // So many scalar spill slots are lanes. Any others lie in memory, and go there through the next of those registers.
  unsigned scalar_slots_in_lanes = 0;
  unsigned scalar_slots_in_memory = 0;
  unsigned spare_vgpr = 0;         // This and the next, for moves between accumulators. All that are used lie below.
  unsigned accumulator_slots = 0;  // So many vector spill slots are the accumulators after those in use.
  unsigned spare_sgpr = 0;         // For swaps, and the address of far spill slots.
};

}  // namespace gcnisel::amdgpu
