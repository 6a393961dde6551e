#include "isel/passes/fold_copies.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace gcnisel::isel {

using namespace machine;

namespace {

// No tuple starts on a coarser boundary than this.
constexpr unsigned kWidestAlignment = 4;

bool renames_word(const Instr& instr) {
  if (instr.opcode != kCopy) return false;
  const Operand& result = instr.result();
  return result.is_virtual() && instr.source(0).is_virtual(result.bank) && result.words == 1;
}

bool names_tuple(const Instr& instr) {
  unsigned sizes = 0;
  for (const Operand& operand : instr.operands) sizes |= operand.words;
  return sizes > 1;
}

}  // namespace

void CopyFolder::note(const Operand& operand) {
  if (operand.words <= 1 || !operand.is_virtual() || operand.words <= tuples_[operand.value].size) return;
  for (uint8_t i = 0; i < operand.words; ++i) tuples_[operand.value + i] = {operand.words, i};
}

// A name leads to a word that was lone when it was copied, from there into a tuple, and at most into one more.
Word CopyFolder::resolve(Word word) const { return names_[names_[names_[word]]]; }

// If `rest` starts with the copies of all words of a tuple into one stretch of another.
void CopyFolder::merge_tuples(std::span<const Instr> rest) {
  const Word from = rest[0].source(0).value, to = rest[0].result().value;
  const unsigned size = tuples_[from].size;
  if (size == 1 || tuples_[from].offset != 0 || tuples_[from].has_merged || rest.size() < size) return;
  if (tuples_[to].offset % std::min(std::bit_ceil(size), kWidestAlignment) != 0 ||
      tuples_[to].offset + size > tuples_[to].size || names_[to] != to)
    return;
  for (unsigned i = 1; i < size; ++i) {
    if (!renames_word(rest[i]) || rest[i].source(0).value != from + i || rest[i].result().value != to + i) return;
  }
  std::iota(&names_[from], &names_[from] + size, to);
  tuples_[from].has_merged = tuples_[to - tuples_[to].offset].has_merged = true;
}

bool CopyFolder::fold(const Instr& instr) {
  const Word result = instr.result().value, original = resolve(instr.source(0).value);
  if (tuples_[result].size == 1) {
    names_[result] = original;
  } else if (tuples_[original].size == 1) {
    names_[original] = result;
  } else {
    return original == resolve(result);
  }
  return true;
}

void CopyFolder::run(Function& function, const TargetInfo& target) {
  tuples_.assign(function.num_words(), {});
  names_.resize(function.num_words());
  std::iota(names_.begin(), names_.end(), 0);
  copies_.clear();
  for (const BlockId id : function.forward()) {
    const Block& block = function.block(id);
    for (const Phi& phi : block.phis) note(phi.result);
    for (uint32_t index = 0; const Instr& instr : block.instrs) {
      if (renames_word(instr)) {
        copies_.push_back({id, index});
      } else if (names_tuple(instr)) {
        for (unsigned i = 0; i < instr.num_operands; ++i) note(instr.operands[i]);
      }
      ++index;
    }
  }
  if (copies_.empty()) return;
  for (const Copy& copy : copies_) merge_tuples(std::span(function.block(copy.block).instrs).subspan(copy.index));
  std::erase_if(copies_, [&](const Copy& copy) { return !fold(function.block(copy.block).instrs[copy.index]); });
  if (!copies_.empty()) rename_and_erase(function, target);
}

void CopyFolder::rename_and_erase(Function& function, const TargetInfo& target) {
  const auto rename = [&](Operand& operand) {
    if (operand.is_virtual()) operand.value = resolve(operand.value);
  };
  auto folded = copies_.begin();
  for (const BlockId id : function.forward()) {
    Block& block = function.block(id);
    erased_.clear();
    for (; folded != copies_.end() && folded->block == id; ++folded) erased_.push_back(folded->index);
    std::ranges::reverse(erased_);
    block.erase_instrs(erased_);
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
