// Which values and branches of a prepared function can differ between the active lanes of a wave.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/analysis/cfg.h"
#include "ir/analysis/layout.h"
#include "ir/function.h"

namespace gcnisel::ir {

class Uniformity {
 public:
  void compute(const Function& function, const Cfg& cfg, const Layout& layout);

  // Of any value, and of a conditional branch by its instruction.
  bool is_divergent(ValueId value) const { return divergent_values_[value]; }
  // Whether lanes that took different sides of a divergent branch can arrive by different edges.
  bool is_divergent_join(BlockId block) const { return divergent_joins_[block]; }
  // Whether some lanes can leave the loop while others stay.
  bool is_divergent_loop(LoopId loop) const { return divergent_loops_[loop]; }

 private:
  std::vector<uint8_t> divergent_values_, divergent_joins_, divergent_loops_;
};

}  // namespace gcnisel::ir
