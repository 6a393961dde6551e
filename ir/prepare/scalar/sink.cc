#include <algorithm>

#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr BlockId kUnused = kNoBlock, kMustStay = kNoBlock - 1;
constexpr uint32_t kMostBitsInFlight = 16 * 32;

class Sinker {
 public:
  explicit Sinker(Context& context)
      : function_(context.function),
        cfg_(context.cfg()),
        loops_(context.loops()),
        values_(context.table<ValueState>(function_.num_values())),
        blocks_(context.table<BlockState>(function_.num_blocks())) {}

  // Backwards, so that an instruction's users have found their places before it does.
  bool run() {
    survey();
    bool changed = false;
    for (auto block = cfg_.order().rbegin(); block != cfg_.order().rend(); ++block) {
      is_followed_by_effect_ = false;
      for (ValueId id = function_.terminator(*block), previous; id != kNoValue && function_[id].op != Op::Phi;
           id = previous) {
        previous = function_[id].previous;
        changed |= visit(id, *block);
      }
    }
    return changed;
  }

 private:
  struct ValueState {
    BlockId used_in = kUnused;
    bool awaits_load = false;       // It comes from a load under a branch, which nothing has waited for yet.
    bool has_user_delayed = false;  // Its user has moved past such loads.
  };
  struct BlockState {
    ValueId top = kNoValue;
    uint32_t guarded_bits = 0;  // That such loads have brought, up to this block's start.
  };

  bool is_far_load(ValueId id) const {
    return function_[id].op == Op::Load && function_.type_of(function_.operand(id, 0)).bits() == 64;
  }

  void survey() {
    uint32_t guarded_bits = 0;
    for (BlockId block : cfg_.order()) {
      blocks_[block].top = function_.first_non_phi(block);
      for_each_phi(function_, block, [&](ValueId phi) {
        // An input of a phi stays: it would fill the empty side of an if, which then needs its own mask.
        for (ValueId input : function_.operands(phi)) {
          values_[input].used_in = kMustStay;
          values_[phi].awaits_load |= is_far_load(input) && !loops_.is_header(block);
        }
        const Type type = function_.type_of(phi);
        if (values_[phi].awaits_load)
          guarded_bits += type.is_aggregate() ? kMostBitsInFlight : std::max(type.bits(), 32u);
      });
      blocks_[block].guarded_bits = guarded_bits;
      if (guarded_bits == 0) continue;
      for (ValueId id : Function::InstructionRange(function_, blocks_[block].top)) {
        values_[id].awaits_load =
            is_pure(function_[id]) &&
            std::ranges::any_of(function_.operands(id), [&](ValueId operand) { return values_[operand].awaits_load; });
      }
    }
  }

  // Guarded loads are in flight together only if the work on each waits until the last has been issued.
  bool is_worth_delaying(ValueId id, BlockId from, BlockId to) const {
    const uint32_t bits = blocks_[to].guarded_bits - blocks_[from].guarded_bits;
    if (bits == 0 || bits > kMostBitsInFlight) return false;
    const Value& value = function_[id];
    const bool is_fixed_load = value.op == Op::Load && value.access.has(kNeverWritten);
    return values_[id].awaits_load || (values_[id].has_user_delayed && (is_pure(value) || is_fixed_load));
  }

  // Whether it is a load that may move to the end of its block. One from further away should start early.
  bool may_follow(ValueId id) const {
    const Value& value = function_[id];
    return value.op == Op::Load && value.access.is_simple() && !is_followed_by_effect_ &&
           function_.type_of(function_.operand(id, 0)).address_space() == AddressSpace::Local;
  }

  bool visit(ValueId id, BlockId block) {
    const BlockId target = values_[id].used_in;
    const bool may_move = target != block && target < kMustStay && loops_.loop_of(target) == loops_.loop_of(block);
    const bool is_delayed = may_move && is_worth_delaying(id, block, target);
    const bool moves =
        is_delayed || (may_move && cfg_.predecessors(target).size() == 1 &&
                       (is_pure(function_[id]) || (may_follow(id) && cfg_.predecessors(target)[0] == block)));
    is_followed_by_effect_ |= !is_terminator(function_[id].op) && has_effects(function_[id]);
    if (moves) {
      if (blocks_[block].top == id) blocks_[block].top = function_[id].next;
      function_.remove(id);
      function_.insert(id, target, std::exchange(blocks_[target].top, id));
    }
    const BlockId home = function_[id].block;
    for (ValueId operand : function_.operands(id)) {
      ValueState& used = values_[operand];
      used.used_in = used.used_in == kUnused || used.used_in == home ? home : kMustStay;
      used.has_user_delayed |= is_delayed;
    }
    return moves;
  }

  Function& function_;
  const Cfg& cfg_;
  const LoopNest& loops_;
  Scratch<ValueState> values_;
  Scratch<BlockState> blocks_;
  bool is_followed_by_effect_ = false;  // In its block, of the instruction at hand.
};

}  // namespace

bool sink(Context& context) { return context.cfg().order().size() > 1 && Sinker(context).run(); }

}  // namespace gcnisel::ir
