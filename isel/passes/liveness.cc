#include "isel/passes/liveness.h"

#include <algorithm>

namespace gcnisel::isel {

using namespace machine;

// Lists each word that a loop uses and doesn't define with the outermost such loop. Those within learn of it from
// their exits.
void Liveness::find_invariants() {
  defined_in_.assign(function_->num_words(), 0);
  listed_for_.assign(function_->num_words(), kNoBlock);
  invariants_.assign(1, {});
  for (const BlockId id : function_->forward()) {
    const Block& block = function_->block(id);
    const auto define = [&](Word word) { defined_in_[word] = id; };
    const auto use = [&](Word word) {
      if (defined_in_[word] >= block.loop) return;
      BlockId outermost = kNoBlock;
      for (BlockId loop = block.loop; loop != kNoBlock && defined_in_[word] < loop;
           loop = function_->block(loop).parent_loop) {
        outermost = loop;
      }
      if (listed_for_[word] == outermost) return;
      listed_for_[word] = outermost;
      invariants_.push_back({word, blocks_[outermost].first_invariant});
      blocks_[outermost].first_invariant = static_cast<uint32_t>(invariants_.size() - 1);
    };
    // A word from outside all loops comes before every header that matters to it, as block 0 does.
    if (block.loop == kNoBlock) continue;
    for (const Phi& phi : block.phis) for_each_word({&phi.result, 1}, bank_, define);
    for (const OperandSet* mine = operands(id); const Instr& instr : block.instrs) {
      for_each_word(instr, mine->sources, use);
      for_each_word(instr, mine++->results, define);
    }
    for (const BlockId successor : block.successors[edges_]) for_each_phi_input(id, successor, use);
  }
}

// What is live at a header is live all around its loop: what the loop uses, and what is live after it.
void Liveness::find_live_around(BlockId header) {
  live_.reset(function_->num_words());
  for (uint32_t i = blocks_[header].first_invariant; i != 0; i = invariants_[i].next) live_.insert(invariants_[i].word);
  const BlockId end = function_->block(header).loop_end;
  for (BlockId id = header; id < end; ++id) {
    for (const BlockId successor : function_->block(id).successors[edges_]) {
      if (successor < end) continue;
      for (const Word word : live_in(successor)) {
        if (defined_in_[word] < header) live_.insert(word);
      }
    }
  }
  record(header);
}

// The set at hand is often that of a successor, and blocks that only pass words on share their lists.
void Liveness::find_live_out(BlockId block) {
  const BlockList& successors = function_->block(block).successors[edges_];
  const auto is_at_hand = [&](BlockId successor) { return blocks_[successor].live_in == at_hand_; };
  if (std::ranges::none_of(successors, is_at_hand)) {
    live_.reset(function_->num_words());
    at_hand_ = {};
  }
  for (const BlockId successor : successors) {
    if (!is_at_hand(successor)) {
      for (const Word word : live_in(successor)) live_.insert(word);
    }
    for_each_phi_input(block, successor, [&](Word word) { live_.insert(word); });
  }
}

// Words that came and went within the block leave the set as it was, in the same order.
void Liveness::record(BlockId block) {
  if (!std::ranges::equal(live_.members(), std::span(words_).subspan(at_hand_.first, at_hand_.count))) {
    at_hand_ = {static_cast<uint32_t>(words_.size()), live_.size()};
    words_.insert(words_.end(), live_.members().begin(), live_.members().end());
  }
  blocks_[block].live_in = at_hand_;
}

void Liveness::compute(const Function& function, Bank bank, Edges edges) {
  function_ = &function;
  bank_ = bank;
  edges_ = edges;
  words_.clear();
  blocks_.assign(function.num_blocks(), {});
  max_pressure_ = 0;
  live_.reset(function.num_words());
  at_hand_ = {};
  bool has_loops = false;
  uint32_t num_instrs = 0;
  for (const BlockId id : function.forward()) {
    const Block& block = function.block(id);
    blocks_[id].first_instr = num_instrs;
    if (operands_.size() < num_instrs + block.instrs.size()) operands_.resize(2 * (num_instrs + block.instrs.size()));
    for (const Instr& instr : block.instrs) operands_[num_instrs++] = OperandSet::of(instr, bank);
    has_loops |= block.loop != kNoBlock;
    const BlockList& predecessors = block.predecessors[edges];
    for (uint32_t i = 1; i < predecessors.size(); ++i) blocks_[predecessors[i]].index_in_successor = i;
  }
  if (has_loops) find_invariants();

  for (const BlockId id : function.backward()) {
    const Block& block = function.block(id);
    if (id != 0 && block.predecessors[edges].empty()) continue;
    for (const BlockId successor : block.successors[edges]) {
      if (successor <= id) find_live_around(successor);
    }
    const BlockList& successors = block.successors[edges];
    if (successors.size() == 1 && is_idle(block) && function.block(successors[0]).phis.empty()) {
      blocks_[id].live_in = blocks_[successors[0]].live_in;
      blocks_[id].pressure = blocks_[id].live_in.count;
      continue;
    }
    find_live_out(id);
    unsigned pressure = live_.size();
    const OperandSet* const mine = operands(id);
    for (size_t i = block.instrs.size(); i-- > 0;) {
      if (!mine[i].empty()) pressure = std::max(pressure, step_back(live_, block.instrs[i], mine[i]));
    }
    for (const Phi& phi : block.phis) for_each_word({&phi.result, 1}, bank, [&](Word word) { live_.erase(word); });
    record(id);
    blocks_[id].pressure = pressure;
    max_pressure_ = std::max(max_pressure_, pressure);
  }
}

}  // namespace gcnisel::isel
