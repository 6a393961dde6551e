#include "isel/passes/pressure_order.h"

#include <algorithm>

namespace gcnisel::isel {

using namespace machine;

namespace {

template <typename Visit>
void for_each_virtual_word(std::span<const Operand> operands, const Visit& visit) {
  for (const Operand& operand : operands) {
    if (operand.is_virtual()) for_each_word_of(operand, visit);
  }
}

bool orders_memory(const Instr& instr, const InstrInfo& info) {
  return info.has(kStores | kHasSideEffects | kTerminator) || (instr.memory & kOrderedMemory) != 0 ||
         (instr.num_results != 0 && instr.result().is_physical());
}

}  // namespace

void PressureOrder::start(Function& function, const TargetInfo& target, const Liveness& liveness, Bank bank) {
  function_ = &function;
  target_ = &target;
  liveness_ = &liveness;
  bank_ = bank;
  survey_ = 0;
  words_.assign(function.num_words(), {});
}

PressureOrder::WordState& PressureOrder::state(Word word) {
  if (words_[word].survey != survey_) words_[word] = {survey_};
  return words_[word];
}

// Returns how many instructions add to a tuple.
unsigned PressureOrder::survey() {
  unsigned num_terms = 0;
  ++survey_;
  const std::vector<Instr>& instrs = function_->block(block_).instrs;
  items_.assign(instrs.size(), {});
  reads_.clear();
  liveness_->for_each_live_out(block_, [&](Word word) { state(word).lives_on = true; });
  for (uint32_t index = 0; index < instrs.size(); ++index) {
    const Instr& instr = instrs[index];
    const InstrInfo& info = target_->info(instr);
    Item& item = items_[index];
    item.first_read = static_cast<uint32_t>(reads_.size());
    for_each_virtual_word(instr.sources(), [&](Word word) {
      WordState& used = state(word);
      reads_.push_back({word, used.definition});
      ++used.uses_left;
      used.users ^= index;
      if (used.definition == kNone) return;
      item.depth = std::max(item.depth, items_[used.definition].depth + 1);
      item.step = std::max(item.step, items_[used.definition].step);
    });
    item.end_of_reads = static_cast<uint32_t>(reads_.size());
    item.adds_to_tuple = info.tied_source >= 0 && instr.result().words > 2 && !info.has(kLoads | kHasSideEffects);
    item.step += item.adds_to_tuple;
    num_terms += item.adds_to_tuple;
    for_each_virtual_word(instr.results(), [&](Word word) { state(word).definition = index; });
    const bool reads_special = (info.implicit_reads & ~target_->ambient_registers) != 0 ||
                               std::ranges::any_of(instr.sources(), [&](const Operand& source) {
                                 return source.is_physical() && target_->special_bit(source) != 0;
                               });
    item.is_fixed = orders_memory(instr, info) || instr.opcode == kArgument || info.implicit_writes != 0 ||
                    (reads_special && !info.has(kLoads));
  }
  return num_terms;
}

uint32_t PressureOrder::deepest_missing_input(uint32_t index) {
  uint32_t deepest = kNone;
  for (const auto [word, input] : reads_of(index)) {
    if (input != kNone && !items_[input].is_placed &&
        (deepest == kNone || items_[input].depth > items_[deepest].depth)) {
      deepest = input;
    }
  }
  return deepest;
}

bool PressureOrder::frees_a_register(uint32_t index) {
  const Instr& instr = function_->block(block_).instrs[index];
  const Item& item = items_[index];
  if (item.is_fixed || (item.adds_to_tuple && !open_terms_.empty()) || index > next_boundary_ ||
      target_->info(instr).has(kLoads))
    return false;
  if (deepest_missing_input(index) != kNone) return false;
  int freed = 0;
  for_each_word(instr, operands_[index].sources,
                [&](Word word) { freed += words_[word].uses_left == 1 && !words_[word].lives_on; });
  for_each_word(instr, operands_[index].results, [&](Word) { --freed; });
  return freed >= 0;
}

void PressureOrder::append(uint32_t index) {
  items_[index].is_placed = true;
  order_.push_back(index);
  for (const Read& read : reads_of(index)) {
    --words_[read.word].uses_left;
    words_[read.word].users ^= index;
  }
}

// Nothing may come between an instruction and its extra operands. Returns that instruction's index.
uint32_t PressureOrder::demand_with_extra_operands(uint32_t first) {
  uint32_t owner = first;
  for (; is_extra_operand(function_->block(block_).instrs[owner].opcode); ++owner) {
    for (uint32_t input = 0; (input = deepest_missing_input(owner)) != kNone;) demand(input);
  }
  for (uint32_t index = first; index <= owner; ++index) append(index);
  return owner;
}

void PressureOrder::find_next_boundary(uint32_t from) {
  const std::vector<Instr>& instrs = function_->block(block_).instrs;
  next_boundary_ = from;
  while (next_boundary_ < instrs.size() && !target_->info(instrs[next_boundary_]).has(kSchedulingBoundary))
    ++next_boundary_;
}

void PressureOrder::place(uint32_t first, bool with_followers) {
  candidates_.assign(1, first);
  while (!candidates_.empty()) {
    const uint32_t index = candidates_.back();
    candidates_.pop_back();
    if (items_[index].is_placed || (index != first && !frees_a_register(index))) continue;
    const Instr& instr = function_->block(block_).instrs[index];
    append(index);
    const auto consider_last_user = [&](Word word) {
      if (words_[word].uses_left == 1) candidates_.push_back(words_[word].users);
    };
    for_each_word(instr, operands_[index].sources, consider_last_user);
    if (with_followers) for_each_virtual_word(instr.results(), consider_last_user);
  }
}

void PressureOrder::demand(uint32_t root) {
  stack_.assign(1, root);
  while (!stack_.empty()) {
    const uint32_t index = stack_.back();
    const uint32_t input = items_[index].is_placed ? kNone : deepest_missing_input(index);
    if (input != kNone) {
      stack_.push_back(input);
      continue;
    }
    stack_.pop_back();
    place(index, true);
  }
}

void PressureOrder::demand_terms_in_step() {
  std::ranges::stable_sort(open_terms_, {}, [&](uint32_t index) { return items_[index].step; });
  for (const uint32_t term : open_terms_) demand(term);
  open_terms_.clear();
}

// Returns false if the block must stay as it is.
bool PressureOrder::find_order(bool in_step) {
  const std::vector<Instr>& instrs = function_->block(block_).instrs;
  order_.clear();
  open_terms_.clear();
  open_loads_.clear();
  const auto last = static_cast<uint32_t>(instrs.size() - 1);
  // The branch's flag must stay next to it, so all else comes before that.
  const uint32_t end = instrs[last].opcode == kBranch && instrs[last].source(0).is_physical() ? last - 1 : last;
  find_next_boundary(0);
  for (uint32_t index = 0, region = 0; index < end; ++index) {
    const InstrInfo& info = target_->info(instrs[index]);
    if (instrs[index].opcode == kArgument) {
      place(index, false);
      continue;
    }
    if (instrs[index].opcode == kResult || instrs[index].opcode == kCall) return false;  // These must stay together.
    if (in_step && items_[index].adds_to_tuple) open_terms_.push_back(index);
    if (orders_memory(instrs[index], info)) {
      demand_terms_in_step();
      for (const uint32_t load : open_loads_) demand(load);
      open_loads_.clear();
    }
    if (index == next_boundary_) {
      for (; region <= index; ++region) demand(region);
      find_next_boundary(region);
    }
    if (is_extra_operand(instrs[index].opcode)) index = demand_with_extra_operands(index);
    if (items_[index].is_fixed) demand(index);
    if (info.has(kLoads)) open_loads_.push_back(index);
  }
  demand_terms_in_step();
  for (uint32_t index = 0; index < end; ++index) {
    for_each_word(instrs[index], operands_[index].results, [&](Word word) {
      if (words_[word].lives_on) demand(index);
    });
  }
  for (uint32_t index = 0; index <= last; ++index) {
    if (!items_[index].is_placed) demand(index);
  }
  return true;
}

// It gives up at `to_beat`.
unsigned PressureOrder::pressure_of_order(unsigned to_beat) {
  const std::vector<Instr>& instrs = function_->block(block_).instrs;
  live_.reset(function_->num_words());
  liveness_->for_each_live_out(block_, [&](Word word) { live_.insert(word); });
  unsigned pressure = 0;
  for (auto index = order_.rbegin(); index != order_.rend() && pressure < to_beat; ++index)
    pressure = std::max(pressure, Liveness::step_back(live_, instrs[*index], operands_[*index]));
  return pressure;
}

unsigned PressureOrder::reorder(BlockId block, unsigned to_beat) {
  block_ = block;
  operands_ = liveness_->operands(block);
  best_order_.clear();
  for (const bool in_step : {false, true}) {
    const unsigned num_terms = survey();
    if (!find_order(in_step)) break;
    if (const unsigned pressure = pressure_of_order(to_beat); pressure < to_beat) {
      to_beat = pressure;
      best_order_.swap(order_);
    }
    if (num_terms < 2) break;
  }
  if (best_order_.empty()) return liveness_->pressure(block);
  permute(function_->block(block).instrs, best_order_);
  return to_beat;
}

}  // namespace gcnisel::isel
