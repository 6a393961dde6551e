#include "target/amdgpu/passes/waits/scoreboard.h"

#include <algorithm>
#include <bit>

namespace gcnisel::amdgpu {
namespace {

unsigned counter_of(unsigned key) { return key / kNumRegisterIndices; }

}  // namespace

void InFlight::clear() {
  registers.clear();
  orderings = {};
  scalar_reads = 0;
  vccz_is_stale = false;
}

bool InFlight::join(const InFlight& other) {
  bool grew = (other.vccz_is_stale && !vccz_is_stale) || (other.scalar_reads & ~scalar_reads) != 0;
  scalar_reads |= other.scalar_reads;
  vccz_is_stale |= other.vccz_is_stale;
  for (unsigned counter = 0; counter < orderings.size(); ++counter) {
    grew |= (other.orderings[counter] & ~orderings[counter]) != 0;
    orderings[counter] |= other.orderings[counter];
  }
  auto own = registers.begin();
  for (const Register& theirs : other.registers) {
    while (own != registers.end() && own->key < theirs.key) ++own;
    if (own == registers.end() || own->key != theirs.key) {
      own = registers.insert(own, theirs);
      grew = true;
    } else if (theirs.later < own->later) {
      own->later = theirs.later;
      grew = true;
    }
  }
  return grew;
}

Scoreboard::Scoreboard(const Counters& counters)
    : num_counters_(counters.size), serials_(size_t{num_counters_} * kNumRegisterIndices) {
  for (unsigned counter = 0; counter < num_counters_; ++counter) max_wait_[counter] = counters.list[counter].max() - 1;
}

void Scoreboard::load(const InFlight& state) {
  orderings_ = state.orderings;
  busy_counters_ = 0;
  finished_ = issued_;
  for (unsigned counter = 0; counter < num_counters_; ++counter) issued_[counter] += max_wait_[counter] + 1;
  marked_.clear();
  for (const auto [key, later] : state.registers) mark(key, issued_[counter_of(key)] - later);
}

void Scoreboard::store(InFlight& state) {
  state.orderings = orderings_;
  state.registers.clear();
  std::erase_if(marked_, [&](uint16_t key) { return serials_[key] <= finished_[counter_of(key)]; });
  std::ranges::sort(marked_);
  for (const uint16_t key : marked_) {
    if (!state.registers.empty() && state.registers.back().key == key) continue;
    state.registers.push_back({key, later_than(counter_of(key), serials_[key])});
  }
}

void Scoreboard::mark(unsigned key, uint64_t serial) {
  const unsigned counter = counter_of(key);
  serials_[key] = serial;
  may_be_awaited_[key % kNumRegisterIndices] = true;
  newest_[counter] = std::max(newest_[counter], serial);
  busy_counters_ |= 1u << counter;
  marked_.push_back(static_cast<uint16_t>(key));
}

void Scoreboard::issue(unsigned counter, Ordering ordering, const machine::Operand& target) {
  orderings_[counter] |= ordering;
  ++issued_[counter];
  if (!target.is_physical()) return;
  const unsigned first = counter * kNumRegisterIndices + register_index(target);
  for (unsigned key = first; key < first + target.words; ++key) mark(key, issued_[counter]);
}

void Scoreboard::require_of_each_counter(unsigned counters, const machine::Operand& physical, Waitcnt& wait) {
  bool is_awaited = false;
  for (unsigned rest = busy_counters_; rest != 0; rest &= rest - 1) {
    const unsigned counter = std::countr_zero(rest);
    const uint64_t* first = &serials_[counter * kNumRegisterIndices + register_index(physical)];
    const uint64_t serial = *std::max_element(first, first + physical.words);
    if (serial <= finished_[counter]) continue;
    is_awaited = true;
    if ((counters >> counter & 1) != 0)
      wait.tighten(counter, orderings_[counter] == kInOrder ? later_than(counter, serial) : 0);
  }
  if (!is_awaited) may_be_awaited_[register_index(physical)] = false;
}

void Scoreboard::apply(const Waitcnt& wait) {
  for (unsigned counter = 0; counter < num_counters_; ++counter) {
    const uint8_t count = wait.counts[counter];
    if (count > max_wait_[counter] || (count != 0 && orderings_[counter] != kInOrder)) continue;
    finished_[counter] = std::max(finished_[counter], issued_[counter] - count);
    if (newest_[counter] <= finished_[counter]) busy_counters_ &= ~(1u << counter);
    if (count == 0) orderings_[counter] = 0;
  }
}

}  // namespace gcnisel::amdgpu
