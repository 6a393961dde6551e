// Decides the way that a wave takes through a CFG whose lanes may take different ones.
//
// The wave visits the blocks in layout order. Lanes that are bound for a later block wait there while others catch up,
// and the wave never jumps past a block at which lanes may wait. A uniform branch stays a branch. This is the partial
// linearization of Moll and Hack, with a loop's exits waiting from its header on if lanes can leave it one by one.
//
// One walk carries a sorted list of the blocks at which lanes may be waiting. A block that heads its own list is
// *gated*. For `if (divergent) { if (uniform) return; B } else { C }; D`, in the layout A, A1, B, C, D, End:
//
//   block  ends in          lanes may wait at   the wave goes on to
//   A      divergent A1|C   C                   A1, or C if no lane takes A1
//   A1     uniform B|End    C                   B; or C, not End, leaving its lanes to wait at End
//   B      jump D           C                   C, leaving its lanes to wait at D
//   C      jump D           D, End              D
//
// A loop with hundreds of exits would make those lists, and the masks for them, quadratic. Such a function is
// *crowded*. Its walk keeps one heap for all paths, which may gate a few more blocks than it must, and its lanes note
// by number where they wait. Either way the wave reaches a block only through those that dominate it for the lanes.
//
// Needs:    equal lane and wave edges, none critical, in the order that ir::Layout describes.
// Cost:     n log n, and once more for each level of divergent loops.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/function.h"

namespace gcnisel::amdgpu {

bool is_divergent(const machine::Instr& terminator);

class WavePlan {
 public:
  struct Block {
    // The nearest block that dominates it, with a loop that it lies outside of counting as part of its preheader.
    machine::BlockId anchor = machine::kNoBlock;
    bool reunites = false;  // All lanes of its anchor come here.
    bool heads_divergent_loop = false;
    bool is_gated = false;                              // Lanes may wait for it.
    machine::BlockId next_waiting = machine::kNoBlock;  // The first later block at which lanes may wait.
  };

  // The plan for a function with no divergent branch.
  void reset(const machine::Function& function) {
    blocks_.assign(function.num_blocks(), {});
    is_crowded_ = false;
  }
  void compute(const machine::Function& function);
  const Block& operator[](machine::BlockId block) const { return blocks_[block]; }
  bool is_crowded() const { return is_crowded_; }

 private:
  // Sorted lists of blocks, which share their tails. 0 is the empty one.
  using List = uint32_t;
  struct Link {
    machine::BlockId block;
    List rest;
    uint32_t length;
  };

  void find_anchors();
  bool follow_wave();
  List with_loop_exits(machine::BlockId header, List waiting);
  void arrive(machine::BlockId at, List waiting) { waiting_[at] = unite(waiting_[at], waiting); }
  bool follow_divergent_branch(machine::BlockId from, List waiting);
  bool follow_uniform_edges(machine::BlockId from, List waiting);
  bool follow_crowded_wave();
  bool mark_divergent_loops(machine::BlockId from, machine::BlockId to, machine::BlockId wave_goes_to);
  List prepend(machine::BlockId block, List rest);
  List unite(List a, List b);

  const machine::Function* function_ = nullptr;
  std::vector<Block> blocks_;
  bool is_crowded_ = false;
  std::vector<List> waiting_;  // By block, as the wave arrives.
  std::vector<Link> links_;
  std::vector<machine::BlockId> merged_;
};

}  // namespace gcnisel::amdgpu
