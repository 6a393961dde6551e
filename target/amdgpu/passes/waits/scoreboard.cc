#include "target/amdgpu/passes/waits/scoreboard.h"

#include <algorithm>

namespace gcnisel::amdgpu {
namespace {

Counter counter_of(unsigned key) { return static_cast<Counter>(key / kNumRegisterIndices); }

}  // namespace

void InFlight::clear() {
  registers.clear();
  traffic = {};
  scalar_reads = 0;
  vccz_is_stale = false;
}

bool InFlight::join(const InFlight& other) {
  bool grew = (other.vccz_is_stale && !vccz_is_stale) || (other.scalar_reads & ~scalar_reads) != 0;
  scalar_reads |= other.scalar_reads;
  vccz_is_stale |= other.vccz_is_stale;
  for (const Counter counter : kCounters) {
    grew |= (other.traffic[counter] & ~traffic[counter]) != 0;
    traffic[counter] |= other.traffic[counter];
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

void Scoreboard::load(const InFlight& state, const Subtarget& subtarget) {
  max_wait_ = {static_cast<uint8_t>(subtarget.max_vmcnt - 1), Waitcnt::kMaxExp - 1, Waitcnt::kMaxLgkm - 1};
  traffic_ = state.traffic;
  newest_ = {};
  finished_ = issued_;
  for (const Counter counter : kCounters) issued_[counter] += max_wait_[counter] + 1;
  marked_.clear();
  for (const auto [key, later] : state.registers) mark(counter_of(key), key, issued_[counter_of(key)] - later);
}

void Scoreboard::store(InFlight& state) {
  state.traffic = traffic_;
  state.registers.clear();
  std::erase_if(marked_, [&](uint16_t key) { return serials_[key] <= finished_[counter_of(key)]; });
  std::ranges::sort(marked_);
  for (const uint16_t key : marked_) {
    if (!state.registers.empty() && state.registers.back().key == key) continue;
    state.registers.push_back({key, later_than(counter_of(key), serials_[key])});
  }
}

void Scoreboard::mark(Counter counter, unsigned key, uint64_t serial) {
  serials_[key] = serial;
  newest_[counter] = std::max(newest_[counter], serial);
  marked_.push_back(static_cast<uint16_t>(key));
}

void Scoreboard::issue(Counter counter, Traffic kind, const machine::Operand& target) {
  traffic_[counter] |= kind;
  ++issued_[counter];
  if (!target.is_physical()) return;
  const unsigned first = counter * kNumRegisterIndices + register_index(target);
  for (unsigned key = first; key < first + target.words; ++key) mark(counter, key, issued_[counter]);
}

void Scoreboard::apply(Waitcnt wait) {
  for (const Counter counter : kCounters) {
    const uint8_t count = count_of(wait, counter);
    if (count > max_wait_[counter] || (count != 0 && traffic_[counter] != kOrderedTraffic)) continue;
    finished_[counter] = std::max(finished_[counter], issued_[counter] - count);
    if (newest_[counter] <= finished_[counter]) newest_[counter] = 0;
    if (count == 0) traffic_[counter] = 0;
  }
}

}  // namespace gcnisel::amdgpu
