// The header is copied into the preheader, as the guard. Its successor in the loop becomes the new header, with a phi
// for each of the old header's values that is used elsewhere, and the old header is left as the test at the bottom.
#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

using Operands = Inserter::Operands;

constexpr unsigned kMaxCopiedInstructions = 16;

bool should_rotate(const Function& function, const Cfg& cfg, const LoopNest& loops, LoopId loop) {
  const auto exits = [&](BlockId block) {
    return !loops.contains(loop, cfg.successors(block).front()) || !loops.contains(loop, cfg.successors(block).back());
  };
  const BlockId header = loops.header(loop);
  const BlockId latch = loops.latch(loop);
  const bool is_bare_edge =
      function.block(latch).first == function.terminator(latch) && cfg.predecessors(latch).size() == 1;
  if (!exits(header) || (is_bare_edge && exits(cfg.predecessors(latch)[0]))) return false;
  unsigned size = 0;
  for (ValueId id : Function::InstructionRange(function, function.first_non_phi(header))) {
    const Value& value = function[id];
    const bool is_plain =
        is_pure(value) || value.op == Op::CondBr || (value.op == Op::Load && value.access.is_simple());
    if (!is_plain || ++size > kMaxCopiedInstructions) return false;
  }
  return true;
}

class Rotator {
 public:
  explicit Rotator(Context& context)
      : function_(context.function),
        loops_(context.loops()),
        rotated_(context.table<Rotated>(function_.num_blocks())),
        guard_value_(context.table<ValueId>(function_.num_values(), kNoValue)),
        carried_(context.table<ValueId>(function_.num_values(), kNoValue)) {}

  void rotate(LoopId loop) {
    const BlockId header = loops_.header(loop);
    const BlockId guard = loops_.preheader(loop);
    const bool stays_if = loops_.contains(loop, function_.successors(header)[0]);
    const BlockId exit = function_.successors(header)[stays_if];
    rotated_[header] = {guard, function_.successors(header)[!stays_if]};

    const auto in_guard = [&](ValueId id) { return function_[id].block == header ? guard_value_[id] : id; };
    function_.remove(function_.terminator(guard));
    for (ValueId id : function_.instructions(header)) {
      if (function_[id].op == Op::Phi) {
        guard_value_[id] = function_.phi_input(id, guard);
        function_.set_operands(id, Operands{function_.phi_input(id, loops_.latch(loop))}, Operands{loops_.latch(loop)});
        continue;
      }
      function_.insert(guard_value_[id] = function_.clone(function_, id), guard);
      for (ValueId& operand : function_.operands(guard_value_[id])) operand = in_guard(operand);
    }
    for_each_phi(function_, exit, [&](ValueId phi) {
      function_.add_phi_inputs(phi, Operands{in_guard(function_.operand(phi, 0))}, Operands{guard});
    });
  }

  // The instructions that this adds are at the end, and so are repaired too.
  void repair_uses() {
    for (ValueId user = 0; user < function_.num_values(); ++user) {
      for (uint32_t i = 0; function_[user].block != kNoBlock && i < function_[user].num_operands; ++i) {
        const ValueId value = function_.operand(user, i);
        const BlockId home = function_[value].block;
        const BlockId where = function_[user].op == Op::Phi ? function_.extras(user)[i] : function_[user].block;
        if (home == kNoBlock || home == where || rotated_[home].guard == kNoBlock) continue;
        if (carried_[value] == kNoValue) carried_[value] = carry_over(value);
        function_.operands(user)[i] = carried_[value];
      }
    }
  }

 private:
  struct Rotated {
    BlockId guard = kNoBlock;
    BlockId new_header = kNoBlock;
  };

  // What stands for an old header's value in the rest of the loop. A counter's next value is computed anew, or the loop
  // would have two counters.
  ValueId carry_over(ValueId value) {
    const BlockId home = function_[value].block;
    const auto [guard, new_header] = rotated_[home];
    if (function_[value].op == Op::Add && function_[function_.operand(value, 0)].op == Op::Phi &&
        function_[function_.operand(value, 1)].op == Op::Constant) {
      const ValueId copy = function_.clone(function_, value);
      function_.insert(copy, new_header, function_.first_non_phi(new_header));
      return copy;
    }
    Inserter at(function_);
    at.set_location(function_[value].location);
    return at.phi(new_header, function_.type_of(value), Operands{guard_value_[value], value}, Operands{guard, home});
  }

  Function& function_;
  const LoopNest& loops_;
  Scratch<Rotated> rotated_;  // By old header.
  Scratch<ValueId> guard_value_;
  Scratch<ValueId> carried_;
};

}  // namespace

bool rotate_loops(Context& context) {
  const LoopNest& loops = context.loops();
  Scratch<LoopId> chosen = context.list<LoopId>();
  for (LoopId loop = 0; loop < loops.num_loops(); ++loop) {
    if (should_rotate(context.function, context.cfg(), loops, loop)) chosen.push_back(loop);
  }
  if (chosen.empty()) return false;
  close_loops(context);
  if (!context.status().ok()) return false;
  Rotator rotator(context);
  for (LoopId loop : chosen) rotator.rotate(loop);
  rotator.repair_uses();
  context.edges_changed();
  return true;
}

}  // namespace gcnisel::ir
