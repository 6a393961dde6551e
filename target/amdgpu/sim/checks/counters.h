// Checks one wave's s_waitcnt: memory operations are taken to finish as late, and as far out of order, as they may.
#pragma once

#include <array>

#include "target/amdgpu/sim/core/units.h"

namespace gcnisel::amdgpu::sim {

class Counters {
 public:
  explicit Counters(const Gpu& gpu) : gpu_(&gpu) {}

  // Before each instruction.
  Fault check(const Step& step);

  // After a memory instruction, which issued at `cycle`.
  Fault issue(const Step& step, Reached reached, uint64_t cycle);

  // Returns the cycle at which the wait ends.
  uint64_t wait(Waitcnt wait);

  bool has_scalar_loads() const { return !scalar_.is_empty(); }

 private:
  // The operations of one kind, numbered from 1 as they issue.
  class Queue {
   public:
    uint32_t push(uint64_t finish_cycle);
    uint64_t drain_to(unsigned outstanding);
    bool is_pending(uint32_t ticket) const { return ticket > finished_; }
    bool is_empty() const { return issued_ == finished_; }

   private:
    uint32_t issued_ = 0;
    uint32_t finished_ = 0;
    std::array<uint64_t, 64> finish_cycles_{};  // Of the latest, by ticket.
  };

  // The latest operation of each kind that will write a register, or for `store` still has to read it.
  struct Tickets {
    uint32_t vector = 0;
    uint32_t lds = 0;
    uint32_t scalar = 0;
    uint32_t store = 0;
    uint16_t opcode = 0;
  };

  bool is_loading(const Tickets& tickets) const {
    return vector_.is_pending(tickets.vector) || lds_.is_pending(tickets.lds) || scalar_.is_pending(tickets.scalar);
  }
  std::string too_early(const Touch& touch, const char* verb) const;
  Fault check_vccz(const Step& step);

  const Gpu* gpu_;
  Queue vector_;
  Queue lds_;
  Queue scalar_;
  Queue stores_;
  std::array<Tickets, kNumRegisters> registers_{};
  uint32_t last_lds_write_ = 0;
  const char* vccz_spoiler_ = nullptr;
};

}  // namespace gcnisel::amdgpu::sim
