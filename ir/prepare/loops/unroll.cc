// The trip count is found by running the loop's counter. The copies keep their branches, for simplify to fold.
#include <algorithm>
#include <numeric>

#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"
#include "ir/prepare/scalar/fold.h"

namespace gcnisel::ir {
namespace {

// The most instructions that a loop may grow to. Constant indices let a private array live in registers, and let group
// memory accesses share an address and merge.
constexpr uint64_t kPlainLimit = 300;
constexpr uint64_t kLdsLimit = 1000;
constexpr uint64_t kPrivateArrayLimit = 2700;
constexpr uint64_t kRequestedLimit = 32'000;
constexpr uint64_t kFunctionLimit = 200'000;
constexpr uint32_t kMaxArrayBytes = 1024;
constexpr int kMaxExpressionDepth = 4;

struct Plan {
  LoopId loop;
  BlockId test;   // The block whose branch ends the count.
  bool exits_if;  // Its condition then.
  uint64_t num_copies;
};

class Planner {
 public:
  Planner(const Function& function, const LoopNest& loops, LoopId loop)
      : function_(function), loops_(loops), loop_(loop) {}

  // `room` shrinks by the size of the copies.
  std::optional<Plan> plan(uint64_t& room) {
    for (BlockId block : loops_.blocks(loop_)) {
      const std::span<const BlockId> targets = function_.successors(block);
      if (loops_.loop_of(block) != loop_ || !loops_.dominates_latch(block)) continue;
      const bool exits_if = !loops_.contains(loop_, targets.front());
      if (!exits_if && loops_.contains(loop_, targets.back())) continue;
      const ValueId condition = function_.operand(function_.terminator(block), 0);
      if (!find_counter(condition)) continue;
      if (size_ == 0) measure();
      if (const uint64_t copies = count_trips(condition, exits_if, std::min(limit_, room) / size_)) {
        room -= copies * size_;
        return Plan{loop_, block, exits_if, copies};
      }
    }
    return std::nullopt;
  }

 private:
  bool find_counter(ValueId condition) {
    counter_ = condition;
    for (int depth = 0; depth < kMaxExpressionDepth && is_evaluable(counter_); ++depth)
      counter_ = function_.operand(counter_, 0);
    return function_[counter_].op == Op::Phi && function_[counter_].block == loops_.header(loop_) &&
           function_[function_.phi_input(counter_, loops_.preheader(loop_))].op == Op::Constant;
  }

  bool is_evaluable(ValueId id) const {
    const Op op = function_[id].op;
    if (has_trait(op, OpTrait::kResizes)) return true;
    return (is_integer_binary(op) || op == Op::ICmp) && function_[function_.operand(id, 1)].op == Op::Constant;
  }

  std::optional<Uint128> evaluate(ValueId id, Uint128 count, int depth = 0) const {
    if (id == counter_) return count;
    if (function_[id].op == Op::Constant) return function_.constant_bits(id);
    if (depth == kMaxExpressionDepth || !is_evaluable(id)) return std::nullopt;
    const std::optional<Uint128> left = evaluate(function_.operand(id, 0), count, depth + 1);
    if (!left) return std::nullopt;
    const Value& value = function_[id];
    const unsigned bits = function_.type_of(function_.operand(id, 0)).bits();
    if (is_cast(value.op))
      return (value.op == Op::SExt ? sign_extend(*left, bits) : *left) & low_mask(value.type.bits());
    const Uint128 right = function_.constant_bits(function_.operand(id, 1));
    if (value.op == Op::ICmp) return fold_compare(value.predicate(), *left, right, bits);
    return fold_binary(value.op, *left, right, bits);
  }

  // How often the header runs; 0 if that is unknown or above `most`.
  uint64_t count_trips(ValueId condition, bool exits_if, uint64_t most) const {
    const ValueId next = function_.phi_input(counter_, loops_.latch(loop_));
    std::optional<Uint128> count = function_.constant_bits(function_.phi_input(counter_, loops_.preheader(loop_)));
    for (uint64_t trips = 1; trips <= std::min(most, most_trips_) && count; ++trips, count = evaluate(next, *count)) {
      const std::optional<Uint128> outcome = evaluate(condition, *count);
      if (!outcome) break;
      if ((*outcome != 0) == exits_if) return trips;
    }
    return 0;
  }

  uint64_t limit_for(ValueId gep) const {
    if (!loops_.contains(loop_, function_[function_.operand(gep, 1)].block)) return kPlainLimit;
    if (function_.type_of(gep).address_space() == AddressSpace::Local) return kLdsLimit;
    for (int depth = 0; depth < kMaxExpressionDepth && function_[gep].op == Op::Gep; ++depth)
      gep = function_.operand(gep, 0);
    return function_[gep].op == Op::Alloca && function_[gep].slot.size <= kMaxArrayBytes ? kPrivateArrayLimit
                                                                                         : kPlainLimit;
  }

  void measure() {
    uint32_t request = 0;
    bool has_inner_loops = false;
    for (BlockId block : loops_.blocks(loop_)) {
      has_inner_loops |= loops_.loop_of(block) != loop_;
      if (loops_.loop_of(block) == loop_) request = std::max(request, function_.block(block).unroll_count);
      for (ValueId id : function_.instructions(block)) {
        const Op op = function_[id].op;
        size_ += op != Op::Phi && op != Op::Br;
        if (op == Op::Gep) limit_ = std::max(limit_, limit_for(id));
      }
    }
    if (has_inner_loops && limit_ != kPrivateArrayLimit) limit_ = 0;
    if (request != 0) {
      limit_ = kRequestedLimit;
      most_trips_ = request == 1 ? 1 : uint64_t{request} + 1;  // A test at the top runs once more than the body.
    }
  }

