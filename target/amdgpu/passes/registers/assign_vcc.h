// Puts short-lived lane masks into vcc, which the 32-bit encodings need, and folds the literals that this makes room
// for.
//
// Needs:    SSA form, in its final order.
// Promises: vcc holds nothing between blocks. The allocator never sees it.
// Cost:     two walks, and one over the instructions where vcc holds a mask.
#pragma once

#include <cstdint>
#include <utility>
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
    machine::BlockId block = 0;
    bool is_spread = false;  // It is not only used whole, by the arithmetic of one block.
    bool gains = false;      // Some user has a shorter encoding with vcc.
    bool in_vcc = false;
  };

  void survey(const machine::Function& function);
  void choose(const machine::Block& block, machine::BlockId id);
  void discard_if_unused(machine::Operand& carry) const;
  bool rewrite(machine::Instr& instr);
  bool is_short_with_vcc(const machine::Instr& instr, unsigned operand) const;

  const Subtarget& subtarget_;
  const LaneMask& mask_;
  ConstantFolder constants_;
  std::vector<WordState> words_;
  // Of the block at hand: from where to where a mask may be in vcc, and the instructions with a second result.
  std::vector<std::pair<uint32_t, uint32_t>> spans_;
  std::vector<uint32_t> carries_;
};

}  // namespace gcnisel::amdgpu
