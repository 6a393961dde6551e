#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"
#include "ir/prepare/shape/speculation.h"

namespace gcnisel::ir {
namespace {

constexpr int kMaxIfNesting = 4;
constexpr size_t kMaxEdgesToMerge = 16;  // Into a block whose phis each merge rewrites.

// The target that a conditional branch must take, or kNoBlock.
BlockId known_target(const Function& function, ValueId branch) {
  const std::span<const BlockId> targets = function.extras(branch);
  const Value& condition = function[function.operand(branch, 0)];
  const auto is_dead_end = [&](BlockId block) { return function[function.block(block).first].op == Op::Unreachable; };
  if (condition.op == Op::Constant) return targets[condition.bits == 0];
  if (is_constant(condition.op) || targets[0] == targets[1] || is_dead_end(targets[1])) return targets[0];
  return is_dead_end(targets[0]) ? targets[1] : kNoBlock;
}

// Edges have only gone, so a phi with as many inputs as there are edges is right.
bool drop_lost_inputs(Context& context) {
  Function& function = context.function;
  const Cfg& cfg = context.cfg();
  Scratch<ValueId> wanted_by = context.table<ValueId>(function.num_blocks(), kNoValue);
  Scratch<ValueId> inputs = context.list<ValueId>();
  Scratch<BlockId> blocks = context.list<BlockId>();
  for (BlockId block : cfg.order()) {
    for_each_phi(function, block, [&](ValueId phi) {
      if (function[phi].num_operands == cfg.predecessors(block).size()) return;
      for (BlockId from : cfg.predecessors(block)) wanted_by[from] = phi;
      inputs.clear();
      blocks.clear();
      for (uint32_t i = 0; i < function[phi].num_operands; ++i) {
        if (std::exchange(wanted_by[function.extras(phi)[i]], kNoValue) != phi) continue;
        inputs.push_back(function.operand(phi, i));
        blocks.push_back(function.extras(phi)[i]);
      }
      function.set_operands(phi, inputs, blocks);
    });
  }
  return !inputs.empty();
}

bool join_blocks(Context& context) {
  Function& function = context.function;
  const Cfg& cfg = context.cfg();
  Scratch<BlockId> joined_to = context.table<BlockId>(function.num_blocks(), kNoBlock);
  bool changed = false;
  for (BlockId block : cfg.order()) {
    joined_to[block] = block;
    if (cfg.predecessors(block).size() != 1) continue;
    for_each_phi(function, block, [&](ValueId phi) { function.replace(phi, function.operand(phi, 0)); });
    if (cfg.successors(cfg.predecessors(block)[0]).size() != 1) continue;
    const BlockId head = joined_to[block] = joined_to[cfg.predecessors(block)[0]];
    function.remove(function.terminator(head));
    for (ValueId id : function.instructions(block)) {
      function.remove(id);
      function.insert(id, head);
    }
    if (const uint32_t count = function.block(block).unroll_count) function.block(head).unroll_count = count;
    changed = true;
  }
  function.resolve_forwards();
  if (!changed) return false;
  for (BlockId block : cfg.order()) {
    for_each_phi(function, block, [&](ValueId phi) {
      for (BlockId& from : function.extras(phi)) from = joined_to[from];
    });
  }
  context.edges_changed();
  return true;
}

// Turns the if or if-else that ends in `join` into selects, if it is small.
bool convert_if(Function& function, const Cfg& cfg, BlockId join) {
  const std::span<const BlockId> ends = cfg.predecessors(join);
  if (ends.size() != 2) return false;
  const auto is_side = [&](BlockId block) {
    return cfg.predecessors(block).size() == 1 && cfg.successors(block).size() == 1;
  };
  const auto head_of = [&](BlockId end) { return is_side(end) ? cfg.predecessors(end)[0] : end; };
  const BlockId head = head_of(ends[0]);
  if (head != head_of(ends[1])) return false;

  unsigned cost = 0;
  for_each_phi(function, join, [&](ValueId phi) { cost += speculation_cost(function[phi]); });
  for (BlockId end : ends) {
    for (ValueId id = function.block(end).first; end != head && id != function.terminator(end);
         id = function[id].next) {
      cost += speculation_cost(function[id]);
      if (cost > kMaxSpeculatedCost || function[id].op == Op::Phi) return false;
    }
  }
  if (cost > kMaxSpeculatedCost) return false;

  const ValueId branch = function.terminator(head);
  const ValueId condition = function.operand(branch, 0);
  const auto end_of = [&](BlockId target) { return target == join ? head : target; };
  const BlockId true_end = end_of(function.extras(branch)[0]);
  const BlockId false_end = end_of(function.extras(branch)[1]);
  Inserter at(function);
  at.move_before(branch);
  for (BlockId end : {true_end, false_end}) {
    if (end == head) continue;
    for (ValueId id : function.instructions(end)) {
      function.remove(id);
      if (!is_terminator(function[id].op)) at.place(id);
    }
  }
  for_each_phi(function, join, [&](ValueId phi) {
    const Flags flags = function[phi].flags;
    function.replace(
        phi, at.select(condition, function.phi_input(phi, true_end), function.phi_input(phi, false_end), flags));
  });
  branch_instead(function, head, join);
  return true;
}

// Unrolling needs such a test to stay a branch of its own.
bool may_count_trips(const Function& function, ValueId branch) {
  const ValueId condition = function.operand(branch, 0);
  if (function[condition].op != Op::ICmp || function[function.operand(condition, 1)].op != Op::Constant) return false;
  ValueId counter = function.operand(condition, 0);
  if (is_integer_binary(function[counter].op)) counter = function.operand(counter, 0);
  if (function[counter].op != Op::Phi) return false;
  const std::span<const ValueId> inputs = function.operands(counter);
  return std::any_of(inputs.begin(), inputs.end(), [&](ValueId id) { return function[id].op == Op::Constant; });
}

void drop_phi_input(Function& function, ValueId phi, BlockId from) {
  absl::InlinedVector<uint32_t, kMaxEdgesToMerge> inputs, blocks;
  for (uint32_t i = 0; i < function[phi].num_operands; ++i) {
    if (function.extras(phi)[i] == from) continue;
    inputs.push_back(function.operand(phi, i));
    blocks.push_back(function.extras(phi)[i]);
  }
  function.set_operands(phi, inputs, blocks);
}

// Makes one branch of `a && b` or `a || b`: `second` follows only `first`, is small, and shares a target with it.
bool merge_branches(Function& function, const Cfg& cfg, BlockId first, BlockId second) {
  const ValueId outer = function.terminator(first);
  const ValueId inner = function.terminator(second);
  if (function[outer].op != Op::CondBr || function[inner].op != Op::CondBr) return false;
  const bool goes_on_if = function.extras(outer)[0] == second;
  const BlockId shared = function.extras(outer)[goes_on_if];
  const bool skips_if = function.extras(inner)[0] == shared;
  const BlockId other = function.extras(inner)[skips_if];
  if (function.extras(inner)[!skips_if] != shared || may_count_trips(function, outer) ||
      may_count_trips(function, inner) ||
      std::max(cfg.predecessors(shared).size(), cfg.predecessors(other).size()) > kMaxEdgesToMerge) {
    return false;
  }
  const auto differs = [&](ValueId phi) { return function.phi_input(phi, first) != function.phi_input(phi, second); };
  unsigned cost = 0;
  for (ValueId id = function.block(second).first; id != inner && cost <= kMaxSpeculatedCost; id = function[id].next) {
    cost += speculation_cost(function[id]);
  }
  for_each_phi(function, shared, [&](ValueId phi) { cost += differs(phi) ? speculation_cost(function[phi]) : 0; });
  if (cost > kMaxSpeculatedCost) return false;

  Inserter at(function);
  at.move_before(outer);
  for (ValueId id : function.instructions(second)) {
    function.remove(id);
    if (id != inner) at.place(id);
  }
  // A select, unlike `and`, ignores poison from the test that would not have run.
  const ValueId condition = function.operand(outer, 0);
  const auto choose = [&](ValueId after_second, ValueId otherwise) {
    return goes_on_if ? at.select(condition, after_second, otherwise) : at.select(condition, otherwise, after_second);
  };
  for_each_phi(function, shared, [&](ValueId phi) {
    if (differs(phi)) {
      const ValueId input = choose(function.phi_input(phi, second), function.phi_input(phi, first));
      const std::span<const BlockId> sources = function.extras(phi);
      function.operands(phi)[std::find(sources.begin(), sources.end(), first) - sources.begin()] = input;
    }
    drop_phi_input(function, phi, second);
  });
  for_each_phi(function, other, [&](ValueId phi) { std::ranges::replace(function.extras(phi), second, first); });
  const ValueId merged = choose(function.operand(inner, 0), function.constant(kI1, skips_if));
  function.set_operands(outer, Inserter::Operands{merged},
                        Inserter::Operands{skips_if ? shared : other, skips_if ? other : shared});
  if (const uint32_t count = function.block(second).unroll_count) function.block(first).unroll_count = count;
  return true;
}

bool merge_conditions(Context& context) {
  const Cfg& cfg = context.cfg();
  Scratch<BlockId> merged_into = context.table<BlockId>(cfg.num_blocks());
  bool changed = false;
  for (BlockId block : cfg.order()) {
    const std::span<const BlockId> sources = cfg.predecessors(block);
    const bool is_merged = sources.size() == 1 && merge_branches(context.function, cfg, merged_into[sources[0]], block);
    merged_into[block] = is_merged ? merged_into[sources[0]] : block;
    changed |= is_merged;
  }
  if (changed) context.edges_changed();
  return changed;
}

bool convert_ifs(Context& context) {
  const Cfg& cfg = context.cfg();
  bool changed = false;
  for (BlockId block : cfg.order()) changed |= convert_if(context.function, cfg, block);
  if (changed) context.edges_changed();
  return changed;
}

}  // namespace

bool remove_unreachable(Context& context) {
  Function& function = context.function;
  bool changed = false;
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    const ValueId branch = function.terminator(block);
    if (branch == kNoValue || function[branch].op != Op::CondBr) continue;
    if (const BlockId target = known_target(function, branch); target != kNoBlock) {
      branch_instead(function, block, target);
      changed = true;
    }
  }
  if (changed) context.edges_changed();
  const Cfg& cfg = context.cfg();
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    if (cfg.is_reachable(block)) continue;
    changed |= function.terminator(block) != kNoValue;
    for (ValueId id : function.instructions(block)) function.remove(id);
  }
  return drop_lost_inputs(context) || changed;
}

bool simplify_cfg(Context& context) {
  bool changed = remove_unreachable(context);
  changed |= join_blocks(context);
  for (int round = 0; round < kMaxIfNesting && context.options.optimize; ++round) {
    const bool has_merged = merge_conditions(context);
    if (!convert_ifs(context) && !has_merged) break;
    join_blocks(context);
    changed = true;
  }
  return changed;
}

}  // namespace gcnisel::ir
