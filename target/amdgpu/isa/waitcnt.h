// Waits on a GPU's counters of unfinished memory operations, and the instructions that spell them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

// How many operations each counter may still have outstanding, in the order of Gpu::counters.
struct Waitcnt {
  static constexpr uint8_t kNoWait = 0xff;

  std::array<uint8_t, Counters::kMost> counts = {kNoWait, kNoWait, kNoWait, kNoWait, kNoWait};

  // Of an instruction with the trait kWaitsOnCounters.
  static Waitcnt of(const machine::Instr& wait, const Gpu& gpu);

  bool is_empty() const { return *this == Waitcnt{}; }
  uint8_t count_for(Traffic traffic, const Gpu& gpu) const { return counts[gpu.counters.index_of(traffic)]; }

  void tighten(unsigned counter, uint8_t count) { counts[counter] = std::min(counts[counter], count); }
  void tighten(const Waitcnt& other) {
    for (unsigned counter = 0; counter < counts.size(); ++counter) tighten(counter, other.counts[counter]);
  }
  void finish_all(Traffic traffic, const Gpu& gpu) { counts[gpu.counters.index_of(traffic)] = 0; }

  // The operand of one of the GPU's wait instructions.
  uint32_t pack(const Gpu& gpu, Opcode wait = op::s_waitcnt) const;

  friend constexpr bool operator==(const Waitcnt&, const Waitcnt&) = default;
};

// Calls `visit` with each instruction that the wait needs, since several counters may share one. A wait for nothing
// is one instruction too.
template <typename Visit>
void for_each_wait_instr(const Waitcnt& wait, const Gpu& gpu, Visit visit) {
  unsigned previous = 0;
  for (unsigned counter = 0; counter < gpu.counters.size; ++counter) {
    const Opcode opcode = gpu.counters.list[counter].wait;
    const bool is_needed = wait.counts[counter] != Waitcnt::kNoWait || (counter == 0 && wait.is_empty());
    if (!is_needed || opcode == previous) continue;
    previous = opcode;
    visit(machine::make_instr(opcode, {}, {machine::Operand::immediate(wait.pack(gpu, opcode))}));
  }
}

// The instruction that waits for all traffic of one kind.
machine::Instr make_wait(Traffic traffic, const Gpu& gpu);

}  // namespace gcnisel::amdgpu
