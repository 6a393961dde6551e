// Which words of one bank are live where, along that bank's edges.
//
// Needs:    SSA form, with blocks in layout order.
// Cost:     one walk forth and one back, with no fixpoint, and a list for each block that is as long as its live set.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "isel/machine/target_info.h"

namespace gcnisel::isel {

// A set of words that is cleared, and whose members are listed, in time that doesn't depend on the range.
class WordSet {
 public:
  void reset(machine::Word range) {
    for (const machine::Word word : members()) index_[word] = 0;
    if (index_.size() < range) {
      index_.resize(range);
      members_.resize(range + 1);
    }
    size_ = 0;
  }
  bool contains(machine::Word word) const { return index_[word] != 0; }
  // Without a branch, since a use is as often the last one as not.
  void insert(machine::Word word) {
    const uint32_t index = index_[word], size = size_ + (index == 0);
    members_[size_] = word;
    index_[word] = index | (size & -uint32_t{index == 0});
    size_ = size;
  }
  void erase(machine::Word word) {
    if (!contains(word)) return;
    const machine::Word last = members_[--size_];
    index_[last] = index_[word];
    members_[index_[word] - 1] = last;
    index_[word] = 0;
  }
  std::span<const machine::Word> members() const { return {members_.data(), size_}; }
  unsigned size() const { return size_; }

 private:
  std::vector<uint32_t> index_;  // From 1; 0 for a word that is no member.
  std::vector<machine::Word> members_;
  uint32_t size_ = 0;
};

// Calls visit(word) for each word of the virtual registers in `bank` among the operands.
template <typename Visit>
void for_each_word(std::span<const machine::Operand> operands, machine::Bank bank, const Visit& visit) {
  for (const machine::Operand& operand : operands) {
    if (operand.is_virtual(bank)) machine::for_each_word_of(operand, visit);
  }
}

// Some of an instruction's operands, as one bit for each.
struct OperandSet {
  // Those that are virtual registers in the bank.
  static OperandSet of(const machine::Instr& instr, machine::Bank bank) {
    unsigned bits = 0;
    for (unsigned i = 0; i < machine::Instr::kMaxOperands; ++i)
      bits |= unsigned{instr.operands[i].is_virtual(bank)} << i;
    bits &= (1u << instr.num_operands) - 1;
    const unsigned results = bits & ((1u << instr.num_results) - 1);
    return {static_cast<uint8_t>(results), static_cast<uint8_t>(bits - results)};
  }
  bool empty() const { return (results | sources) == 0; }

  uint8_t results = 0;
  uint8_t sources = 0;
};

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const machine::Instr& instr, unsigned operands, const Visit& visit) {
  for (; operands != 0; operands &= operands - 1) {
    machine::for_each_word_of(instr.operands[std::countr_zero(operands)], visit);
  }
}

// Whether the block does nothing but jump.
inline bool is_idle(const machine::Block& block) {
  return block.phis.empty() && block.instrs.size() == 1 && block.instrs[0].num_operands == 1 &&
         block.instrs[0].operands[0].kind == machine::Operand::Kind::Block;
}

class Liveness {
 public:
  void compute(const machine::Function& function, machine::Bank bank, machine::Edges edges);

  // Without the results of the block's own phis.
  std::span<const machine::Word> live_in(machine::BlockId block) const {
    return {words_.data() + blocks_[block].live_in.first, blocks_[block].live_in.count};
  }

  // A word may be visited more than once.
  template <typename Visit>
  void for_each_live_out(machine::BlockId block, const Visit& visit) const {
    for (List visited; const machine::BlockId successor : function_->block(block).successors[edges_]) {
      if (std::exchange(visited, blocks_[successor].live_in) != blocks_[successor].live_in) {
        for (const machine::Word word : live_in(successor)) visit(word);
      }
      for_each_phi_input(block, successor, visit);
    }
  }

  template <typename Visit>
  void for_each_phi_input(machine::BlockId from, machine::BlockId to, const Visit& visit) const {
    const machine::Block& successor = function_->block(to);
    const size_t index = successor.predecessors[edges_].size() == 1 ? 0 : blocks_[from].index_in_successor;
    for (const machine::Phi& phi : successor.phis) {
      if (phi.result.bank == bank_) for_each_word({&function_->input(phi, index), 1}, bank_, visit);
    }
  }

  // For each of a block's instructions as they were, the operands of this bank. Many have none.
  const OperandSet* operands(machine::BlockId block) const { return operands_.data() + blocks_[block].first_instr; }

  // The most words that are live at once.
  unsigned pressure(machine::BlockId block) const { return blocks_[block].pressure; }
  unsigned max_pressure() const { return max_pressure_; }

  // Steps back over an instruction. Returns how many words are live at its tightest point.
  static unsigned step_back(WordSet& live, const machine::Instr& instr, OperandSet operands) {
    unsigned dead = 0;
    const unsigned after = live.size();
    for_each_word(instr, operands.results,
                  [&](machine::Word word) { live.contains(word) ? live.erase(word) : void(++dead); });
    for_each_word(instr, operands.sources, [&](machine::Word word) { live.insert(word); });
    return std::max(after + dead, live.size());
  }

 private:
  // A run in words_.
  struct List {
    uint32_t first = 0, count = 0;
    friend bool operator==(const List&, const List&) = default;
  };
  struct BlockInfo {
    List live_in;
    unsigned pressure = 0;
    uint32_t first_instr = 0;         // In operands_.
    uint32_t index_in_successor = 0;  // Among the predecessors of the one successor that has several.
    uint32_t first_invariant = 0;     // Of a header: a list in invariants_, ending at 0.
  };
  struct Invariant {
    machine::Word word;
    uint32_t next;
  };

  void find_invariants();
  void find_live_around(machine::BlockId header);
  void find_live_out(machine::BlockId block);
  void record(machine::BlockId block);

  const machine::Function* function_ = nullptr;
  machine::Bank bank_ = 0;
  machine::Edges edges_ = machine::kWaveEdges;
  std::vector<BlockInfo> blocks_;
  std::vector<OperandSet> operands_;
  std::vector<machine::Word> words_;
  std::vector<machine::BlockId> defined_in_;  // By word.
  std::vector<machine::BlockId> listed_for_;  // By word: the last header that has it as an invariant.
  std::vector<Invariant> invariants_;
  WordSet live_;
  List at_hand_;  // Between blocks, the list that live_ equals.
  unsigned max_pressure_ = 0;
};

}  // namespace gcnisel::isel
