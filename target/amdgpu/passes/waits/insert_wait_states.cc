#include "target/amdgpu/passes/waits/insert_wait_states.h"

#include <algorithm>

#include "target/amdgpu/passes/waits/nops.h"

namespace gcnisel::amdgpu {

bool WaitStateInserter::Recent::join(const Recent& other) {
  bool grew = false;
  for (const Hazard& theirs : other.hazards) {
    const auto own = std::ranges::find_if(hazards, [&](const Hazard& hazard) {
      return hazard.kind == theirs.kind && hazard.opcode == theirs.opcode && hazard.operand == theirs.operand &&
             hazard.timing == theirs.timing && hazard.lifetime == theirs.lifetime;
    });
    if (own != hazards.end() && own->age <= theirs.age) continue;
    (own == hazards.end() ? hazards.emplace_back() : *own) = theirs;
    grew = true;
  }
  return grew;
}

void WaitStateInserter::Recent::let_pass(unsigned states) {
  auto kept = hazards.begin();
  for (Hazard hazard : hazards) {
    hazard.age += states;
    if (hazard.age < hazard.lifetime) *kept++ = hazard;
  }
  hazards.erase(kept, hazards.end());
}

void WaitStateInserter::run(machine::Function& function) {
  rules_.start(function);
  flow_.run(function, [&](machine::BlockId id, const Recent& at_entry) -> const Recent& {
    recent_ = at_entry;
    walk(function.block(id));
    return recent_;
  });
}

void WaitStateInserter::walk(machine::Block& block) {
  for (size_t i = 0; i < block.instrs.size(); ++i) {
    const machine::Instr& instr = block.instrs[i];
    unsigned missing = 0;
    for (const Hazard& hazard : recent_.hazards) {
      missing = std::max(missing + hazard.age, rules_.distance(hazard, instr)) - hazard.age;
    }
    for (unsigned left = missing; left != 0; left -= std::min(left, kMaxNopStates)) {
      insertions_.add(i, make_nop(std::min(left, kMaxNopStates)));
    }
    // The oldest GPUs read only three bits of a count.
    const unsigned own_states = instr.opcode == op::s_nop ? instr.source(0).value % kMaxNopStates + 1 : 1;
    recent_.let_pass(missing + own_states);
    rules_.add_hazards_of(instr, recent_.hazards);
  }
  insertions_.apply(block.instrs);
}

}  // namespace gcnisel::amdgpu
