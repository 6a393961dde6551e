// The trip count is found by running the loop's counter. The copies keep their branches, for simplify to fold.
//
// A loop that is too long to vanish may be widened: its body is repeated within a new loop, and the iterations that are
// left over go before that. So 131 iterations become 3, and then 8 times 16.
#include <algorithm>
#include <bit>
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
constexpr uint64_t kLimitOfEachDecision = 200;  // On top, up to the last limit, for what the counter decides.
constexpr uint64_t kFewTrips = 4, kFewTripsLimit = 600;
constexpr uint64_t kRequestedLimit = 32'000;
constexpr uint64_t kWidenedLimit = 200;
constexpr uint64_t kFunctionLimit = 200'000;
constexpr uint64_t kMostWidenedCopies = 32;
constexpr uint64_t kMostCountedTrips = 1 << 14;  // Each takes a step of the compiler's time.
constexpr uint32_t kMaxArrayBytes = 1024;
constexpr int kMaxExpressionDepth = 4;

struct Plan {
  LoopId loop;
  BlockId test;   // The block whose branch ends the count.
  bool exits_if;  // Its condition then.
  uint64_t num_copies;
  uint64_t num_looped = 0;  // Of those, at their end.
};

// Whether it usually becomes no instruction: it renames lanes, or is a part of an address that the copies will share.
bool is_free_in_a_copy(Op op) {
  return op == Op::Phi || op == Op::Br || op == Op::Gep || op == Op::Bitcast || op == Op::ExtractElement ||
         op == Op::InsertElement || op == Op::Shuffle || has_trait(op, OpTrait::kResizes);
}

// The largest number up to `most` that leaves few iterations over.
uint64_t copies_in_widened_loop(uint64_t trips, uint64_t most) {
  const uint64_t power = std::bit_floor(most);
  for (uint64_t copies = most; 2 * copies > power; --copies) {
    if (trips % copies == 0 && (copies % 4 == 0 || copies < 8)) return copies;
  }
  return trips % power <= power / 2 ? power : power / 2;
}

class Planner {
 public:
  Planner(Context& context, LoopId loop)
      : function_(context.function), cfg_(context.cfg()), loops_(context.loops()), loop_(loop) {}

  // `room` shrinks by the size of the copies.
  std::optional<Plan> plan_unrolling(uint64_t& room) {
    for (BlockId block : loops_.blocks(loop_)) {
      if (!is_counted_test(block)) continue;
      if (size_ == 0) measure();
      const uint64_t few = limit_ == 0 ? 0 : std::min(kFewTrips, kFewTripsLimit / cost_);
      if (const uint64_t copies = count_trips(std::min(std::max(limit_ / cost_, few), room / size_))) {
        room -= copies * size_;
        return Plan{loop_, block, exits_if_, copies};
      }
    }
    return std::nullopt;
  }

  // For an innermost loop whose test is at its bottom.
  std::optional<Plan> plan_widening(uint64_t& room) {
    const BlockId latch = loops_.latch(loop_), test = cfg_.predecessors(latch)[0];
    if (cfg_.predecessors(latch).size() != 1 || function_.block(latch).first != function_.terminator(latch) ||
        !is_counted_test(test))
      return std::nullopt;
    measure();
    const uint64_t most = std::min(kWidenedLimit / cost_, kMostWidenedCopies);
    if (!has_loads_ || has_inner_loops_ || most_trips_ != UINT64_MAX || most < 2 || 2 * most * size_ > room)
      return std::nullopt;
    const uint64_t trips = count_trips(kMostCountedTrips);
    if (trips < 4) return std::nullopt;
    const uint64_t looped = copies_in_widened_loop(trips, std::min(most, trips / 2));
    if (looped < 2) return std::nullopt;
    const uint64_t copies = trips % looped + looped;
    room -= copies * size_;
    return Plan{loop_, test, exits_if_, copies, looped};
  }

 private:
  // Whether each iteration passes the block, and may leave there by a test of a counter that starts at a constant.
  bool is_counted_test(BlockId block) {
    const std::span<const BlockId> targets = function_.successors(block);
    if (loops_.loop_of(block) != loop_ || !loops_.dominates_latch(block)) return false;
    exits_if_ = !loops_.contains(loop_, targets.front());
    if (!exits_if_ && loops_.contains(loop_, targets.back())) return false;
    condition_ = function_.operand(function_.terminator(block), 0);
    return find_counter(condition_);
  }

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

