// Checks the sequences in which RDNA's ALUs may get a stale value, along the path that one wave really takes. It shares
// only the GPU table with insert_alu_waits.h, which lists them.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "target/amdgpu/sim/core/step.h"

namespace gcnisel::amdgpu::sim {

class ForwardingCheck {
 public:
  explicit ForwardingCheck(const Subtarget& gpu) : gpu_(&gpu) {}

  // Before each instruction.
  Fault check_and_record(const Step& step);

 private:
  using Sgprs = std::bitset<kRegistersPerBank>;

  // A moment, as the numbers of instructions of each kind so far.
  struct Time {
    uint32_t valus = 0;
    uint32_t transcendentals = 0;
    uint32_t exec_writes = 0;  // By the scalar unit.
  };

  struct Write {
    Time time;  // Just after it.
    bool is_transcendental = false;
    uint8_t halves = 0;
  };

  const Write* unsettled_write(const Step& step, const Touch& read) const;
  Fault check_transcendentals(const Step& step) const;
  Fault check_writes_around_exec(const Step& step) const;
  Fault check_neighbour(const Step& step) const;
  Fault check_scalars(const Step& step) const;
  void wait(uint64_t counters);
  void record_scalars(const Step& step);
  void record_vectors(const Step& step);
  bool has_wave64_faults() const { return gpu_->has_wave64_forwarding_hazards && gpu_->wave_size() == 64; }

  const Subtarget* gpu_;
  Time now_;
  uint32_t settled_valus_ = 0;                     // So many have been waited for.
  std::array<Write, kRegistersPerBank> writes_{};  // By VGPR: the vector unit's last.
  machine::Operand product_;                       // The result of the last vector instruction, if that was one.
  bool has_compared_to_exec_ = false;              // In the last vector instruction.
  Sgprs exposed_;                                  // A write of one of these may be missed.
  Sgprs stale_from_salu_;
  Sgprs stale_from_valu_;
};

}  // namespace gcnisel::amdgpu::sim
