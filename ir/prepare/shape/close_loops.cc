// A use outside a loop is dominated by exactly one block that lies outside too and whose immediate dominator lies
// inside: an exit, or a join after several. The value gets a phi there, and that phi's inputs are closed in their turn.
#include <algorithm>

#include "ir/hash_map.h"
#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr size_t kMaxInputs = 2'000'000;  // Of new phis. Each value may need one for each exit.

class LoopCloser {
 public:
  explicit LoopCloser(Context& context)
      : context_(context),
        function_(context.function),
        cfg_(context.cfg()),
        dominators_(context.dominators()),
        loops_(context.loops()),
        gates_(context.list<Gate>()),
        new_phis_(context.list<ValueId>()),
        inputs_(context.list<ValueId>()) {}

  bool run() {
    if (loops_.num_loops() == 0) return false;
    for (BlockId block : dominators_.order().subspan(1)) {
      LoopId loop = loops_.loop_of(dominators_.idom(block));
      for (; loop != kNoLoop && !loops_.contains(loop, block); loop = loops_.parent(loop)) {
        gates_.emplace_back(loop, dominators_.position(block));
      }
    }
    std::sort(gates_.begin(), gates_.end());
    for (BlockId block : loops_.order().subspan(loops_.position(loops_.header(0)))) {
      for (ValueId id : function_.instructions(block)) {
        if (may_need_phis(id, block) && num_inputs_ <= kMaxInputs) close_operands(id);
      }
    }
    for (size_t i = 0; i < new_phis_.size(); ++i) {
      if (num_inputs_ > kMaxInputs) {
        return context_.fail(function_[new_phis_[i]].location,
                             "too many values leave this loop through too many exits\nhelp: give it fewer exits");
      }
      close_operands(new_phis_[i]);
    }
    return !new_phis_.empty();
  }

 private:
  using Gate = std::pair<LoopId, uint32_t>;  // A loop, and the position of such a block in the dominator tree.

  bool may_need_phis(ValueId user, BlockId block) const {
    if (function_[user].op == Op::Phi) return true;
    return std::ranges::any_of(function_.operands(user), [&](ValueId operand) {
      const BlockId home = function_[operand].block;
      return home != block && home != kNoBlock && loops_.loop_of(home) != kNoLoop;
    });
  }

  void close_operands(ValueId user) {
    for (uint32_t i = 0; i < function_[user].num_operands; ++i) {
      const BlockId where = function_[user].op == Op::Phi ? function_.extras(user)[i] : function_[user].block;
      for (;;) {
        const ValueId value = function_.operand(user, i);
        const BlockId home = function_[value].block;
        const LoopId loop = home == where || home == kNoBlock ? kNoLoop : loops_.loop_of(home);
        if (loop == kNoLoop || loops_.contains(loop, where)) break;
        const Gate gate = *--std::upper_bound(gates_.begin(), gates_.end(), Gate(loop, dominators_.position(where)));
        const ValueId phi = phi_for(value, dominators_.order()[gate.second]);
        function_.operands(user)[i] = phi;
      }
    }
  }

  ValueId phi_for(ValueId value, BlockId block) {
    const auto [entry, is_new] = phis_.try_emplace({value, block});
    if (is_new) {
      inputs_.assign(cfg_.predecessors(block).size(), value);
      Inserter at(function_);
      at.set_location(function_[value].location);
      entry->second = at.phi(block, function_.type_of(value), inputs_, cfg_.predecessors(block));
      new_phis_.push_back(entry->second);
      num_inputs_ += inputs_.size();
    }
    return entry->second;
  }

  Context& context_;
  Function& function_;
  const Cfg& cfg_;
  const Dominators& dominators_;
  const LoopNest& loops_;
  Scratch<Gate> gates_;
  Scratch<ValueId> new_phis_;
  Scratch<ValueId> inputs_;
  size_t num_inputs_ = 0;
  HashMap<std::pair<ValueId, BlockId>, ValueId> phis_;
};

}  // namespace

bool close_loops(Context& context) {
  Function& function = context.function;
  const Cfg& cfg = context.cfg();
  bool changed = false;
  for (BlockId block : cfg.order()) {
    if (cfg.predecessors(block).size() == 1) {
      for_each_phi(function, block, [&](ValueId phi) {
        function.replace(phi, function.operand(phi, 0));
        changed = true;
      });
    }
    // Folding a branch that has only now turned out constant would undo the loop form.
    const ValueId branch = function.terminator(block);
    if (function[branch].op != Op::CondBr || !is_constant(function[function.resolve(function.operand(branch, 0))].op))
      continue;
    Inserter at(function);
    at.move_before(branch);
    const ValueId frozen = at.unary(Op::Freeze, function.operand(branch, 0));
    function.operands(branch)[0] = frozen;
    changed = true;
  }
  function.resolve_forwards();
  return LoopCloser(context).run() || changed;
}

}  // namespace gcnisel::ir
