#include "isel/passes/interleaver.h"

#include <algorithm>

namespace gcnisel::isel {

using namespace machine;

namespace {

// How many instructions a filler may pass. More would join longer chains, but each wait costs a look at all of them.
constexpr uint32_t kLookAhead = 32;

bool is_special(const Operand& operand) { return operand.is_physical(); }

}  // namespace

void Interleaver::run(Function& function, const TargetInfo& target, std::span<const Timing> timings,
                      const Liveness& liveness, Bank scarce_bank, unsigned budget) {
  function_ = &function;
  target_ = &target;
  liveness_ = &liveness;
  timings_ = timings;
  scarce_bank_ = scarce_bank;
  budget_ = static_cast<int>(budget);
  now_ = side_unit_is_free_ = 0;
  words_.assign(function.num_words() + 1, {});
  for (const BlockId id : function.forward()) {
    if (function.block(id).instrs.size() <= 3) continue;
    survey(id);
    reorder(function.block(id));
    liveness.for_each_live_out(id, [&](Word word) { words_[word].uses_left = 0; });
  }
}

void Interleaver::survey(BlockId block) {
  const std::vector<Instr>& instrs = function_->block(block).instrs;
  live_.reset(function_->num_words());
  liveness_->for_each_live_out(block, [&](Word word) {
    live_.insert(word);
    words_[word].uses_left = 1;
  });
  slots_.resize(instrs.size());
  for (size_t i = instrs.size(); i-- > 0;) {
    const Instr& instr = instrs[i];
    const InstrInfo& info = target_->info(instr);
    const OperandSet scarce = OperandSet::of(instr, scarce_bank_);
    for_each_word(instr, scarce.sources, [&](Word word) { ++words_[word].uses_left; });
    for (const Operand& result : instr.results()) {
      if (result.is_virtual()) for_each_word_of(result, [&](Word word) { words_[word].ready = kNotYet; });
    }
    slots_[i] = {
        .newest_source = newest_source(instr),
        .pressure = static_cast<uint16_t>(Liveness::step_back(live_, instr, scarce)),
        .may_move = !info.has(kLoads | kStores | kHasSideEffects | kTerminator) && info.implicit_writes == 0 &&
                    (info.implicit_reads & ~target_->ambient_registers) == 0 &&
                    std::ranges::none_of(instr.operands, is_special),
        .may_be_passed = !info.has(kHasSideEffects | kSchedulingBoundary | kTerminator) && instr.opcode != kArgument &&
                         !target_->changes_lanes(instr),
    };
  }
}

void Interleaver::reorder(Block& block) {
  const std::span<const Instr> instrs = block.instrs;
  order_.clear();
  for (uint32_t next = 0; next < instrs.size();) {
    if (slots_[next].is_issued) {
      ++next;
      continue;
    }
    const Time start = earliest_start(instrs[next]);
    const uint32_t chosen = start > now_ ? choose_filler(instrs, next, start) : next;
    order_.push_back(chosen);
    issue(instrs[chosen], chosen == next ? start : earliest_start(instrs[chosen]));
    slots_[chosen].is_issued = true;
  }
  permute(block.instrs, order_);
}

// The one that only has to be made, and need not be ready; or -1.
int Interleaver::passed_on_source(const Instr& instr) const {
  const InstrInfo& info = target_->info(instr);
  return timings_[instr.opcode].side_unit != 0 ? info.tied_source : info.merged_source();
}

// Without any, it is a word past the function's, which is always ready.
Word Interleaver::newest_source(const Instr& instr) const {
  const int passed_on = passed_on_source(instr);
  Word end = 0;
  for (int i = 0; const Operand& source : instr.sources()) {
    if (i++ != passed_on && source.is_virtual()) end = std::max<Word>(end, source.value + source.words);
  }
  return end == 0 ? function_->num_words() : end - 1;
}

// At least kNotYet if a source has not been made.
Interleaver::Time Interleaver::earliest_start(const Instr& instr) const {
  const Timing timing = timings_[instr.opcode];
  const int passed_on = passed_on_source(instr);
  Time start = std::max(now_, timing.side_unit != 0 ? side_unit_is_free_ : 0);
  for (int i = 0; const Operand& source : instr.sources()) {
    const bool waits = i++ != passed_on;
    if (!source.is_virtual()) continue;
    for_each_word_of(source, [&](Word word) {
      if (waits || words_[word].ready == kNotYet) start = std::max(start, words_[word].ready + timing.lead);
    });
  }
  return start;
}

int Interleaver::added_pressure(const Instr& instr) const {
  int added = 0;
  for_each_word(instr.results(), scarce_bank_, [&](Word) { ++added; });
  for_each_word(instr.sources(), scarce_bank_, [&](Word word) { added -= words_[word].uses_left == 1; });
  return added;
}

// The first of the instructions that can start soonest, and before `until`; or else the waiting one.
uint32_t Interleaver::choose_filler(std::span<const Instr> instrs, uint32_t waiting, Time until) {
  uint32_t best = waiting;
  int added_by_best = 0;
  int highest = 0;
  for (uint32_t i = waiting, passed = 0; i < instrs.size() && passed < kLookAhead && until > now_; ++i) {
    const Slot& slot = slots_[i];
    if (slot.is_issued) continue;
    const bool may_fill = slot.may_move && i != waiting && words_[slot.newest_source].ready < until;
    if (const Time start = may_fill ? earliest_start(instrs[i]) : kNotYet; start < until) {
      if (const int added = added_pressure(instrs[i]); added <= 0 || highest + added <= budget_) {
        best = i;
        added_by_best = added;
        until = start;
      }
    }
    if (!slot.may_be_passed) break;
    highest = std::max<int>(highest, slot.pressure);
    ++passed;
  }
  for (uint32_t i = waiting; i < best; ++i) slots_[i].pressure += added_by_best;
  return best;
}

void Interleaver::issue(const Instr& instr, Time start) {
  const Timing timing = timings_[instr.opcode];
  now_ = start + timing.issue;
  if (timing.side_unit != 0) side_unit_is_free_ = start + timing.side_unit;
  for_each_word(instr.sources(), scarce_bank_, [&](Word word) { --words_[word].uses_left; });
  for (const Operand& result : instr.results()) {
    if (!result.is_virtual()) continue;
    const bool is_flag = target_->banks[result.bank].edges != target_->banks[scarce_bank_].edges;
    const Time ready = now_ + (is_flag ? timing.flag_delay : timing.delay);
    for_each_word_of(result, [&](Word word) { words_[word].ready = ready; });
  }
}

}  // namespace gcnisel::isel
