// Instructions to add to a block and to take from it, gathered in any order. Places are those of the old instructions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "isel/machine/instr.h"

namespace gcnisel::machine {

class Edits {
 public:
  // Those before one place keep the order in which they are added.
  void add(uint32_t before, const Instr& instr) {
    changes_.push_back(uint64_t{before} << 32 | added_.size());
    added_.push_back(instr);
  }
  Instr& last() { return added_.back(); }
  void remove(uint32_t place) { changes_.push_back(uint64_t{place} << 32 | kRemoval); }

  // Leaves no edits. Only the stretch from the first edit to the last is made anew.
  void apply(std::vector<Instr>& instrs) {
    if (changes_.empty()) return;
    std::ranges::sort(changes_);
    const auto first = instrs.begin() + static_cast<uint32_t>(changes_.front() >> 32);
    auto kept = first;
    stretch_.clear();
    for (const uint64_t change : changes_) {
      const auto place = instrs.begin() + static_cast<uint32_t>(change >> 32);
      stretch_.insert(stretch_.end(), kept, place);
      const auto index = static_cast<uint32_t>(change);
      if (index != kRemoval) stretch_.push_back(added_[index]);
      kept = place + (index == kRemoval);
    }
    const auto overwritten = stretch_.begin() + std::min(kept - first, std::ssize(stretch_));
    instrs.insert(instrs.erase(std::copy(stretch_.begin(), overwritten, first), kept), overwritten, stretch_.end());
    changes_.clear();
    added_.clear();
  }

 private:
  static constexpr uint32_t kRemoval = ~uint32_t{0};

  std::vector<uint64_t> changes_;  // A place, and below it an index in added_ or kRemoval.
  std::vector<Instr> added_, stretch_;
};

}  // namespace gcnisel::machine
