#include "isel/passes/use_counts.h"

#include "isel/passes/liveness.h"

namespace gcnisel::isel {

std::vector<uint32_t> count_uses(const machine::Function& function, const machine::TargetInfo& target,
                                 machine::Bank bank) {
  std::vector<uint32_t> uses(function.num_words());
  const auto count = [&](machine::Word word) { ++uses[word]; };
  for (const machine::Block& block : function.blocks()) {
    for (const machine::Phi& phi : block.phis) {
      const size_t num_inputs = block.predecessors[target.banks[phi.result.bank].edges].size();
      if (num_inputs != 0) for_each_word({&function.input(phi, 0), num_inputs}, bank, count);
    }
    for (const machine::Instr& instr : block.instrs) for_each_word(instr.sources(), bank, count);
  }
  return uses;
}

}  // namespace gcnisel::isel
