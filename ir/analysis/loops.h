// The natural loops of a function, and the order in which its blocks will be laid out.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/analysis/cfg.h"
#include "ir/analysis/dominators.h"
#include "ir/analysis/layout.h"

namespace gcnisel::ir {

// Some work is done for each loop around a block, so this keeps it linear.
inline constexpr uint32_t kMaxLoopDepth = 256;

class LoopNest {
 public:
  void compute(const Cfg& cfg, const Dominators& dominators);

  // Nothing else may be asked unless the first holds and the second finds no block.
  bool is_reducible() const { return is_reducible_; }
  BlockId too_deep_header() const { return too_deep_header_; }

  // The reachable blocks in the order that Layout describes, and that layout, which names blocks by their positions.
  std::span<const BlockId> order() const { return order_; }
  uint32_t position(BlockId block) const { return position_[block]; }
  const Layout& layout() const { return layout_; }

  LoopId num_loops() const { return static_cast<LoopId>(layout_.loops.size()); }
  LoopId loop_of(BlockId block) const { return layout_.blocks[position_[block]].loop; }
  LoopId parent(LoopId loop) const { return layout_.loops[loop].parent; }
  BlockId header(LoopId loop) const { return order_[layout_.loops[loop].header]; }
  bool is_header(BlockId block) const { return layout_.is_header(position_[block]); }
  std::span<const BlockId> blocks(LoopId loop) const {
    return {order_.data() + layout_.loops[loop].header, order_.data() + layout_.loops[loop].end};
  }
  // False for kNoBlock, where constants and arguments are.
  bool contains(LoopId loop, BlockId block) const {
    return block < position_.size() && layout_.loops[loop].contains(position_[block]);
  }

  // Of a loop with one entering edge and one back edge.
  BlockId preheader(LoopId loop) const { return order_[layout_.blocks[layout_.loops[loop].header].idom]; }
  BlockId latch(LoopId loop) const { return blocks(loop).back(); }
  // Whether each trip around the block's innermost loop passes through it.
  bool dominates_latch(BlockId block) const {
    return layout_.blocks[position_[block]].region_end == layout_.loops[loop_of(block)].end;
  }

 private:
  // A block in the dominator tree with collapsed loops. A header stands for itself and for its loop, so it has children
  // inside the loop and children after it.
  struct Node {
    BlockId header = kNoBlock;        // Of its innermost loop.
    BlockId outer_header = kNoBlock;  // Of a header: that of the next loop out.
    BlockId outermost = kNoBlock;     // Of a header: towards the outermost loop found so far.
    uint32_t depth = 0;
    BlockId parent = kNoBlock;
    bool is_after_parent = false;
    uint32_t size_inside = 1, size_after = 0;
    uint32_t next_inside = 0, next_after = 0;
  };

  BlockId outermost_header(BlockId header);
  void find_loop(const Cfg& cfg, const Dominators& dominators, BlockId header);
  void build_tree(const Cfg& cfg, const Dominators& dominators);
  void lay_out(const Cfg& cfg, const Dominators& dominators);

  bool is_reducible_ = true;
  BlockId too_deep_header_ = kNoBlock;
  std::vector<Node> nodes_;
  std::vector<BlockId> order_, worklist_;
  std::vector<uint32_t> position_;
  Layout layout_;
};

}  // namespace gcnisel::ir
