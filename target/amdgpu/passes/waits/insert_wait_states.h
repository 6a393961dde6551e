// Inserts s_nop wherever two instructions stand closer than hazards.h allows, on any path.
//
// Needs:    physical registers, final block order and the wave's edges. It runs after s_waitcnt is inserted, since each
//           of those is a wait state.
// Promises: only s_nop is added, directly before the instruction that must wait.
// Cost:     one walk to survey the function, one for each block, and one more if a hazard reaches it over a back edge.
#pragma once

#include "isel/machine/function.h"
#include "isel/machine/insertions.h"
#include "target/amdgpu/passes/waits/forward_flow.h"
#include "target/amdgpu/passes/waits/recent_hazards.h"

namespace gcnisel::amdgpu {

class WaitStateInserter {
 public:
  explicit WaitStateInserter(const Subtarget& subtarget)
      : rules_(subtarget), is_needed_(subtarget.wait_states != WaitStates::none()) {}

  void run(machine::Function& function);

 private:
  void walk(machine::Block& block);

  HazardRules rules_;
  bool is_needed_;
  RecentHazards recent_;
  ForwardFlow<RecentHazards> flow_;
  machine::Insertions insertions_;
};

}  // namespace gcnisel::amdgpu
