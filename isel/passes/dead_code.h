// Removes the instructions and phis whose results nothing needs, cycles of them too.
//
// A walk back marks what needed instructions read. In a loop it meets a value before the phi that takes it round, so
// what seems dead there is only a *doubt*. If a phi turns out to be needed, the doubts alone are visited again.
//
// Needs:    SSA form. A special register that one instruction sets for another lives within a block.
// Cost:     one walk back. In a loop, a few more over what seemed dead.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/target_info.h"

namespace gcnisel::isel {

class DeadCodeRemover {
 public:
  void run(machine::Function& function, const machine::TargetInfo& target);

 private:
  // An instruction that nothing has needed so far.
  struct Doubt {
    machine::BlockId block;
    uint32_t index;
    bool hides_flags;  // Another one sets special registers between it and the next doubt.
    bool is_settled;   // It has turned out to be needed.
  };

  bool is_used(const machine::Operand& result) const;
  bool use(const machine::Operand& source);
  bool visit(const machine::Instr& instr, unsigned& flags_read);
  void visit_instrs(machine::BlockId block);
  bool visit_phis(const machine::Block& block);
  bool revisit(machine::BlockId first, machine::BlockId last);
  void settle_loop(machine::BlockId first, machine::BlockId last);
  void remove_doubts();

  machine::Function* function_ = nullptr;
  const machine::TargetInfo* target_ = nullptr;
  std::vector<uint8_t> is_used_;  // By word.
  std::vector<Doubt> doubts_;     // Of one outermost loop or one block, from its end back.
  std::vector<uint32_t> dead_;
};

}  // namespace gcnisel::isel
