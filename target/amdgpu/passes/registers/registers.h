// Runs the scheduler and the allocator within a function's budget of registers.
//
// The banks are allocated one after another, because each one's spills take registers from the next. Scalars spill to
// the lanes of vector registers, or to memory once those take half of the file, and accumulators go through two vector
// registers or share a file with them. The vector bank gets what is left, and spills to unused accumulators or to
// scratch memory. A kernel's vector file ends up as:
//
//   v0 ... | the allocator's | lanes for spilled scalars | two spares | accumulators in use | accumulators as slots |
//
// In a function that calls, those lanes lie in the first registers that a callee preserves instead.
//
// Needs:    SSA form. Scheduling comes before control flow is linearized, and allocation after.
// Promises: allocation leaves only physical registers, with generic copies, spills and reloads for lower-moves.
// Cost:     a liveness analysis and a few walks, once for scheduling and once for each bank.
#pragma once

#include "absl/status/status.h"
#include "ir/signature.h"
#include "isel/allocate/allocator.h"
#include "isel/passes/liveness.h"
#include "isel/passes/pressure_order.h"
#include "isel/passes/scheduler.h"
#include "target/amdgpu/abi/frame.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/passes/registers/register_use.h"
#include "target/amdgpu/passes/registers/timings.h"

namespace gcnisel::amdgpu {

class RegisterPlanner {
 public:
  explicit RegisterPlanner(const Subtarget& subtarget) : subtarget_(subtarget), timings_(timings_for(subtarget)) {}

  // Reorders the blocks that cost occupancy, and then hoists loads and interleaves arithmetic as far as the occupancy
  // reached allows.
  void schedule(machine::Function& function, const ir::Signature& signature);

  // A bank spills only beyond what the budget allows.
  absl::Status allocate(machine::Function& function, const ir::Signature& signature, const Frame& frame,
                        RegisterUse& use);

 private:
  struct Plan;

  absl::Status allocate_scalars(Plan& plan);
  unsigned most_lane_vgprs(const Plan& plan) const;
  void reserve_lanes(Plan& plan, const Frame& frame) const;
  absl::Status allocate_accumulators(Plan& plan);
  absl::Status allocate_vectors(Plan& plan);
  isel::RegisterFile vector_file(const Plan& plan, unsigned limit) const;
  void place_spare_registers(Plan& plan) const;
  absl::Status allocate_bank(Plan& plan, const isel::RegisterFile& file);

  const Subtarget& subtarget_;
  const std::vector<isel::Timing> timings_;
  isel::Liveness liveness_;
  isel::PressureOrder order_;
  isel::Scheduler scheduler_;
  isel::Interleaver interleaver_;
  isel::Allocator allocator_;
};

}  // namespace gcnisel::amdgpu
