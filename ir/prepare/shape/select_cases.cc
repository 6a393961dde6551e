#include <algorithm>
#include <bit>

#include "absl/container/inlined_vector.h"
#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"
#include "ir/prepare/shape/speculation.h"

namespace gcnisel::ir {
namespace {

// Within these, selects take no longer than the branches of a uniform switch, and far less than those of any other.
constexpr size_t kMaxCases = 16;
constexpr size_t kMaxSparseCases = 8;
constexpr unsigned kMaxSelectedWords = 32;
constexpr uint32_t kMaxPhiInputs = 64;  // Each switch rewrites them all.

class CaseSelector {
 public:
  explicit CaseSelector(Context& context)
      : function_(context.function), at_(function_), entered_from_(context.table(function_.num_blocks(), kNoBlock)) {
    for (BlockId block = 0; block < function_.num_blocks(); ++block) {
      if (function_.terminator(block) == kNoValue) continue;
      for (const BlockId target : function_.successors(block)) {
        BlockId& from = entered_from_[target];
        from = from == kNoBlock || from == block ? block : target;
      }
    }
  }

  bool convert(BlockId block) {
    head_ = block;
    const ValueId branch = function_.terminator(block);
    value_ = function_.operand(branch, 0);
    if (!find_cases(branch) || !is_cheap()) return false;

    at_.move_before(branch);
    for (const BlockId side : sides_) {
      for (const ValueId id : function_.instructions(side)) {
        function_.remove(id);
        if (!is_terminator(function_[id].op)) at_.place(id);
      }
    }
    bit_tests_.assign(function_.type_of(value_).bits(), kNoValue);
    for_each_phi(function_, join_, [&](ValueId phi) { replace_inputs(phi, choose(phi)); });
    branch_instead(function_, head_, join_);
    return true;
  }

 private:
  struct Case {
    uint64_t value;
    BlockId end;  // Where its edge into the join starts.
  };

  // Follows one edge of the switch to the join, through at most one block of its own. kNoBlock if it goes elsewhere.
  BlockId follow(BlockId target) {
    const ValueId branch = function_.terminator(target);
    const bool is_side = target != head_ && entered_from_[target] == head_ && function_[branch].op == Op::Br &&
                         function_.block(target).unroll_count == 0;
    const BlockId join = is_side ? function_.extras(branch)[0] : target;
    if (join == head_ || (join_ != kNoBlock && join != join_)) return kNoBlock;
    join_ = join;
    if (is_side && std::ranges::count(sides_, target) == 0) sides_.push_back(target);
    return is_side ? target : head_;
  }

  bool find_cases(ValueId branch) {
    const std::span<const BlockId> targets = function_.extras(branch);
    if (targets.size() < 2 || targets.size() > kMaxCases + 1 || function_.type_of(value_).bits() > 64) return false;
    join_ = otherwise_ = kNoBlock;
    sides_.clear();
    cases_.clear();
    if (function_[function_.block(targets[0]).first].op != Op::Unreachable) {
      otherwise_ = follow(targets[0]);
      if (otherwise_ == kNoBlock) return false;
    }
    for (uint32_t i = 1; i < targets.size(); ++i) {
      cases_.push_back({function_[function_.operand(branch, i)].bits, follow(targets[i])});
      if (cases_.back().end == kNoBlock) return false;
    }
    std::ranges::sort(cases_, {}, &Case::value);
    return true;
  }

  bool is_sparse() const {
    return otherwise_ != kNoBlock && cases_.back().value - cases_.front().value >= cases_.size();
  }

  bool differs(ValueId phi) const {
    const ValueId common = function_.phi_input(phi, otherwise_ != kNoBlock ? otherwise_ : cases_[0].end);
    return std::ranges::any_of(cases_, [&](const Case& one) { return function_.phi_input(phi, one.end) != common; });
  }

