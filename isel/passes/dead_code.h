// Removes the instructions and phis whose results nothing needs, cycles of them too.
//
// Needs:    SSA form. A special register that one instruction sets for another lives within a block.
// Cost:     one walk back, and a few more for each outermost loop.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/target_info.h"

namespace gcnisel::isel {

class DeadCodeRemover {
 public:
  void run(machine::Function& function, const machine::TargetInfo& target);

 private:
  bool is_used(const machine::Operand& result) const;
  bool use(const machine::Operand& source);
  void settle_loop(machine::BlockId header);
  void visit_instrs(machine::Block& block, bool removes);
  bool visit_phis(const machine::Block& block);

  machine::Function* function_ = nullptr;
  const machine::TargetInfo* target_ = nullptr;
  std::vector<uint8_t> is_used_;  // By word.
  std::vector<uint32_t> dead_;    // Indices in the block at hand, falling.
};

}  // namespace gcnisel::isel
