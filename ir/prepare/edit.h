// Changes to the CFG that several passes make.
#pragma once

#include "ir/builder/inserter.h"
#include "ir/prepare/context.h"

namespace gcnisel::ir {

// Tells phis that their edges now come from other blocks. It does so at the end and all at once, because a phi can have
// thousands of inputs.
class EdgeMoves {
 public:
  explicit EdgeMoves(Context& context) : context_(context), moves_(context.list<Move>()) {}

  // What `target` got from `from`, it now gets from `to`. Each call stands for one edge, and the old ones all go.
  void add(BlockId target, BlockId from, BlockId to);
  void apply();

 private:
  struct Move {
    BlockId target, from, to;
    ValueId last_phi = kNoValue;
    auto operator<=>(const Move&) const = default;
  };

  Context& context_;
  Scratch<Move> moves_;
};

// Makes the edges from `from` to `old_target` lead to `new_target`. Phis are left as they are.
void retarget(Function& function, BlockId from, BlockId old_target, BlockId new_target);

// Replaces a block's terminator with a branch to `target`. Phis are left as they are.
void branch_instead(Function& function, BlockId block, BlockId target);

// Calls visit(phi) for each phi of a block. It may remove that phi.
template <typename Visit>
void for_each_phi(const Function& function, BlockId block, Visit visit) {
  for (ValueId id : function.instructions(block)) {
    if (function[id].op != Op::Phi) break;
    visit(id);
  }
}

}  // namespace gcnisel::ir
