// The dominator tree, by the semi-NCA algorithm. Boost.Graph's, which recurses and allocates for each vertex, is its
// oracle in the tests.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/analysis/cfg.h"

namespace gcnisel::ir {

// All queries are about reachable blocks.
class Dominators {
 public:
  void compute(const Cfg& cfg);

  // kNoBlock for the entry.
  BlockId idom(BlockId block) const { return idom_[block]; }
  bool dominates(BlockId above, BlockId below) const { return position_[below] - position_[above] < size_[above]; }

  // The tree in preorder, with children in reverse postorder: only an edge that closes a cycle leads backwards.
  std::span<const BlockId> order() const { return order_; }
  uint32_t position(BlockId block) const { return position_[block]; }

 private:
  // By the number that the search gave a block.
  struct Node {
    uint32_t ancestor;  // In the forest of finished nodes, with its paths compressed.
    uint32_t least;     // The least semidominator on the way there.
    uint32_t semidominator;
    uint32_t idom;
    uint32_t depth = 0;
    uint32_t jump = 0;  // A dominator further up, chosen so that a search upwards takes logarithmic time.
  };

  void find_idoms(const Cfg& cfg);
  uint32_t least_semidominator(uint32_t number, uint32_t first_finished);
  void order_tree(const Cfg& cfg);

  std::vector<Node> nodes_;
  std::vector<BlockId> idom_, order_;
  std::vector<uint32_t> position_, size_, scratch_;
};

}  // namespace gcnisel::ir
