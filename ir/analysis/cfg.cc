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
    stack_.push_back({block, static_cast<uint32_t>(function.successors(block).size())});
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
    const std::span<const BlockId> targets = function.successors(visit.block);
    uint32_t index = --visit.successors_left;
    if (targets.size() == 2 && function.block(targets[1]).location < function.block(targets[0]).location) index ^= 1;
    if (position_[targets[index]] == kNoBlock) enter(targets[index], visit.block);
  }
  std::reverse(order_.begin(), order_.end());
  for (uint32_t i = 0; i < order_.size(); ++i) position_[order_[i]] = i;
}

void Cfg::compute(const Function& function) {
  find_order(function);
  const BlockId count = function.num_blocks();
  successors_.clear();
  first_successor_.resize(count + 1);
  first_predecessor_.assign(count + 1, 0);
  for (BlockId block = 0; block < count; ++block) {
    first_successor_[block] = static_cast<uint32_t>(successors_.size());
    if (!is_reachable(block)) continue;
    for (BlockId target : function.successors(block)) {
      successors_.push_back(target);
      ++first_predecessor_[target];
    }
  }
  first_successor_[count] = static_cast<uint32_t>(successors_.size());

  std::partial_sum(first_predecessor_.begin(), first_predecessor_.end(), first_predecessor_.begin());
  predecessors_.resize(successors_.size());
  for (BlockId block = count; block-- > 0;) {
    for (BlockId target : successors(block)) predecessors_[--first_predecessor_[target]] = block;
  }
}

}  // namespace gcnisel::ir