  // A counter that rises from `count` to a constant compares alike until it is near. Returns how many trips that takes,
  // and the step of each.
  std::pair<uint64_t, uint64_t> trips_far_below_bound(ValueId next, Uint128 count) const {
    if (function_[next].op != Op::Add || function_.operand(next, 0) != counter_ || !is_evaluable(next) ||
        function_[condition_].op != Op::ICmp)
      return {};
    const ValueId compared = function_.operand(condition_, 0);
    const Int128 step = function_.signed_constant(function_.operand(next, 1));
    const Int128 bound = function_.signed_constant(function_.operand(condition_, 1));
    if ((compared != counter_ && compared != next) || step <= 0 || bound <= 0 || bound > INT64_MAX ||
        count >= static_cast<Uint128>(bound))
      return {};
    const auto trips = static_cast<uint64_t>((bound - static_cast<Int128>(count)) / step);
    return {trips - std::min<uint64_t>(trips, 2), static_cast<uint64_t>(step)};
  }

  // How often the header runs; 0 if that is unknown or above `most`.
  uint64_t count_trips(uint64_t most) const {
    const ValueId next = function_.phi_input(counter_, loops_.latch(loop_));
    std::optional<Uint128> count = function_.constant_bits(function_.phi_input(counter_, loops_.preheader(loop_)));
    for (uint64_t trips = 1; trips <= std::min(most, most_trips_) && count; ++trips, count = evaluate(next, *count)) {
      const std::optional<Uint128> outcome = evaluate(condition_, *count);
      if (!outcome) break;
      if ((*outcome != 0) == exits_if_) return trips;
      const auto [skipped, step] = trips_far_below_bound(next, *count);
      trips += skipped;
      *count += Uint128{skipped} * step;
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

  // Whether a copy would know the condition, or a part of it.
  bool follows_counter(ValueId condition, int depth = 0) const {
    const Op op = function_[condition].op;
    if (op == Op::ICmp) return condition != condition_ && evaluate(condition, 0).has_value();
    return (op == Op::And || op == Op::Or) && depth < kMaxExpressionDepth &&
           (follows_counter(function_.operand(condition, 0), depth + 1) ||
            follows_counter(function_.operand(condition, 1), depth + 1));
  }

  // Whether the copies fold it into another instruction: a step of an index becomes an offset, and a choice between the
  // two sides of its comparison an extreme.
  bool is_absorbed(ValueId id) const {
    const std::span<const ValueId> operands = function_.operands(id);
    if (function_[id].op == Op::Select) {
      return function_[operands[0]].op == Op::ICmp &&
             std::ranges::is_permutation(operands.subspan(1), function_.operands(operands[0]));
    }
    const auto is_invariant = [&](ValueId operand) {
      return function_[operand].block != kNoBlock && !loops_.contains(loop_, function_[operand].block);
    };
    return function_[id].op == Op::Add && std::ranges::count(operands, counter_) == 1 &&
           std::ranges::any_of(operands, is_invariant);
  }

  void measure() {
    uint32_t request = 0;
    uint64_t decisions = 0;
    for (BlockId block : loops_.blocks(loop_)) {
      has_inner_loops_ |= loops_.loop_of(block) != loop_;
      if (loops_.loop_of(block) == loop_) request = std::max(request, function_.block(block).unroll_count);
      for (ValueId id : function_.instructions(block)) {
        const Op op = function_[id].op;
        size_ += op != Op::Phi && op != Op::Br;
        cost_ += !is_free_in_a_copy(op) && !is_absorbed(id);
        has_loads_ |= op == Op::Load;
        decisions += (op == Op::CondBr || op == Op::Select) && follows_counter(function_.operand(id, 0));
        if (op == Op::Gep) limit_ = std::max(limit_, limit_for(id));
      }
    }
    constexpr uint64_t kCostOfCounting = 3;  // A sum, a comparison and a branch.
    cost_ = std::max(cost_, kCostOfCounting + 1) - kCostOfCounting;
    if (has_inner_loops_ && limit_ != kPrivateArrayLimit) limit_ = decisions = 0;
    limit_ = std::min(limit_ + decisions * kLimitOfEachDecision, kPrivateArrayLimit);
    if (request != 0) {
      limit_ = kRequestedLimit;
      most_trips_ = request == 1 ? 1 : uint64_t{request} + 1;  // A test at the top runs once more than the body.
    }
  }

  const Function& function_;
  const Cfg& cfg_;
  const LoopNest& loops_;
  LoopId loop_;
  ValueId counter_ = kNoValue;
  ValueId condition_ = kNoValue;
  bool exits_if_ = false;
  bool has_loads_ = false;
  bool has_inner_loops_ = false;
  uint64_t size_ = 0;
  uint64_t cost_ = 0;  // The part of that which each copy will keep.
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
        new_phis_(context.list<ValueId>()),
        exits_(context.list<Exit>()),
        inputs_(context.list<ValueId>()),
        sources_(context.list<BlockId>()) {
    std::iota(copy_of_.begin(), copy_of_.end(), 0);
  }

  // The loop itself becomes unreachable.
  void unroll(const Plan& plan) {
    const BlockId header = loops_.header(plan.loop);
    BlockId previous = loops_.preheader(plan.loop);
    BlockId new_header = kNoBlock;
    exits_.clear();
    for (uint64_t copy = 0; copy < plan.num_copies; ++copy) {
      carry_phis(header, copy == 0 ? loops_.preheader(plan.loop) : loops_.latch(plan.loop));
      if (copy + plan.num_looped == plan.num_copies) previous = new_header = open_loop(header, previous);
      first_copy_ = function_.num_blocks();
      branch_instead(function_, previous, first_copy_);
      copy_blocks(plan.loop);
      const bool is_last = copy + 1 == plan.num_copies;
      if (!is_last || plan.num_looped == 0) {
        const ValueId condition = function_.constant(kI1, plan.exits_if == is_last);
        function_.operands(function_.terminator(copy_of_block(plan.loop, plan.test)))[0] = condition;
      }
      previous = function_.num_blocks() - 1;
    }
    if (plan.num_looped != 0) {
      close_loop(plan.loop, new_header, previous);
    } else {
      function_[function_.terminator(previous)].op = Op::Unreachable;
      function_.set_operands(function_.terminator(previous), {});
    }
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

  // Returns a new header, whose phis start with what the copies so far have carried.
  BlockId open_loop(BlockId header, BlockId previous) {
    Inserter at(function_);
    at.set_location(function_.block(header).location);
    const BlockId new_header = at.add_block();
    branch_instead(function_, previous, new_header);
    at.move_to(new_header);
    at.branch(new_header);
    new_phis_.clear();
    for_each_phi(function_, header, [&](ValueId phi) {
      new_phis_.push_back(copy_of_[phi] = at.phi(new_header, function_.type_of(phi), Inserter::Operands{copy_of_[phi]},
                                                 Inserter::Operands{previous}));
    });
    return new_header;
  }

  void close_loop(LoopId loop, BlockId new_header, BlockId new_latch) {
    branch_instead(function_, new_latch, new_header);
    carry_phis(loops_.header(loop), loops_.latch(loop));
    for (size_t i = 0; i < new_phis_.size(); ++i)
      function_.add_phi_inputs(new_phis_[i], Inserter::Operands{carried_[i]}, Inserter::Operands{new_latch});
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
  Scratch<ValueId> new_phis_;
  Scratch<Exit> exits_;
  Scratch<ValueId> inputs_;
  Scratch<BlockId> sources_;
  BlockId first_copy_ = kNoBlock;
};

bool repeat_bodies(Context& context, std::optional<Plan> (Planner::*make_plan)(uint64_t& room)) {
  const LoopNest& loops = context.loops();
  Scratch<Plan> plans = context.list<Plan>();
  Scratch<uint8_t> holds_planned = context.table<uint8_t>(loops.num_loops(), false);
  uint64_t room = kFunctionLimit - context.unrolled_size;
  for (LoopId loop = loops.num_loops(); loop-- > 0;) {
    Planner planner(context, loop);
    const std::optional<Plan> plan = holds_planned[loop] ? std::nullopt : (planner.*make_plan)(room);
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

}  // namespace

bool unroll_loops(Context& context) { return repeat_bodies(context, &Planner::plan_unrolling); }
bool widen_loops(Context& context) { return repeat_bodies(context, &Planner::plan_widening); }

}  // namespace gcnisel::ir
