// Inserts s_nop wherever two instructions stand closer than hazards.h allows, on any path.
//
// Needs:    physical registers, final block order and the wave's edges. It runs after s_waitcnt is inserted, since each
//           of those is a wait state.
// Promises: only s_nop is added, directly before the instruction that must wait.
// Cost:     one walk for each block, and one more if a hazard reaches it over a back edge.
#pragma once

#include <vector>

#include "isel/machine/function.h"
#include "isel/machine/insertions.h"
#include "target/amdgpu/passes/waits/forward_flow.h"
#include "target/amdgpu/passes/waits/hazards.h"

namespace gcnisel::amdgpu {

class WaitStateInserter {
 public:
  explicit WaitStateInserter(const Subtarget& subtarget) : rules_(subtarget) {}

  void run(machine::Function& function);

 private:
  struct Recent {
    std::vector<Hazard> hazards;

    void clear() { hazards.clear(); }
    bool join(const Recent& other);
    void let_pass(unsigned states);
  };

  void walk(machine::Block& block);

  HazardRules rules_;
  Recent recent_;
  ForwardFlow<Recent> flow_;
  machine::Insertions insertions_;
};

}  // namespace gcnisel::amdgpu
