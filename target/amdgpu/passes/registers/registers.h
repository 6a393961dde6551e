// Runs the scheduler and the allocator within the registers that the GPU and the function's attributes allow.
//
// Needs:    SSA form. Scheduling comes before control flow is linearized, and allocation after.
// Promises: allocation leaves only physical registers, with generic copies, spills and reloads for lower-moves.
// Cost:     a liveness analysis and a few walks, once for scheduling and once for each bank.
#pragma once

#include <array>
#include <vector>

#include "absl/status/status.h"
#include "ir/signature.h"
#include "isel/allocate/allocator.h"
#include "isel/passes/liveness.h"
#include "isel/passes/pressure_order.h"
#include "isel/passes/scheduler.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

// The registers that allocation has used, and those that it has set aside for lower_moves.
struct RegisterUse {
  std::array<isel::Allocation, 3> banks;
  unsigned first_lane_vgpr = 0;  // From here on, their lanes hold spilled scalars.
  unsigned num_lane_vgprs = 0;
  unsigned spare_vgpr = 0;         // This and the next, for moves between accumulators.
  unsigned accumulator_slots = 0;  // So many vector spill slots are the accumulators after those in use.
  unsigned spare_sgpr = 0;         // For swaps, and the address of far spill slots.
};

class RegisterPlanner {
 public:
  explicit RegisterPlanner(const Subtarget& subtarget) : subtarget_(subtarget) {}

  // Reorders the blocks that cost occupancy, and then hoists loads as far as the occupancy reached allows.
  void schedule(machine::Function& function, const ir::Signature& signature);

  // Scalars spill to lanes of vector registers, and vectors to scratch memory. Either spills only beyond what the
  // function's largest work-group, or its attributes, allow.
  absl::Status allocate(machine::Function& function, const ir::Signature& signature, RegisterUse& use);

 private:
  unsigned least_waves(const ir::Signature& signature) const;
  unsigned vgpr_limit(const ir::Signature& signature) const;
  unsigned same_occupancy_as(unsigned vgprs) const;
  isel::RegisterFile scalar_file(const ir::Signature& signature) const;
  absl::Status allocate_bank(machine::Function& function, const isel::RegisterFile& file, RegisterUse& use);

  const Subtarget& subtarget_;
  isel::Liveness liveness_;
  isel::PressureOrder order_;
  isel::Scheduler scheduler_;
  isel::Allocator allocator_;
};

}  // namespace gcnisel::amdgpu
