#include "isel/passes/scheduler.h"

#include <algorithm>
#include <utility>

namespace gcnisel::isel {

using namespace machine;

namespace {

// How many instructions a load may pass. This covers memory's latency, and keeps the pass linear.
constexpr size_t kWindow = 160;
// How many more words of the other banks hoisted loads may hold. More would overlap more loads, but risk spills there.
constexpr int kOtherBanksBudget = 32;

bool is_movable_load(const Instr& instr, const InstrInfo& info) {
  return info.has(kLoads) && !info.has(kStores | kHasSideEffects) && (instr.memory & kOrderedMemory) == 0;
}

bool may_alias(const Instr& a, const Instr& b) {
  return (a.memory & b.memory & kAnyMemory) != 0 && (a.object == 0 || b.object == 0 || a.object == b.object);
}

}  // namespace

void Scheduler::run(Function& function, const TargetInfo& target, const Liveness& liveness, Bank scarce_bank,
                    unsigned budget) {
  function_ = &function;
  target_ = &target;
  scarce_bank_ = scarce_bank;
  budget_ = {static_cast<int>(budget), kOtherBanksBudget};
  flags_ = target.flag_registers;
  words_.assign(function.num_words(), {});
  convoy_id_ = block_start_ = 0;

  for (const BlockId id : function.forward()) {
    instrs_ = &function.block(id).instrs;
    const auto is_load = [&](const Instr& instr) { return is_movable_load(instr, target.info(instr)); };
    if (instrs_->size() < 3) continue;
    const auto last_load = std::find_if(instrs_->rbegin(), instrs_->rend() - 1, is_load);
    if (last_load == instrs_->rend() - 1) continue;
    measure(id, liveness, static_cast<size_t>(instrs_->rend() - last_load));
    find_ready_times();
    bool changed = false;
    for (size_t position = 1; position < slots_.size(); ++position) {
      if (is_load((*instrs_)[slots_[position].instr])) changed |= hoist(position);
    }
    forget_uses(id, liveness);
    if (!changed) continue;
    order_.clear();
    for (const Slot& slot : slots_) order_.push_back(slot.instr);
    permute(*instrs_, order_);
  }
}

// Counts the uses of the scarce words, and makes slots for the first instructions. It walks back, so a word is live
// from the first use that is counted up to its definition.
void Scheduler::measure(BlockId block, const Liveness& liveness, size_t num_slots) {
  int live = 0;
  liveness.for_each_live_out(block, [&](Word word) { live += std::exchange(words_[word].uses, 1) == 0; });
  slots_.resize(num_slots);
  bool flag_is_live = false;
  for (size_t i = instrs_->size(); i-- > 0;) {
    const Instr& instr = (*instrs_)[i];
    const InstrInfo& info = target_->info(instr);
    int pressure = live;
    for_each_word(instr.results(), scarce_bank_, [&](Word word) { words_[word].uses != 0 ? --live : ++pressure; });
    for_each_word(instr.sources(), scarce_bank_, [&](Word word) { live += words_[word].uses++ == 0; });
    flag_is_live = (info.implicit_reads & flags_) != 0 || (flag_is_live && (info.implicit_writes & flags_) == 0);
    if (i < num_slots) slots_[i] = {static_cast<uint32_t>(i), 0, {std::max(pressure, live), 0}, flag_is_live};
  }
}

// Of the words that other blocks may see.
void Scheduler::forget_uses(BlockId block, const Liveness& liveness) {
  liveness.for_each_live_out(block, [&](Word word) { words_[word].uses = 0; });
  for (const Word word : liveness.live_in(block)) words_[word].uses = 0;
}

// Finds when each instruction could start if only loads took time.
void Scheduler::find_ready_times() {
  const uint32_t start = block_start_;
  for (Slot& slot : slots_) {
    const Instr& instr = (*instrs_)[slot.instr];
    slot.ready = start;
    const InstrInfo& info = target_->info(instr);
    for (int i = 0; const Operand& source : instr.sources()) {
      if (i++ == info.merged_source() || !source.is_virtual()) continue;
      for_each_word_of(source, [&](Word word) { slot.ready = std::max(slot.ready, words_[word].ready); });
    }
    const uint32_t done = slot.ready + (info.has(kLoads) ? info.latency : 0);
    if (done == start) continue;
    for (const Operand& result : instr.results()) {
      if (result.is_virtual()) for_each_word_of(result, [&](Word word) { words_[word].ready = done; });
    }
    block_start_ = std::max(block_start_, done);
  }
}

bool Scheduler::feeds_convoy(const Instr& instr, const Convoy& convoy) const {
  if (convoy.needs_flag && (target_->info(instr).implicit_writes & flags_) != 0) return true;
  for (const Operand& result : instr.results()) {
    if (!result.is_virtual()) continue;
    for (Word word = result.value; word < result.value + result.words; ++word) {
      if (words_[word].convoy == convoy_id_) return true;
    }
  }
  return false;
}

// A result that only the convoy reads is dead again by the time that the convoy is through.
void Scheduler::join(const Instr& instr, Convoy& convoy) {
  const InstrInfo& info = target_->info(instr);
  for (const Operand& result : instr.results()) {
    for (Word word = result.value; word < result.value + result.words; ++word) {
      const WordState& state = words_[word];
      const bool is_read = state.convoy == convoy_id_;
      if (result.bank == scarce_bank_) {
        convoy.added.scarce += state.uses > (is_read ? state.uses_in_convoy : 0);
      } else {
        convoy.added.others += info.has(kLoads);
      }
    }
  }
  for (const Operand& source : instr.sources()) {
    if (source.is_physical()) convoy.reads |= target_->special_bit(source);
    if (!source.is_virtual()) continue;
    for (Word word = source.value; word < source.value + source.words; ++word) {
      WordState& state = words_[word];
      state.uses_in_convoy = state.convoy == convoy_id_ ? state.uses_in_convoy + 1 : 1;
      state.convoy = convoy_id_;
    }
  }
  if ((info.implicit_writes & flags_) != 0) convoy.needs_flag = false;
  if ((info.implicit_reads & flags_) != 0) convoy.needs_flag = true;
  convoy.reads |= info.implicit_reads;
}

bool Scheduler::blocks(const Slot& slot, const Slot& load_slot) const {
  const Instr& instr = (*instrs_)[slot.instr];
  const Instr& load = (*instrs_)[load_slot.instr];
  const InstrInfo& info = target_->info(instr);
  if (instr.opcode == kArgument) return true;
  // Loads from one memory return in order, so the first to be needed stays first, unless it must start later. A
  // quicker load is passed, unless it can start earlier.
  if (is_movable_load(instr, info)) {
    const unsigned latency = target_->info(load).latency;
    return slot.ready < load_slot.ready + (info.latency >= latency ? latency : 0);
  }
  if (info.has(kHasSideEffects) || (instr.memory & kOrderedMemory) != 0) return true;
  return info.has(kStores) && (load.memory & kInvariantMemory) == 0 && may_alias(instr, load);
}

bool Scheduler::changes_what_it_reads(const Instr& instr, const Convoy& convoy) const {
  return instr.num_results != 0 && instr.result().is_physical() &&
         (convoy.reads & target_->special_bit(instr.result())) != 0;
}

// Only quick arithmetic comes along, and not if an instruction that stays behind reads its flag.
bool Scheduler::may_join(size_t position, const Convoy& convoy) const {
  const InstrInfo& info = target_->info((*instrs_)[slots_[position].instr]);
  const bool flag_is_needed_elsewhere =
      (info.implicit_writes & flags_) != 0 && !convoy.needs_flag && slots_[position + 1].flag_is_live_before;
  return !info.has(kLoads | kStores) && info.latency == 0 && !flag_is_needed_elsewhere;
}

// Adds the convoy's results to the slot's pressure, since they will be live there.
bool Scheduler::may_pass(Slot& slot, const Convoy& convoy) const {
  slot.pressure.scarce += convoy.added.scarce;
  slot.pressure.others += convoy.added.others;
  return (convoy.added.scarce <= 0 || slot.pressure.scarce <= budget_.scarce) && slot.pressure.others <= budget_.others;
}

// Returns whether the load has moved.
bool Scheduler::hoist(size_t position) {
  ++convoy_id_;
  Convoy convoy;
  join((*instrs_)[slots_[position].instr], convoy);
  moved_.assign(1, slots_[position]);
  passed_.clear();
  // As they were at the highest place where the convoy can stop: not between the setting of a flag and its use.
  size_t num_moved = 0;
  size_t num_passed = 0;

  for (size_t distance = 1; distance <= std::min(position, kWindow); ++distance) {
    const Slot& slot = slots_[position - distance];
    const Instr& instr = (*instrs_)[slot.instr];
    if (blocks(slot, slots_[position]) || changes_what_it_reads(instr, convoy)) break;
    if (feeds_convoy(instr, convoy)) {
      if (!may_join(position - distance, convoy)) break;
      join(instr, convoy);
      moved_.push_back(slot);
      continue;
    }
    if (!may_pass(passed_.emplace_back(slot), convoy)) break;
    if (!slot.flag_is_live_before && !convoy.needs_flag) {
      num_moved = moved_.size();
      num_passed = passed_.size();
    }
  }
  if (num_passed != 0) put_convoy_before_passed(position + 1, num_moved, num_passed);
  return num_passed != 0;
}

void Scheduler::put_convoy_before_passed(size_t end, size_t num_moved, size_t num_passed) {
  const Pressure on_arrival = passed_[num_passed - 1].pressure;
  auto out = slots_.begin() + static_cast<ptrdiff_t>(end - num_moved - num_passed);
  for (size_t i = num_moved; i-- > 0; ++out) {
    *out = moved_[i];
    out->pressure = on_arrival;
  }
  for (size_t i = num_passed; i-- > 0; ++out) *out = passed_[i];
}

}  // namespace gcnisel::isel
