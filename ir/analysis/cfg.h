// The edges between a function's blocks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/function.h"

namespace gcnisel::ir {

// A snapshot of the blocks that the entry reaches: the others have no edges. A block that branches to another in
// several ways is its predecessor as many times.
class Cfg {
 public:
  void compute(const Function& function);

  BlockId num_blocks() const { return static_cast<BlockId>(position_.size()); }
  std::span<const BlockId> successors(BlockId block) const { return slice(successors_, first_successor_, block); }
  // By rising id.
  std::span<const BlockId> predecessors(BlockId block) const { return slice(predecessors_, first_predecessor_, block); }

  // The reachable blocks in reverse postorder, and each block's place there. The two sides of a branch keep their order
  // in the source.
  std::span<const BlockId> order() const { return order_; }
  uint32_t position(BlockId block) const { return position_[block]; }
  bool is_reachable(BlockId block) const { return position_[block] != kNoBlock; }

  // The depth-first search behind that order: the blocks as it entered them, and where it came from.
  std::span<const BlockId> preorder() const { return preorder_; }
  BlockId search_parent(BlockId block) const { return search_parent_[block]; }

 private:
  struct Visit {
    BlockId block;
    uint32_t successors_left;
  };

  static std::span<const BlockId> slice(const std::vector<BlockId>& edges, const std::vector<uint32_t>& first,
                                        BlockId block) {
    return {edges.data() + first[block], edges.data() + first[block + 1]};
  }
  void find_order(const Function& function);

  std::vector<BlockId> successors_, predecessors_, order_, preorder_, search_parent_;
  std::vector<uint32_t> first_successor_, first_predecessor_, position_;
  std::vector<Visit> stack_;
};

}  // namespace gcnisel::ir
