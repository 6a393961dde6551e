// Inserts s_waitcnt so that no register is touched while a memory operation on it is in flight.
//
// Needs:    physical registers, final block order and the wave's edges.
// Promises: each wait is as late and as weak as the counters allow, but that scalar loads finish before a loop starts,
//           and that waits with only a little arithmetic between them become one.
//           A wait that was there stays, unless it has kSoftWait and nothing is in flight. A function that is no kernel
//           starts and returns with nothing in flight. vccz is right wherever a branch reads it.
// Cost:     one walk for each block; a loop is walked again until its entry state settles.
// Hardware: scalar loads, and flat accesses that may reach LDS, finish in any order; all else in order on its counter.
#pragma once

#include <vector>

#include "isel/machine/function.h"
#include "target/amdgpu/passes/insertions.h"
#include "target/amdgpu/passes/waits/forward_flow.h"
#include "target/amdgpu/passes/waits/scoreboard.h"

namespace gcnisel::amdgpu {

class WaitInserter {
 public:
  explicit WaitInserter(const Subtarget& subtarget) : subtarget_(subtarget) {}

  void run(machine::Function& function, bool is_kernel);

 private:
  void walk(const machine::Function& function, machine::BlockId id, Waitcnt wait);
  void add_written_wait(const machine::Instr& instr, Waitcnt& wait) const;
  void drain(Counter counter, Waitcnt& wait) const;
  void protect_registers(const machine::Instr& instr, Waitcnt& wait) const;
  void issue(const machine::Instr& instr);
  void track_vccz(const machine::Instr& instr);
  bool has_scalar_loads() const { return (board_.traffic(kLgkmCounter) & kScalarTraffic) != 0; }

  const Subtarget& subtarget_;
  Scoreboard board_;
  InFlight at_exit_;
  ForwardFlow<InFlight> flow_;
  std::vector<Insertions> insertions_;  // By block, from its last walk. Their places don't count the old waits.
};

}  // namespace gcnisel::amdgpu
