// Moves nearby arithmetic between two instructions that would otherwise need an s_nop.
//
// Needs:    physical registers. It runs before waits and wait states are inserted, so those don't rely on it.
// Promises: only runs of plain arithmetic within a block are reordered.
// Cost:     two walks, and only on GPUs where a comparison delays the next vector instruction.
#pragma once

#include <span>

#include "isel/machine/function.h"
#include "target/amdgpu/passes/waits/recent_hazards.h"

namespace gcnisel::amdgpu {

class WaitStateFiller {
 public:
  explicit WaitStateFiller(const Subtarget& subtarget)
      : rules_(subtarget), pays_(subtarget.wait_states.valu_sgpr_to_valu != 0) {}

  void run(machine::Function& function);

 private:
  bool must_wait(const machine::Instr& instr) { return recent_.missing_before(instr, rules_) != 0; }
  void bring_filler_to_front(std::span<machine::Instr> rest);

  HazardRules rules_;
  bool pays_;
  RecentHazards recent_;
};

}  // namespace gcnisel::amdgpu
