// Puts short-lived lane masks into vcc, which the 32-bit encodings need, and folds the literals that this makes room
// for.
//
// Needs:    SSA form, in its final order.
// Promises: vcc holds nothing between blocks. The allocator never sees it.
// Cost:     three walks.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/function.h"
#include "target/amdgpu/passes/constants/fold_constants.h"

namespace gcnisel::amdgpu {

class VccAssigner {
 public:
  explicit VccAssigner(const Subtarget& subtarget)
      : subtarget_(subtarget), mask_(subtarget.mask), constants_(subtarget) {}

  void run(machine::Function& function);

 private:
  struct WordState {
    uint32_t uses = 0;
    uint32_t last_use = 0;  // An index in `block`.
    machine::BlockId block = machine::kNoBlock;
    bool is_local = true;  // It is only used whole, by the arithmetic of one block.
    bool gains = false;    // Some user has a shorter encoding with vcc.
    bool in_vcc = false;
  };

  void survey(const machine::Function& function);
  void choose(const machine::Block& block, machine::BlockId id);
  void discard_if_unused(machine::Operand& carry) const;
  bool rewrite(machine::Block& block);
  bool is_short_with_vcc(const machine::Instr& instr, unsigned operand) const;

  const Subtarget& subtarget_;
  const LaneMask& mask_;
  ConstantFolder constants_;
  std::vector<WordState> words_;
};

}  // namespace gcnisel::amdgpu
