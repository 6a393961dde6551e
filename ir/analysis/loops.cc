#include "ir/analysis/loops.h"

#include <utility>

namespace gcnisel::ir {

void LoopNest::compute(const Cfg& cfg, const Dominators& dominators) {
  is_reducible_ = true;
  too_deep_header_ = kNoBlock;
  nodes_.assign(cfg.num_blocks(), {});
  for (auto block = cfg.order().rbegin(); block != cfg.order().rend() && is_reducible_; ++block) {
    find_loop(cfg, dominators, *block);
  }
  if (is_reducible_) build_tree(cfg, dominators);
  if (is_reducible_ && too_deep_header_ == kNoBlock) lay_out(cfg, dominators);
}

BlockId LoopNest::outermost_header(BlockId header) {
  BlockId root = header;
  while (nodes_[root].outermost != kNoBlock) root = nodes_[root].outermost;
  while (header != root) header = std::exchange(nodes_[header].outermost, root);
  return root;
}

// Walks back from the back edges into `header`, if it has any. Inner loops are known, and are crossed in one step.
void LoopNest::find_loop(const Cfg& cfg, const Dominators& dominators, BlockId header) {
  worklist_.clear();
  for (BlockId from : cfg.predecessors(header)) {
    if (cfg.position(from) < cfg.position(header)) continue;
    is_reducible_ &= dominators.dominates(header, from);
    worklist_.push_back(from);
  }
  if (worklist_.empty() || !is_reducible_) return;
  nodes_[header].header = header;
  while (!worklist_.empty()) {
    BlockId block = worklist_.back();
    worklist_.pop_back();
    if (nodes_[block].header == kNoBlock) {
      nodes_[block].header = header;
    } else {
      block = outermost_header(nodes_[block].header);
      if (block == header) continue;
      nodes_[block].outer_header = nodes_[block].outermost = header;
    }
    for (BlockId from : cfg.predecessors(block)) worklist_.push_back(from);
  }
}

void LoopNest::build_tree(const Cfg& cfg, const Dominators& dominators) {
  const std::span<const BlockId> others = cfg.order().subspan(1);
  for (BlockId block : others) {
    Node& node = nodes_[block];
    const BlockId level = node.header == block ? node.outer_header : node.header;
    if (node.header == block) node.depth = 1 + (level == kNoBlock ? 0 : nodes_[level].depth);
    if (node.depth > kMaxLoopDepth) {
      too_deep_header_ = block;
      return;
    }
    node.parent = dominators.idom(block);
    for (BlockId left = nodes_[node.parent].header; left != level; left = nodes_[left].outer_header) {
      node.parent = left;
      node.is_after_parent = true;
    }
  }
  for (auto block = others.rbegin(); block != others.rend(); ++block) {
    const Node& node = nodes_[*block];
    Node& parent = nodes_[node.parent];
    (node.is_after_parent ? parent.size_after : parent.size_inside) += node.size_inside + node.size_after;
  }
}

// Siblings take their places in reverse postorder, which is topological among them.
void LoopNest::lay_out(const Cfg& cfg, const Dominators& dominators) {
  position_.assign(cfg.num_blocks(), kNoBlock);
  order_.resize(cfg.order().size());
  for (BlockId block : cfg.order()) {
    Node& node = nodes_[block];
    uint32_t position = 0;
    if (block != 0) {
      uint32_t& next = node.is_after_parent ? nodes_[node.parent].next_after : nodes_[node.parent].next_inside;
      position = std::exchange(next, next + node.size_inside + node.size_after);
    }
    node.next_inside = position + 1;
    node.next_after = position + node.size_inside;
    position_[block] = position;
    order_[position] = block;
  }

  layout_.blocks.resize(order_.size());
  layout_.loops.clear();
  const auto loop_at = [&](BlockId header) { return header == kNoBlock ? kNoLoop : loop_of(header); };
  for (uint32_t position = 0; position < order_.size(); ++position) {
    const BlockId block = order_[position];
    const Node& node = nodes_[block];
    Layout::BlockInfo& info = layout_.blocks[position];
    info.idom = block == 0 ? kNoBlock : position_[dominators.idom(block)];
    info.region_end = position + node.size_inside;
    info.loop = node.header == block ? num_loops() : loop_at(node.header);
    if (node.header == block)
      layout_.loops.push_back({position, info.region_end, loop_at(node.outer_header), node.depth});
  }
}

}  // namespace gcnisel::ir
