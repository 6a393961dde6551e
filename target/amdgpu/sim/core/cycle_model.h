// Estimates a launch's time, as if all its waves shared one SIMD. docs/simulator.md gives the figures and their limits.
//
// Each wave has a clock of its own. It advances by the cycles that an instruction takes to issue, during which no other
// wave can, and by stalls, during which the others go on. One unit works beside the rest, on one instruction at a
// time: the matrix unit, or on RDNA that for transcendentals. RDNA also stalls until an instruction's sources are
// ready.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "target/amdgpu/sim/core/step.h"

namespace gcnisel::amdgpu::sim {

class CycleModel {
 public:
  struct Clock {
    uint64_t now = 0;
    uint64_t side_unit_is_free = 0;
    std::array<uint64_t, kNumRegisters> is_ready{};
  };

  explicit CycleModel(const Gpu& gpu) : shows_pipeline_(gpu.has_open_pipeline) {}

  void issue(const Step& step, Clock& clock) {
    if (shows_pipeline_) {
      for (const Touch& read : step.reads) stall_until(clock.is_ready[read.reg], clock);
    }
    if (step.cost.side_unit != 0) {
      stall_until(clock.side_unit_is_free, clock);
      clock.side_unit_is_free = clock.now + step.cost.side_unit;
      side_unit_cycles_ += step.cost.side_unit;
    }
    occupy(step.cost.issue, clock);
    if (shows_pipeline_) {
      for (const Touch& write : step.writes) clock.is_ready[write.reg] = clock.now + step.cost.latency;
    }
    if (step.wait_states > 1) stall_until(clock.now + uint64_t{step.cost.issue} * (step.wait_states - 1), clock);
  }

  void take_branch(Clock& clock) { stall_until(clock.now + kTakenBranch, clock); }

  // The lanes of an atomic that share an address are served one after another.
  void serialize(unsigned lanes, Clock& clock) { occupy(kSlot * (lanes - 1), clock); }

  void stall_until(uint64_t cycle, Clock& clock) {
    stall_cycles_ += std::max(cycle, clock.now) - clock.now;
    clock.now = std::max(cycle, clock.now);
  }

  uint64_t cycles(unsigned occupancy) const {
    return std::max(issue_cycles_ + stall_cycles_ / occupancy, side_unit_cycles_);
  }

 private:
  static constexpr unsigned kSlot = 4;  // A wave passes through a 16-lane unit in so many cycles.
  static constexpr unsigned kTakenBranch = 16;

  void occupy(unsigned cycles, Clock& clock) {
    issue_cycles_ += cycles;
    clock.now += cycles;
  }

  const bool shows_pipeline_;
  uint64_t issue_cycles_ = 0;
  uint64_t stall_cycles_ = 0;
  uint64_t side_unit_cycles_ = 0;
};

}  // namespace gcnisel::amdgpu::sim
