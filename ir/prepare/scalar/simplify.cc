// One walk down the dominator tree. A branch is folded as soon as its condition is, and phis ignore the edges that have
// gone by then, so that a whole unrolled loop folds in one run.
//
// Most runs follow a pass that has only added instructions. They pass over each old one whose operands stay, and so
// leave it to the DAG to merge it with a new one. But the passes on addresses need equal ones merged before that.
#include <algorithm>
#include <bit>

#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"
#include "ir/prepare/scalar/fold.h"

namespace gcnisel::ir {
namespace {

class Simplifier {
 public:
  explicit Simplifier(Context& context)
      : context_(context),
        function_(context.function),
        cfg_(context.cfg()),
        dominators_(context.dominators()),
        is_live_(context.table<uint8_t>(function_.num_blocks(), false)),
        memory_at_end_(context.table<uint32_t>(function_.num_blocks())),
        first_new_(context.num_simplified),
        has_new_addresses_(std::exchange(context.has_new_addresses, false)),
        room_(function_.num_values() - (has_new_addresses_ ? 0 : first_new_ - first_new_ / 8)),
        seen_(context.table<Seen>(std::bit_ceil(room_ + room_ / 2 + 1))) {}

  bool run() {
    for (BlockId block : dominators_.order()) {
      const std::span<const BlockId> sources = cfg_.predecessors(block);
      const auto enters = [&](BlockId from) {
        return !dominators_.dominates(block, from) && may_be_taken(from, block);
      };
      if (block != 0 && std::none_of(sources.begin(), sources.end(), enters)) continue;
      is_live_[block] = true;
      memory_ = sources.size() == 1 ? memory_at_end_[sources[0]] : ++last_memory_;
      for (ValueId id : function_.instructions(block)) {
        if (id >= first_new_ || needs_another_look(id)) visit(id, block);
      }
      memory_at_end_[block] = memory_;
    }
    context_.num_simplified = function_.num_values();
    if (!folded_branch_) {
      function_.resolve_forwards_in_phis();
      return changed_;
    }
    // With edges gone, a phi's only input may come later in the walk, and have been replaced in its turn.
    function_.resolve_forwards();
    context_.edges_changed();
    remove_unreachable(context_);
    return true;
  }

 private:
  struct Seen {
    ValueId id = kNoValue;
    uint32_t tag = 0;  // Of a load, the state of memory. Of any other, more of its hash, which spares most comparisons.
  };

  bool may_be_taken(BlockId from, BlockId to) const {
    if (dominators_.position(from) >= dominators_.position(to)) return true;
    const std::span<const BlockId> targets = function_.successors(from);
    return is_live_[from] && (targets.front() == to || targets.back() == to);
  }

  bool needs_another_look(ValueId id) const {
    const Op op = function_[id].op;
    const bool is_plain = has_trait(op, OpTrait::kPure) || (op == Op::Load && function_[id].access.is_simple());
    if (!is_plain || (has_new_addresses_ && (op == Op::Gep || op == Op::Load || has_trait(op, OpTrait::kResizes))))
      return true;
    return function_.has_forwards() && std::ranges::any_of(function_.operands(id), [&](ValueId operand) {
             return function_[operand].op == Op::Forward;
           });
  }

  void visit(ValueId id, BlockId block) {
    function_.resolve_operands(id);
    const Op op = function_[id].op;
    if (op == Op::CondBr) {
      const Value& condition = function_[function_.operand(id, 0)];
      if (!is_constant(condition.op)) return;
      branch_instead(function_, block, function_.extras(id)[condition.bits == 0]);
      folded_branch_ = true;
      return;
    }
    ValueId replacement = op == Op::Phi ? only_input(id, block) : fold(context_.module, function_, id);
    if (replacement == kNoValue) {
      const Value& value = function_[id];
      if (is_pure(value)) {
        replacement = find_equal(id, 0);
      } else if (op == Op::Load && value.access.is_simple()) {
        const bool is_fixed = function_.type_of(function_.operand(id, 0)).address_space() == AddressSpace::Constant;
        replacement = find_equal(id, is_fixed ? 0 : memory_);
      } else if (!is_terminator(op) && has_effects(value)) {
        memory_ = ++last_memory_;
      }
    }
    if (replacement == kNoValue) return;
    function_.replace(id, replacement);
    changed_ = true;
  }

