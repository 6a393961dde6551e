#include "isel/passes/interleaver.h"

#include <algorithm>
#include <utility>

namespace gcnisel::isel {

using namespace machine;

namespace {

// How many instructions a filler may pass. More would join longer chains, but each wait costs a look at all of them.
constexpr uint32_t kLookAhead = 32;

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
  always_ = function.num_words();
  never_ = always_ + 1;
  words_.assign(never_ + 1, {});
  words_[never_].ready = kNotYet;
  for (const BlockId id : function.forward()) {
    if (function.block(id).instrs.size() <= 3) continue;
    survey(id);
    reorder(function.block(id));
    liveness.for_each_live_out(id, [&](Word word) { words_[word].uses_left = 0; });
  }
}

bool Interleaver::may_move(const Instr& instr) const {
  const InstrInfo& info = target_->info(instr);
  return !info.has(kLoads | kStores | kHasSideEffects | kTerminator) && info.implicit_writes == 0 &&
         (info.implicit_reads & ~target_->ambient_registers) == 0;
}

// It walks back, so a word is live from the first use that is counted up to its definition.
void Interleaver::survey(BlockId block) {
  const std::span<const Instr> instrs = function_->block(block).instrs;
  int live = peak_ = 0;
  liveness_->for_each_live_out(block, [&](Word word) { live += std::exchange(words_[word].uses_left, 1) == 0; });
  slots_.resize(instrs.size());
  for (auto index = static_cast<uint32_t>(instrs.size()), reach = index; index-- > 0;) {
    const Instr& instr = instrs[index];
    bool is_movable = may_move(instr),
         changes_lanes = (target_->info(instr).implicit_writes & target_->ambient_registers) != 0;
    int pressure = live;
    for (const Operand& result : instr.results()) {
      if (!result.is_virtual()) {
        is_movable = false;
        changes_lanes = target_->changes_lanes(instr);
        continue;
      }
      for_each_word_of(result, [&, is_scarce = result.bank == scarce_bank_](Word word) {
        words_[word].ready = kNotYet;
        if (is_scarce) words_[word].uses_left != 0 ? --live : ++pressure;
      });
    }
    for (const Operand& source : instr.sources()) {
      is_movable &= !source.is_physical();
      if (source.is_virtual(scarce_bank_))
        for_each_word_of(source, [&](Word word) { live += words_[word].uses_left++ == 0; });
    }
    pressure = std::max(pressure, live);
    peak_ = std::max(peak_, pressure);
    if (target_->info(instr).has(kHasSideEffects | kSchedulingBoundary | kTerminator) || instr.opcode == kArgument ||
        changes_lanes) {
      reach = index + 1;
    }
    slots_[index] = {is_movable ? always_ : never_, reach, static_cast<uint16_t>(pressure)};
  }
}

void Interleaver::reorder(Block& block) {
  const std::span<const Instr> instrs = block.instrs;
  order_.clear();
  bool has_moved = false;
  for (uint32_t next = 0; next < instrs.size();) {
    if (slots_[next].is_issued) {
      ++next;
      continue;
    }
    const Time start = earliest_start(instrs[next], slots_[next].awaited);
    const uint32_t chosen = start > now_ ? choose_filler(instrs, next, start) : next;
    issue(instrs[chosen], chosen == next ? start : earliest_start(instrs[chosen], slots_[chosen].awaited));
    order_.push_back(chosen);
    has_moved |= chosen != next;
    slots_[chosen].is_issued = true;
    slots_[chosen].awaited = never_;
  }
  if (has_moved) permute(block.instrs, order_);
}

// At least kNotYet if a source has not been made. `awaited` becomes the source that is ready last.
Interleaver::Time Interleaver::earliest_start(const Instr& instr, Word& awaited) const {
  const Timing timing = timings_[instr.opcode];
  Time start = 0;
  awaited = always_;
  for (int i = 0; const Operand& source : instr.sources()) {
    const bool waits = i++ != timing.passed_on;
    if (!source.is_virtual()) continue;
    for_each_word_of(source, [&](Word word) {
      const Time ready = words_[word].ready + timing.lead;
      if (ready < start || (!waits && ready < kNotYet)) return;
      start = ready;
      awaited = waits ? word : always_;
    });
  }
  return std::max({start, now_, timing.side_unit != 0 ? side_unit_is_free_ : 0});
}

int Interleaver::added_pressure(const Instr& instr) const {
  int added = 0;
  for_each_word(instr.results(), scarce_bank_, [&](Word) { ++added; });
  for_each_word(instr.sources(), scarce_bank_, [&](Word word) { added -= words_[word].uses_left == 1; });
  return added;
}

// Whether so many more words may be live beside these instructions.
bool Interleaver::has_room(int added, uint32_t first, uint32_t end) const {
  return added <= 0 || peak_ + added <= budget_ || std::all_of(&slots_[first], &slots_[end], [&](const Slot& slot) {
           return slot.is_issued || slot.pressure + added <= budget_;
         });
}

// The first of the instructions that can start soonest, and before `until`; or else the waiting one.
uint32_t Interleaver::choose_filler(std::span<const Instr> instrs, uint32_t waiting, Time until) {
  uint32_t best = waiting;
  int added_by_best = 0;
  // All that have been issued lie before this end too.
  const uint32_t end = std::min(slots_[waiting].reach, static_cast<uint32_t>(order_.size()) + kLookAhead);
  for (uint32_t i = waiting + 1; i < end; ++i) {
    if (words_[slots_[i].awaited].ready >= until) continue;
    const Time start = earliest_start(instrs[i], slots_[i].awaited);
    if (start >= until) continue;
    const int added = added_pressure(instrs[i]);
    if (!has_room(added, waiting, i)) continue;
    best = i;
    added_by_best = added;
    until = start;
    if (until <= now_) break;
  }
  for (uint32_t i = waiting; i < best && added_by_best != 0; ++i) {
    slots_[i].pressure += added_by_best;
    if (!slots_[i].is_issued) peak_ = std::max<int>(peak_, slots_[i].pressure);
  }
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
