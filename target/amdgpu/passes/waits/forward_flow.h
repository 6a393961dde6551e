#pragma once

#include <algorithm>
#include <vector>

#include "isel/machine/function.h"

namespace gcnisel::amdgpu {

// Carries a state forwards along the wave's edges until it settles. A State has `void clear()`, and
// `bool join(const State&)`, which says whether it grew.
template <typename State>
class ForwardFlow {
 public:
  // Calls `const State& walk(BlockId, const State& at_entry)` on every block, and again whenever its state has grown.
  // A loop settles before what follows it is walked.
  template <typename Walk>
  void run(const machine::Function& function, Walk walk) {
    const machine::BlockId count = function.num_blocks();
    if (entries_.size() < count) entries_.resize(count);
    for (machine::BlockId id = 0; id < count; ++id) entries_[id].clear();
    is_stale_.assign(count, true);

    for (machine::BlockId next = 0; next < count;) {
      const machine::BlockId id = next++;
      if (!is_stale_[id]) continue;
      if (id + machine::kBlocksAhead < count) function.block(id + machine::kBlocksAhead).prefetch();
      is_stale_[id] = false;
      const State& at_exit = walk(id, entries_[id]);
      for (const machine::BlockId successor : function.block(id).successors[machine::kWaveEdges]) {
        if (!entries_[successor].join(at_exit)) continue;
        is_stale_[successor] = true;
        next = std::min(next, successor);
      }
    }
  }

 private:
  std::vector<State> entries_;
  std::vector<bool> is_stale_;
};

}  // namespace gcnisel::amdgpu
