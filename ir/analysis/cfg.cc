#include "ir/analysis/cfg.h"

#include <algorithm>
#include <numeric>

namespace gcnisel::ir {

void Cfg::find_order(const Function& function) {
  position_.assign(function.num_blocks(), kNoBlock);
  search_parent_.resize(function.num_blocks());
  order_.clear();
  preorder_.clear();
  const auto enter = [&](BlockId block, BlockId parent) {
    position_[block] = 0;
    search_parent_[block] = parent;
    preorder_.push_back(block);
    stack_.push_back({block, static_cast<uint32_t>(successors(block).size())});
  };
  enter(0, kNoBlock);
  while (!stack_.empty()) {
    Visit& visit = stack_.back();
    if (visit.successors_left == 0) {
      order_.push_back(visit.block);
      stack_.pop_back();
      continue;
    }
    // What is searched first comes last.
    const std::span<const BlockId> targets = successors(visit.block);
    uint32_t index = --visit.successors_left;
    if (targets.size() == 2 && function.block(targets[1]).location < function.block(targets[0]).location) index ^= 1;
    if (position_[targets[index]] == kNoBlock) enter(targets[index], visit.block);
  }
  std::reverse(order_.begin(), order_.end());
  for (uint32_t i = 0; i < order_.size(); ++i) position_[order_[i]] = i;
}

void Cfg::compute(const Function& function) {
  // The search jumps about, so it gets the edges from a walk in order. Those that it doesn't reach are then dropped.
  const BlockId count = function.num_blocks();
  first_successor_.resize(count + 1);
  const auto gather_edges = [&](const auto& has_edges) {
    successors_.clear();
    for (BlockId block = 0; block < count; ++block) {
      first_successor_[block] = static_cast<uint32_t>(successors_.size());
      if (!has_edges(block)) continue;
      for (BlockId target : function.successors(block)) successors_.push_back(target);
    }
    first_successor_[count] = static_cast<uint32_t>(successors_.size());
  };
  gather_edges([&](BlockId block) {
    return function.terminator(block) != kNoValue && is_terminator(function[function.terminator(block)].op);
  });
  find_order(function);
  size_t num_reached = 0;
  for (BlockId block : order_) num_reached += successors(block).size();
  if (num_reached != successors_.size()) gather_edges([&](BlockId block) { return is_reachable(block); });

  first_predecessor_.assign(count + 1, 0);
  for (BlockId target : successors_) ++first_predecessor_[target];
  std::partial_sum(first_predecessor_.begin(), first_predecessor_.end(), first_predecessor_.begin());
  predecessors_.resize(successors_.size());
  for (BlockId block = count; block-- > 0;) {
    for (BlockId target : successors(block)) predecessors_[--first_predecessor_[target]] = block;
  }
}

}  // namespace gcnisel::ir
