#include "ir/analysis/uniformity.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace gcnisel::ir {
namespace {

constexpr int64_t kBudgetForEachBlock = 64;
constexpr int64_t kLeastBudget = 100'000;

bool is_source_of_divergence(const Function& function, ValueId id) {
  const Value& value = function[id];
  switch (value.op) {
    case Op::Argument: return !function.signature.is_kernel && !function.signature.parameters[id].in_register;
    case Op::Load: {
      // Each lane has its own private memory, at the same addresses.
      const AddressSpace space = function.type_of(function.operand(id, 0)).address_space();
      return space == AddressSpace::Private || space == AddressSpace::Generic;
    }
    case Op::Call:
    case Op::AtomicRmw:
    case Op::CmpXchg: return true;
    case Op::Intrinsic: return has_trait(value.call.intrinsic, kDivergent);
    default: return false;
  }
}

}  // namespace

void Uniformity::compute(const Function& function, const Cfg& cfg, const Layout& layout) {
  function_ = &function;
  layout_ = &layout;
  divergent_values_.assign(function.num_values(), false);
  divergent_joins_.assign(function.num_blocks(), false);
  divergent_loops_.assign(layout.loops.size(), false);
  budget_ = kLeastBudget + kBudgetForEachBlock * function.num_blocks();
  find_frontiers(cfg);

  // One walk settles all that follows from operands alone. Only what is still uniform then needs to be listed as a
  // user.
  users_.clear();
  for (ValueId id = 0; id < function.num_values() && !is_constant(function[id].op); ++id) {
    const Value& value = function[id];
    if (value.calls_any(kUniform)) continue;
    bool is_divergent = is_source_of_divergence(function, id);
    for (ValueId operand : function.operands(id)) is_divergent |= divergent_values_[operand];
    if (is_divergent) {
      divergent_values_[id] = true;
      if (value.op == Op::CondBr) pending_values_.push_back(id);
      continue;
    }
    for (ValueId operand : function.operands(id)) {
      if (is_instruction(function[operand].op)) users_.add(operand, id);
    }
  }
  // The walk has met each loop's phis before the inputs that come round it.
  for (const auto& loop : layout.loops) {
    for (ValueId phi = function.block(loop.header).first; function[phi].op == Op::Phi; phi = function[phi].next) {
      if (std::ranges::any_of(function.operands(phi), [&](ValueId input) { return divergent_values_[input]; }))
        mark_value(phi);
    }
  }
  users_.finish(function.num_values());

  bool is_exact = true;
  while (!pending_values_.empty() || !pending_loops_.empty()) {
    if (!pending_loops_.empty()) {
      const LoopId loop = pending_loops_.back();
      pending_loops_.pop_back();
      for (BlockId exit : exits_[loop]) mark_phis(exit);
      find_joins(layout.loops[loop].parent, exits_[loop]);
    } else {
      const ValueId id = pending_values_.back();
      pending_values_.pop_back();
      for (ValueId user : users_[id]) mark_value(user);
      if (function[id].op == Op::CondBr) find_joins(layout.blocks[function[id].block].loop, function.extras(id));
    }
    if (budget_ < 0 && std::exchange(is_exact, false)) mark_all_control();
  }
}

void Uniformity::find_frontiers(const Cfg& cfg) {
  const Layout& layout = *layout_;
  const auto stays_in = [&](LoopId loop, BlockId block) {
    return loop == kNoLoop || layout.loops[loop].contains(block);
  };
  frontiers_.clear();
  exits_.clear();
  can_leave_.assign(cfg.num_blocks(), false);
  std::vector<BlockId>& last_added = labels_;
  last_added.assign(cfg.num_blocks(), kNoBlock);
  for (BlockId target = 1; target < cfg.num_blocks(); ++target) {
    if (layout.is_header(target)) continue;
    for (BlockId from : cfg.predecessors(target)) {
      for (LoopId loop = layout.blocks[from].loop; !stays_in(loop, target); loop = layout.loops[loop].parent) {
        exits_.add(loop, target);
      }
      for (BlockId block = from; !layout.is_usable(block, target); block = layout.blocks[block].idom) {
        const LoopId loop = layout.blocks[block].loop;
        if (!stays_in(loop, target)) {
          if (std::exchange(can_leave_[block], true)) block = layout.loops[loop].header;  // All above it are marked.
        } else if (std::exchange(last_added[block], target) != target && --budget_ >= 0) {
          frontiers_.add(block, target);
        } else {
          break;
        }
      }
    }
  }
  frontiers_.finish(cfg.num_blocks());
  exits_.finish(static_cast<uint32_t>(layout.loops.size()));
  labels_.assign(cfg.num_blocks(), kNoBlock);
}

void Uniformity::mark_value(ValueId value) {
  if (!std::exchange(divergent_values_[value], true)) pending_values_.push_back(value);
}

void Uniformity::mark_phis(BlockId block) {
  for (ValueId id = function_->block(block).first; (*function_)[id].op == Op::Phi; id = (*function_)[id].next)
    mark_value(id);
}

void Uniformity::mark_loop(LoopId loop) {
  if (!std::exchange(divergent_loops_[loop], true)) pending_loops_.push_back(loop);
}

// Lanes part within `loop`, and go to `starts`.
void Uniformity::find_joins(LoopId loop, std::span<const BlockId> starts) {
  const auto reach = [&](BlockId block, BlockId label) {
    if (labels_[block] == kNoBlock) {
      labels_[block] = label;
      heap_.push_back(block);
      std::push_heap(heap_.begin(), heap_.end(), std::greater());
    } else if (labels_[block] != label) {
      labels_[block] = block;
      if (!std::exchange(divergent_joins_[block], true)) mark_phis(block);
    }
  };
  for (BlockId start : starts) {
    loop == kNoLoop || layout_->loops[loop].contains(start) ? reach(start, start) : mark_loop(loop);
  }
  while (heap_.size() > 1 && budget_ >= 0) {
    std::pop_heap(heap_.begin(), heap_.end(), std::greater());
    const BlockId block = heap_.back();
    heap_.pop_back();
    const BlockId label = std::exchange(labels_[block], kNoBlock);
    if (can_leave_[block]) mark_loop(loop);
    for (BlockId next : frontiers_[block]) reach(next, label);
    budget_ -= 1 + std::ssize(frontiers_[block]);
  }
  for (BlockId block : heap_) labels_[block] = kNoBlock;
  heap_.clear();
}

void Uniformity::mark_all_control() {
  for (LoopId loop = 0; loop < layout_->loops.size(); ++loop) mark_loop(loop);
  for (BlockId block = 1; block < function_->num_blocks(); ++block) {
    if (!layout_->is_header(block)) mark_phis(block);
  }
}

}  // namespace gcnisel::ir
