#include "isel/passes/fold_copies.h"

#include <algorithm>
#include <numeric>

namespace gcnisel::isel {

using namespace machine;

// A name leads to a word that was lone when it was copied, and from there at most into a tuple.
Word CopyFolder::resolve(Word word) const { return names_[names_[word]]; }

bool CopyFolder::fold(const Instr& instr) {
  if (instr.opcode != kCopy) return false;
  const Operand& result = instr.result();
  const Operand& source = instr.source(0);
  if (!result.is_virtual() || !source.is_virtual() || result.bank != source.bank || result.words != 1) return false;
  const Word original = resolve(source.value);
  if (!in_tuple_[result.value]) {
    names_[result.value] = original;
  } else if (!in_tuple_[original]) {
    names_[original] = result.value;
  } else {
    return false;
  }
  return true;
}

void CopyFolder::run(Function& function, const TargetInfo& target) {
  in_tuple_.assign(function.num_words(), false);
  names_.resize(function.num_words());
  std::iota(names_.begin(), names_.end(), 0);
  const auto note = [&](const Operand& operand) {
    if (operand.words > 1 && operand.is_virtual()) std::fill_n(in_tuple_.begin() + operand.value, operand.words, true);
  };
  for (const Block& block : function.blocks()) {
    for (const Phi& phi : block.phis) note(phi.result);
    for (const Instr& instr : block.instrs) {
      for (unsigned i = 0; i < instr.num_operands; ++i) note(instr.operands[i]);
    }
  }

  size_t folded = 0;
  for (Block& block : function.blocks())
    folded += std::erase_if(block.instrs, [&](const Instr& instr) { return fold(instr); });
  if (folded == 0) return;

  const auto rename = [&](Operand& operand) {
    if (operand.is_virtual()) operand.value = resolve(operand.value);
  };
  for (Block& block : function.blocks()) {
    for (Phi& phi : block.phis) {
      rename(phi.result);
      const size_t inputs = block.predecessors[target.banks[phi.result.bank].edges].size();
      for (size_t i = 0; i < inputs; ++i) rename(function.input(phi, i));
    }
    for (Instr& instr : block.instrs) {
      for (unsigned i = 0; i < instr.num_operands; ++i) rename(instr.operands[i]);
    }
  }
}

}  // namespace gcnisel::isel
