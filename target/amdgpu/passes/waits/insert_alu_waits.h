// Works around the faults in RDNA's forwarding of results. Its ALUs wait for their sources by themselves, so it needs
// no wait states, but in these sequences an instruction may get a stale value:
//
//   RDNA 3                 a transcendental result is read within a few vector instructions
//   RDNA 3 and 3.5, wave64 one instruction reads results from both sides of a scalar write of exec
//   RDNA 3 and 3.5, wave64 an SGPR that a vector instruction read as a lane mask is written, and then read
//   RDNA 4                 an SGPR of a pair that any vector instruction has ever read is written, and then read
//   from RDNA 3            a matrix product's result is a factor of the next one, or a permute follows v_cmpx
//
// The first four take an s_waitcnt_depctr, and the last any vector instruction in between.
//
// Needs:    physical registers, final block order and the wave's edges.
// Promises: only s_waitcnt_depctr, v_nop and moves of a register to itself are added.
// Cost:     nothing on other GPUs; else one walk for each block, and more while a loop's state grows.
#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "isel/machine/function.h"
#include "isel/machine/insertions.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/passes/waits/forward_flow.h"

namespace gcnisel::amdgpu {

// The counters in the operand of s_waitcnt_depctr. One whose bits are all 0 is waited for.
enum AluCounter : uint32_t { kSaluSgprs = 0x1, kValuVcc = 0x2, kValuSgprs = 0xe00, kValuVgprs = 0xf000 };

constexpr machine::Instr make_alu_wait(uint32_t counters) {
  return machine::make_instr(op::s_waitcnt_depctr, {}, {machine::Operand::immediate(0xffff & ~counters)});
}

class AluWaitInserter {
 public:
  explicit AluWaitInserter(const Subtarget& subtarget) : subtarget_(subtarget) {}

  void run(machine::Function& function, bool is_kernel);

 private:
  using Sgprs = std::bitset<128>;

  // A vector result that may still be on its way to its register.
  struct Result {
    machine::Operand operand;
    bool is_transcendental = false;
    bool is_product = false;
    bool is_awaited = false;
    uint8_t later_exec_writes = 0;
    uint8_t later_valus = 0;
    uint8_t later_transcendentals = 0;

    // Where paths meet, the younger of two such results stands for both. That bounds a state's size.
    bool differs_only_in_age(const Result& other) const;
  };

  struct State {
    std::vector<Result> results;
    Sgprs exposed;  // A write of one of these may be missed.
    Sgprs written_by_salu;
    Sgprs written_by_valu;

    void clear();
    bool join(const State& other);
  };

  void walk(machine::Block& block, machine::Insertions& insertions);
  void issue(const machine::Instr& instr, size_t place, machine::Insertions& insertions);
  bool needs_vector_results(const machine::Instr& instr) const;
  bool needs_separator(const machine::Instr& instr) const;
  uint32_t waits_for_scalars(const machine::Instr& instr) const;
  void finish(uint32_t counters);
  void track_scalars(const machine::Instr& instr);
  void track_results(const machine::Instr& instr);
  bool has_wave64_hazards() const { return subtarget_.has_wave64_forwarding_hazards && subtarget_.wave_size() == 64; }

  const Subtarget& subtarget_;
  State state_;
  ForwardFlow<State> flow_;
  std::vector<machine::Insertions> insertions_;  // By block.
};

}  // namespace gcnisel::amdgpu
