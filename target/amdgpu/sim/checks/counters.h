// Checks one wave's s_waitcnt: memory operations are taken to finish as late, and as far out of order, as they may.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "target/amdgpu/isa/waitcnt.h"
#include "target/amdgpu/sim/core/units.h"

namespace gcnisel::amdgpu::sim {

class CounterCheck {
 public:
  explicit CounterCheck(const Subtarget& gpu) : gpu_(&gpu) {}

  // Before each instruction.
  Fault check(const Step& step);

  // After a memory instruction, which issued at `cycle`.
  Fault issue(const Step& step, Reached reached, uint64_t cycle);

  // Returns the cycle at which the wait ends.
  uint64_t wait(const Waitcnt& wait);

  std::span<const LdsFill> pending_fills() const { return fills_; }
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

  Queue& queue_of(Traffic traffic) { return ordered_[gpu_->counters.index_of(traffic)]; }
  Queue& loads() { return queue_of(Traffic::VectorLoad); }
  Queue& lds() { return queue_of(Traffic::Lds); }
  Queue& store_data() { return queue_of(Traffic::StoreData); }

  bool is_loading(const Tickets& tickets) {
    return loads().is_pending(tickets.vector) || lds().is_pending(tickets.lds) || scalar_.is_pending(tickets.scalar);
  }
  std::string too_early(const Touch& touch, const char* verb) const;
  Fault check_release(const Step& step);
  Fault check_vccz(const Step& step);

  const Subtarget* gpu_;
  std::array<Queue, Counters::kMost> ordered_;  // By counter.
  Queue scalar_;                                // These finish in any order.
  std::array<Tickets, kNumRegisters> registers_{};
  std::vector<LdsFill> fills_;
  uint32_t last_lds_write_ = 0;
  uint32_t last_scratch_write_ = 0;
  bool has_released_vgprs_ = false;
  const char* vccz_spoiler_ = nullptr;
};

}  // namespace gcnisel::amdgpu::sim
