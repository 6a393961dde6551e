#include "target/amdgpu/passes/waits/insert_wait_states.h"

#include <algorithm>

#include "target/amdgpu/passes/waits/nops.h"

namespace gcnisel::amdgpu {

void WaitStateInserter::run(machine::Function& function) {
  if (!is_needed_) return;
  rules_.start(function);
  flow_.run(function, [&](machine::BlockId id, const RecentHazards& at_entry) -> const RecentHazards& {
    recent_ = at_entry;
    walk(function.block(id));
    return recent_;
  });
}

void WaitStateInserter::walk(machine::Block& block) {
  for (size_t i = 0; i < block.instrs.size(); ++i) {
    const machine::Instr& instr = block.instrs[i];
    const unsigned missing = recent_.missing_before(instr, rules_);
    for (unsigned left = missing; left != 0; left -= std::min(left, kMaxNopStates)) {
      insertions_.add(i, make_nop(std::min(left, kMaxNopStates)));
    }
    // The oldest GPUs read only three bits of a count.
    const unsigned own_states = instr.opcode == op::s_nop ? instr.source(0).value % kMaxNopStates + 1 : 1;
    recent_.issue(instr, missing + own_states, rules_);
  }
  insertions_.apply(block.instrs);
}

}  // namespace gcnisel::amdgpu
