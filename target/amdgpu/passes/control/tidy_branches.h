// Removes what linearizing left for the allocator and it didn't need: empty blocks, masks that nothing reads, and
// branches around code that is shorter to run with no lanes.
//
// Needs:    physical registers, and a branch or a return at the end of each block.
// Promises: a block falls into the next where it can. Only the wave's edges remain.
// Cost:     a few walks over the blocks; if exec ever changes, one over the instructions.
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
    // Of the block itself, so that most walks needn't touch it.
    bool may_go = false;
    uint8_t idle_cycles = 0;  // What running it with no lanes costs, as far as that matters.
  };
  // What a run of instructions does to the live registers. One that may be dead is a run of its own.
  struct Step {
    Registers written, read;
    uint32_t removable;  // Its index, or kStays.
  };
  struct Flow {
    Registers live_in = 0;
    uint32_t first_step = 0, end_step = 0;  // The last instructions' come first.
  };

  void take_branches();
  void measure(BlockId block);
  void bypass_empty_blocks();
  void drop_short_skips();
  void remove_dead_masks();
  void find_steps(BlockId block);
  Registers walk_back(BlockId block);
  void settle_loop(BlockId header);
  void lay_out();

  machine::Function* function_ = nullptr;
  std::vector<Exit> exits_;
  std::vector<Flow> flows_;
  std::vector<Step> steps_;     // Of one outermost loop or one block.
  std::vector<uint32_t> dead_;  // What the last walk back has found, by falling index.
  std::vector<BlockId> order_;
};

}  // namespace gcnisel::amdgpu