  const Function& function_;
  const LoopNest& loops_;
  LoopId loop_;
  ValueId counter_ = kNoValue;
  uint64_t size_ = 0;
  uint64_t limit_ = kPlainLimit;
  uint64_t most_trips_ = UINT64_MAX;
};

class Unroller {
 public:
  explicit Unroller(Context& context)
      : function_(context.function),
        loops_(context.loops()),
        copy_of_(context.table<ValueId>(function_.num_values())),
        carried_(context.list<ValueId>()),
        exits_(context.list<Exit>()),
        inputs_(context.list<ValueId>()),
        sources_(context.list<BlockId>()) {
    std::iota(copy_of_.begin(), copy_of_.end(), 0);
  }

  // The loop itself becomes unreachable.
  void unroll(const Plan& plan) {
    const BlockId header = loops_.header(plan.loop);
    BlockId previous = loops_.preheader(plan.loop);
    exits_.clear();
    for (uint64_t copy = 0; copy < plan.num_copies; ++copy) {
      carry_phis(header, copy == 0 ? loops_.preheader(plan.loop) : loops_.latch(plan.loop));
      first_copy_ = function_.num_blocks();
      branch_instead(function_, previous, first_copy_);
      copy_blocks(plan.loop);
      const ValueId condition = function_.constant(kI1, plan.exits_if == (copy + 1 == plan.num_copies));
      function_.operands(function_.terminator(copy_of_block(plan.loop, plan.test)))[0] = condition;
      previous = function_.num_blocks() - 1;
    }
    function_[function_.terminator(previous)].op = Op::Unreachable;
    function_.set_operands(function_.terminator(previous), {});
    feed_exit_phis();
  }

 private:
  struct Exit {
    ValueId phi;
    BlockId from;
    ValueId input;
    auto operator<=>(const Exit&) const = default;
  };

  BlockId copy_of_block(LoopId loop, BlockId block) const {
    return first_copy_ + loops_.position(block) - loops_.position(loops_.header(loop));
  }

  void carry_phis(BlockId header, BlockId from) {
    carried_.clear();
    for_each_phi(function_, header, [&](ValueId phi) { carried_.push_back(copy_of_[function_.phi_input(phi, from)]); });
    size_t i = 0;
    for_each_phi(function_, header, [&](ValueId phi) { copy_of_[phi] = carried_[i++]; });
  }

  void copy_blocks(LoopId loop) {
    for (BlockId block : loops_.blocks(loop)) {
      const BlockId copy = function_.add_block(function_.block(block).location);
      if (loops_.loop_of(block) != loop) function_.block(copy).unroll_count = function_.block(block).unroll_count;
      for (ValueId id : function_.instructions(block)) {
        if (block == loops_.header(loop) && function_[id].op == Op::Phi) continue;
        function_.insert(copy_of_[id] = function_.clone(function_, id), copy);
      }
    }
    for (BlockId copy = first_copy_; copy < function_.num_blocks(); ++copy) {
      for (ValueId id : function_.instructions(copy)) {
        for (ValueId& operand : function_.operands(id)) operand = copy_of_[operand];
        if (function_[id].op != Op::Phi && !is_terminator(function_[id].op)) continue;
        for (BlockId& other : function_.extras(id)) {
          if (loops_.contains(loop, other)) {
            other = copy_of_block(loop, other);
            continue;
          }
          for_each_phi(function_, other, [&](ValueId phi) {
            exits_.push_back({phi, copy, copy_of_[function_.operand(phi, 0)]});
          });
        }
      }
    }
  }

  void feed_exit_phis() {
    std::sort(exits_.begin(), exits_.end());
    for (auto exit = exits_.begin(); exit != exits_.end();) {
      const ValueId phi = exit->phi;
      inputs_.clear();
      sources_.clear();
      for (; exit != exits_.end() && exit->phi == phi; ++exit) {
        inputs_.push_back(exit->input);
        sources_.push_back(exit->from);
      }
      function_.set_operands(phi, inputs_, sources_);
    }
  }

  Function& function_;
  const LoopNest& loops_;
  Scratch<ValueId> copy_of_;
  Scratch<ValueId> carried_;
  Scratch<Exit> exits_;
  Scratch<ValueId> inputs_;
  Scratch<BlockId> sources_;
  BlockId first_copy_ = kNoBlock;
};

}  // namespace

bool unroll_loops(Context& context) {
  const LoopNest& loops = context.loops();
  Scratch<Plan> plans = context.list<Plan>();
  Scratch<uint8_t> holds_planned = context.table<uint8_t>(loops.num_loops(), false);
  uint64_t room = kFunctionLimit - context.unrolled_size;
  for (LoopId loop = loops.num_loops(); loop-- > 0;) {
    const std::optional<Plan> plan =
        holds_planned[loop] ? std::nullopt : Planner(context.function, loops, loop).plan(room);
    if (plan) plans.push_back(*plan);
    if ((plan || holds_planned[loop]) && loops.parent(loop) != kNoLoop) holds_planned[loops.parent(loop)] = true;
  }
  if (plans.empty()) return false;
  context.unrolled_size = kFunctionLimit - room;

  close_loops(context);
  if (!context.status().ok()) return false;
  Unroller unroller(context);
  for (const Plan& plan : plans) unroller.unroll(plan);
  context.edges_changed();
  remove_unreachable(context);
  return true;
}

}  // namespace gcnisel::ir
