#include "ir/analysis/dominators.h"

#include <algorithm>

namespace gcnisel::ir {

void Dominators::compute(const Cfg& cfg) {
  find_idoms(cfg);
  order_tree(cfg);
}

uint32_t Dominators::least_semidominator(uint32_t number, uint32_t first_finished) {
  if (number < first_finished) return number;
  scratch_.clear();
  for (uint32_t i = number; nodes_[i].ancestor >= first_finished; i = nodes_[i].ancestor) scratch_.push_back(i);
  for (auto i = scratch_.rbegin(); i != scratch_.rend(); ++i) {
    Node& node = nodes_[*i];
    node.least = std::min(node.least, nodes_[node.ancestor].least);
    node.ancestor = nodes_[node.ancestor].ancestor;
  }
  return nodes_[number].least;
}

void Dominators::find_idoms(const Cfg& cfg) {
  const std::span<const BlockId> blocks = cfg.preorder();
  std::vector<uint32_t>& number_of = position_;
  number_of.resize(cfg.num_blocks());
  nodes_.resize(blocks.size());
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    number_of[blocks[i]] = i;
    const uint32_t parent = i == 0 ? 0 : number_of[cfg.search_parent(blocks[i])];
    nodes_[i] = {.ancestor = parent, .least = parent, .semidominator = parent, .idom = parent};
  }
  for (auto i = static_cast<uint32_t>(blocks.size()) - 1; i > 0; --i) {
    uint32_t least = nodes_[i].semidominator;
    for (BlockId from : cfg.predecessors(blocks[i]))
      least = std::min(least, least_semidominator(number_of[from], i + 1));
    nodes_[i].semidominator = nodes_[i].least = least;
  }
  idom_.assign(cfg.num_blocks(), kNoBlock);
  for (uint32_t i = 1; i < blocks.size(); ++i) {
    Node& node = nodes_[i];
    while (node.idom > node.semidominator) {
      const Node& above = nodes_[node.idom];
      node.idom = above.jump > node.semidominator ? above.jump : above.idom;
    }
    const Node& parent = nodes_[node.idom];
    const Node& far = nodes_[parent.jump];
    node.depth = parent.depth + 1;
    node.jump = parent.depth - far.depth == far.depth - nodes_[far.jump].depth ? far.jump : node.idom;
    idom_[blocks[i]] = blocks[node.idom];
  }
}

void Dominators::order_tree(const Cfg& cfg) {
  const std::span<const BlockId> others = cfg.order().subspan(1);
  size_.assign(cfg.num_blocks(), 1);
  for (auto block = others.rbegin(); block != others.rend(); ++block) size_[idom_[*block]] += size_[*block];

  std::vector<uint32_t>& next_child = scratch_;
  next_child.resize(cfg.num_blocks());
  order_.resize(cfg.order().size());
  order_[0] = position_[0] = 0;
  next_child[0] = 1;
  for (BlockId block : others) {
    position_[block] = next_child[idom_[block]];
    next_child[idom_[block]] += size_[block];
    next_child[block] = position_[block] + 1;
    order_[position_[block]] = block;
  }
}

}  // namespace gcnisel::ir
