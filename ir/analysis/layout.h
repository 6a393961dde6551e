// The dominators and loops of a prepared function, whose block ids are its layout order.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/value.h"

namespace gcnisel::ir {

using LoopId = uint32_t;
inline constexpr LoopId kNoLoop = ~LoopId{0};

// The order is topological but for back edges. Each loop is contiguous, with the block that holds its back edge last.
// With each loop taken as one node, which dominates its exit blocks, each dominator subtree is contiguous too.
struct Layout {
  struct BlockInfo {
    BlockId idom = kNoBlock;
    LoopId loop = kNoLoop;   // The innermost.
    BlockId region_end = 0;  // One past the last block that it dominates within that loop.
  };
  struct Loop {
    BlockId header = 0;  // Its predecessors are the preheader and end - 1.
    BlockId end = 0;
    LoopId parent = kNoLoop;
    uint32_t depth = 1;

    bool contains(BlockId block) const { return header <= block && block < end; }
  };

  std::vector<BlockInfo> blocks;
  std::vector<Loop> loops;  // By rising header, so parents come first.

  bool is_usable(BlockId definition, BlockId use) const {
    return definition <= use && use < blocks[definition].region_end;
  }
  bool is_header(BlockId block) const {
    return blocks[block].loop != kNoLoop && loops[blocks[block].loop].header == block;
  }
};

}  // namespace gcnisel::ir
