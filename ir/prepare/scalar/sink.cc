#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {

bool sink(Context& context) {
  constexpr BlockId kUnused = kNoBlock, kMustStay = kNoBlock - 1;
  Function& function = context.function;
  const Cfg& cfg = context.cfg();
  if (cfg.order().size() == 1) return false;
  const LoopNest& loops = context.loops();

  // An input of a phi stays too: it would fill the empty side of an if, which then needs its own mask.
  Scratch<BlockId> used_in = context.table<BlockId>(function.num_values(), kUnused);
  Scratch<ValueId> top = context.table<ValueId>(function.num_blocks(), kNoValue);
  for (BlockId block : cfg.order()) {
    top[block] = function.first_non_phi(block);
    for_each_phi(function, block, [&](ValueId phi) {
      for (ValueId input : function.operands(phi)) used_in[input] = kMustStay;
    });
  }

  // Backwards, so that an instruction's users have found their places before it does.
  bool changed = false;
  for (auto block = cfg.order().rbegin(); block != cfg.order().rend(); ++block) {
    for (ValueId id = function.terminator(*block), previous; id != kNoValue && function[id].op != Op::Phi;
         id = previous) {
      previous = function[id].previous;
      const BlockId target = used_in[id];
      if (target != *block && target < kMustStay && is_pure(function[id]) && cfg.predecessors(target).size() == 1 &&
          loops.loop_of(target) == loops.loop_of(*block)) {
        if (top[*block] == id) top[*block] = function[id].next;
        function.remove(id);
        function.insert(id, target, std::exchange(top[target], id));
        changed = true;
      }
      const BlockId home = function[id].block;
      for (ValueId operand : function.operands(id)) {
        used_in[operand] = used_in[operand] == kUnused || used_in[operand] == home ? home : kMustStay;
      }
    }
  }
  return changed;
}

}  // namespace gcnisel::ir
