// Removes what linearizing left for the allocator and it didn't need: empty blocks, masks that nothing reads, and
// branches around code that is shorter to run with no lanes.
//
// Needs:    physical registers, and a branch or a return at the end of each block.
// Promises: a block falls into the next where it can. Only the wave's edges remain.
// Cost:     a few walks over the blocks; if exec ever changes, one over the instructions for each level of loops.
#pragma once

#include <vector>

#include "isel/machine/function.h"

namespace gcnisel::amdgpu {

class BranchTidier {
 public:
  void run(machine::Function& function);

 private:
  using BlockId = machine::BlockId;
  using Registers = unsigned __int128;  // A bit for each scalar one, and for scc.

  struct Exit {
    uint16_t condition = 0;  // The opcode of the branch to `taken`, if there is one.
    BlockId taken = machine::kNoBlock;
    BlockId otherwise = machine::kNoBlock;
    BlockId forward = machine::kNoBlock;  // The block that stands for this one.
    bool is_reachable = false;
  };

  void take_branches();
  void bypass_empty_blocks();
  void drop_short_skips();
  void remove_dead_masks();
  Registers walk_back(BlockId block, bool removes);
  void lay_out();

  machine::Function* function_ = nullptr;
  std::vector<Exit> exits_;
  std::vector<Registers> live_in_;
  std::vector<BlockId> order_;
};

}  // namespace gcnisel::amdgpu
