// Estimates a launch's time, as if all its waves shared one SIMD. docs/simulator.md gives the figures and their limits.
//
// Each wave has a clock of its own. It advances by the cycles that an instruction takes to issue, during which no other
// wave can, and by stalls, during which the others go on. The matrix unit works beside the rest, one product at a time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "target/amdgpu/sim/core/step.h"

namespace gcnisel::amdgpu::sim {

class CycleModel {
 public:
  struct Clock {
    uint64_t now = 0;
    uint64_t matrix_unit_is_free = 0;
  };

  void issue(const Step& step, Clock& clock) {
    if (step.is_matrix_product()) {
      const unsigned busy = kSlot * step.timing.passes;
      stall_until(clock.matrix_unit_is_free, clock);
      clock.matrix_unit_is_free = clock.now + busy;
      matrix_cycles_ += busy;
    }
    occupy(step.issue_cycles, clock);
    if (step.wait_states > 1) stall_until(clock.now + uint64_t{kSlot} * (step.wait_states - 1), clock);
  }

  void take_branch(Clock& clock) { stall_until(clock.now + kTakenBranch, clock); }

  // The lanes of an atomic that share an address are served one after another.
  void serialize(unsigned lanes, Clock& clock) { occupy(kSlot * (lanes - 1), clock); }

  void stall_until(uint64_t cycle, Clock& clock) {
    stall_cycles_ += std::max(cycle, clock.now) - clock.now;
    clock.now = std::max(cycle, clock.now);
  }

  uint64_t cycles(unsigned occupancy) const {
    return std::max(issue_cycles_ + stall_cycles_ / occupancy, matrix_cycles_);
  }

 private:
  static constexpr unsigned kSlot = 4;  // A wave passes through a 16-lane unit in so many cycles.
  static constexpr unsigned kTakenBranch = 16;

  void occupy(unsigned cycles, Clock& clock) {
    issue_cycles_ += cycles;
    clock.now += cycles;
  }

  uint64_t issue_cycles_ = 0;
  uint64_t stall_cycles_ = 0;
  uint64_t matrix_cycles_ = 0;
};

}  // namespace gcnisel::amdgpu::sim
