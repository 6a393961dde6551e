// Inserts s_waitcnt so that no register is touched while a memory operation on it is in flight.
//
// Each block is walked with a Scoreboard. An instruction first adds what it needs to one wait, which is placed before
// it; then its own operation goes on the board. The waits that the block had are taken out, and count as needs of the
// instruction after them. What is in flight at a block's end flows to its successors.
//
// Needs:    physical registers, final block order and the wave's edges.
// Promises: each wait is as late and as weak as the counters allow, but that scalar loads finish before a loop starts,
//           and that waits with only a little arithmetic between them become one.
//           A wait that was there stays, unless it has kSoftWait and nothing is in flight. A function that is no kernel
//           starts and returns with nothing in flight. vccz is right wherever a branch reads it.
// Cost:     one walk for each block; a loop is walked again until its entry state settles.
// Hardware: scalar loads, and flat accesses that may reach LDS, finish in any order; all else in order on its counter.
//           A vector store may overtake a scalar load, so it waits for those that may read what it writes.
#pragma once

#include <vector>

#include "isel/machine/function.h"
#include "isel/machine/insertions.h"
#include "target/amdgpu/passes/waits/forward_flow.h"
#include "target/amdgpu/passes/waits/scoreboard.h"

namespace gcnisel::amdgpu {

class WaitInserter {
 public:
  explicit WaitInserter(const Subtarget& subtarget) : subtarget_(subtarget), board_(subtarget.counters) {}

  void run(machine::Function& function, bool is_kernel);

 private:
  // A wait that has its place in the block, and that the next one may still join.
  struct OpenWait {
    Waitcnt counts;
    size_t place = 0;
    uint64_t cycles_since = 0;
  };

  void walk(const machine::Function& function, machine::BlockId id);
  void pass_vector_arithmetic(const machine::Instr& instr, size_t place, machine::Insertions& insertions);
  void add_written_wait(const machine::Instr& instr);
  void protect_registers(const machine::Instr& instr);
  void protect_memory(const machine::Instr& instr);
  void finish_scalar_loads_before_loop(const machine::Function& function, machine::BlockId id);
  void refresh_vccz(size_t place, machine::Insertions& insertions);
  void place_needed_wait(size_t place, machine::Insertions& insertions);
  void close_wait(machine::Insertions& insertions);
  void issue(const machine::Instr& instr);
  void track_vccz(const machine::Instr& instr);

  unsigned counter_for(Traffic traffic) const { return subtarget_.counters.index_of(traffic); }
  bool has_scalar_loads() const {
    return (board_.orderings(counter_for(Traffic::ScalarLoad)) & kScalarInAnyOrder) != 0;
  }

  const Subtarget& subtarget_;
  Scoreboard board_;
  Waitcnt needed_;  // Before the next instruction.
  OpenWait open_;
  InFlight at_exit_;
  ForwardFlow<InFlight> flow_;
  bool has_written_waits_ = false;
  // By block, from its last walk. Their places don't count the old waits.
  std::vector<machine::Insertions> insertions_;
};

}  // namespace gcnisel::amdgpu