  ValueId only_input(ValueId phi, BlockId block) {
    ValueId only = kNoValue;
    bool has_undefined = false;
    for (uint32_t i = 0; i < function_[phi].num_operands; ++i) {
      const ValueId input = function_.operand(phi, i);
      if (input == phi || input == only || !may_be_taken(function_.extras(phi)[i], block)) continue;
      if (function_[input].op == Op::Undef || function_[input].op == Op::Poison) {
        has_undefined = true;
      } else if (std::exchange(only, input) != kNoValue) {
        return kNoValue;
      }
    }
    if (only == kNoValue) return function_.undef(function_.type_of(phi));
    const BlockId home = function_[only].block;
    return !has_undefined || home == kNoBlock || (home != block && dominators_.dominates(home, block)) ? only
                                                                                                       : kNoValue;
  }

  bool are_equal(ValueId a, ValueId b) const {
    const Value& first = function_[a];
    const Value& second = function_[b];
    const auto same = [](std::span<const uint32_t> x, std::span<const uint32_t> y) {
      return std::equal(x.begin(), x.end(), y.begin(), y.end());
    };
    if (first.op != second.op || first.type != second.type || first.detail != second.detail) return false;
    if (!same(function_.operands(a), function_.operands(b))) return false;
    if (has_extras(first.op)) return same(function_.extras(a), function_.extras(b));
    if (first.op == Op::Intrinsic) return first.call.intrinsic == second.call.intrinsic;
    return first.op != Op::Gep || first.stride == second.stride;
  }

  // An earlier instruction with the same value. One that does not dominate this will not dominate any later one either,
  // and gives up its place.
  ValueId find_equal(ValueId id, uint32_t memory) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const Value& value = function_[id];
    uint64_t hash = (uint64_t{value.type.id()} << 32 | memory << 8) + static_cast<uint64_t>(value.op);
    for (ValueId operand : function_.operands(id)) hash = (std::rotl(hash, 29) + operand) * kGoldenRatio;
    if (value.op == Op::Gep) hash += value.stride * kGoldenRatio;
    if (has_extras(value.op)) {
      for (uint32_t extra : function_.extras(id)) hash = (std::rotl(hash, 29) + extra) * kGoldenRatio;
    }
    const uint32_t tag = value.op == Op::Load ? memory : static_cast<uint32_t>(hash >> 8);
    for (size_t slot = hash >> 32;; ++slot) {
      Seen& seen = seen_[slot & (seen_.size() - 1)];
      if (seen.id != kNoValue && (seen.tag != tag || !are_equal(seen.id, id))) continue;
      if (seen.id == kNoValue || !dominators_.dominates(function_[seen.id].block, value.block)) {
        if (room_ == 0) return kNoValue;
        --room_;
        seen = {id, tag};
        return kNoValue;
      }
      // It now serves both, so it may promise only what both did.
      Value& earlier = function_[seen.id];
      earlier.flags &= value.flags;
      if (value.op == Op::Load && earlier.access.range != value.access.range) earlier.access.range = 0;
      if (value.op == Op::Intrinsic && earlier.call.range != value.call.range) earlier.call.range = 0;
      return seen.id;
    }
  }

  Context& context_;
  Function& function_;
  const Cfg& cfg_;
  const Dominators& dominators_;
  Scratch<uint8_t> is_live_;
  Scratch<uint32_t> memory_at_end_;
  const ValueId first_new_;
  const bool has_new_addresses_;
  uint32_t room_;  // For more entries in seen_.
  Scratch<Seen> seen_;
  uint32_t memory_ = 0;  // Names the state of memory: it changes with each effect and at each join.
  uint32_t last_memory_ = 0;
  bool changed_ = false;
  bool folded_branch_ = false;
};

}  // namespace

bool simplify(Context& context) { return Simplifier(context).run(); }

}  // namespace gcnisel::ir
