// Which values and branches of a prepared function can differ between the active lanes of a wave.
//
// Divergence spreads from operands to results, and from a branch to the phis where its sides meet. Those joins are
// found by labelling each side and carrying the labels forward, a whole dominated region at a time, until one is left.
// A loop that lanes leave at different times counts as a branch to all its exits.
//
// Cost: linear but for contrived graphs. Past a linear budget, all joins and loops count as divergent.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/analysis/cfg.h"
#include "ir/analysis/groups.h"
#include "ir/analysis/layout.h"
#include "ir/function.h"

namespace gcnisel::ir {

class Uniformity {
 public:
  void compute(const Function& function, const Cfg& cfg, const Layout& layout);

  // Of any value, and of a conditional branch by its instruction.
  bool is_divergent(ValueId value) const { return divergent_values_[value]; }
  // Whether some lanes can leave the loop while others stay.
  bool is_divergent_loop(LoopId loop) const { return divergent_loops_[loop]; }

 private:
  void find_frontiers(const Cfg& cfg);
  void mark_value(ValueId value);
  void mark_phis(BlockId block);
  void mark_loop(LoopId loop);
  void find_joins(LoopId loop, std::span<const BlockId> starts);
  void mark_all_control();

  std::vector<uint8_t> divergent_values_, divergent_loops_;

  // Storage for compute().
  const Function* function_ = nullptr;
  const Layout* layout_ = nullptr;
  Groups<ValueId> users_;
  Groups<BlockId> frontiers_;             // By block: where the region that it dominates leads, within its loop.
  std::vector<uint8_t> can_leave_;        // By block: whether that region has an edge out of the loop.
  Groups<BlockId> exits_;                 // By loop.
  std::vector<uint8_t> divergent_joins_;  // By block: whether find_joins has marked its phis.
  std::vector<BlockId> labels_, heap_;
  std::vector<ValueId> pending_values_;
  std::vector<LoopId> pending_loops_;
  int64_t budget_ = 0;
};

}  // namespace gcnisel::ir