  bool is_cheap() const {
    unsigned work = 0;
    for (const BlockId side : sides_) {
      for (ValueId id = function_.block(side).first; id != function_.terminator(side); id = function_[id].next) {
        const Op op = function_[id].op;
        const bool only_names_lane = op == Op::ExtractElement && function_[function_.operand(id, 1)].op == Op::Constant;
        work += only_names_lane ? 0 : speculation_cost(function_[id]);
        if (op == Op::Phi || work > kMaxSpeculatedCost) return false;
      }
    }
    size_t words = 0;
    for (ValueId id = function_.block(join_).first; function_[id].op == Op::Phi; id = function_[id].next) {
      if (function_[id].num_operands > kMaxPhiInputs) return false;
      if (differs(id)) words += speculation_cost(function_[id]) * cases_.size();
    }
    return words <= kMaxSelectedWords && (!is_sparse() || cases_.size() <= kMaxSparseCases);
  }

  ValueId compare(Predicate predicate, ValueId value, uint64_t bound) {
    return at_.compare(predicate, value, at_.constant_like(value, bound));
  }

  ValueId choose(ValueId phi) {
    if (!differs(phi)) return function_.phi_input(phi, cases_[0].end);
    if (otherwise_ == kNoBlock) return choose_by_bits(phi, cases_);
    ValueId chosen = function_.phi_input(phi, otherwise_);
    if (!is_sparse()) {
      const ValueId index = at_.with_constant(Op::Sub, value_, cases_[0].value);
      const ValueId is_a_case = compare(Predicate::Ule, index, cases_.size() - 1);
      return at_.select(is_a_case, choose_by_bits(phi, cases_), chosen);
    }
    for (const Case& one : cases_) {
      chosen = at_.select(compare(Predicate::Eq, value_, one.value), function_.phi_input(phi, one.end), chosen);
    }
    return chosen;
  }

  // The value is one of the cases, so the highest bit in which they differ splits them, and its test is shared.
  ValueId choose_by_bits(ValueId phi, std::span<const Case> cases) {
    if (cases.front().value == cases.back().value) return function_.phi_input(phi, cases[0].end);
    const unsigned bit = std::bit_width(cases.front().value ^ cases.back().value) - 1;
    const size_t num_clear = std::ranges::count_if(cases, [&](const Case& one) { return (one.value >> bit & 1) == 0; });
    const ValueId if_clear = choose_by_bits(phi, cases.first(num_clear));
    const ValueId if_set = choose_by_bits(phi, cases.subspan(num_clear));
    if (if_clear == if_set) return if_clear;
    if (bit_tests_[bit] == kNoValue) {
      bit_tests_[bit] = compare(Predicate::Ne, at_.with_constant(Op::And, value_, uint64_t{1} << bit), 0);
    }
    return at_.select(bit_tests_[bit], if_set, if_clear);
  }

  void replace_inputs(ValueId phi, ValueId chosen) {
    absl::InlinedVector<uint32_t, kMaxPhiInputs> inputs{chosen}, blocks{head_};
    for (uint32_t i = 0; i < function_[phi].num_operands; ++i) {
      const BlockId from = function_.extras(phi)[i];
      if (from == head_ || std::ranges::count(sides_, from) != 0) continue;
      inputs.push_back(function_.operand(phi, i));
      blocks.push_back(from);
    }
    function_.set_operands(phi, inputs, blocks);
  }

  Function& function_;
  Inserter at_;
  Scratch<BlockId> entered_from_;  // By block: its one predecessor, or itself if it has several.

  BlockId head_ = kNoBlock;
  ValueId value_ = kNoValue;
  BlockId join_ = kNoBlock;
  BlockId otherwise_ = kNoBlock;  // The default's end; none if it is unreachable.
  absl::InlinedVector<Case, kMaxCases> cases_;
  absl::InlinedVector<BlockId, kMaxCases + 1> sides_;
  absl::InlinedVector<ValueId, 64> bit_tests_;
};

}  // namespace

bool select_cases(Context& context) {
  if (!context.contents.switches) return false;
  const Function& function = context.function;
  CaseSelector selector(context);
  bool changed = false;
  const Cfg& cfg = context.cfg();
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    if (!cfg.is_reachable(block)) continue;  // A phi need have no input for it.
    const ValueId branch = function.terminator(block);
    if (branch != kNoValue && function[branch].op == Op::Switch) changed |= selector.convert(block);
  }
  if (changed) context.edges_changed();
  return changed;
}

}  // namespace gcnisel::ir
