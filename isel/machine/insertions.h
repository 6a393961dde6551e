#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "isel/machine/instr.h"

namespace gcnisel::machine {

// Instructions to add to a block, gathered during a walk so that each old one moves at most once.
class Insertions {
 public:
  // In the order in which they are to stand.
  void add(size_t before, const Instr& instr) { items_.push_back({static_cast<uint32_t>(before), instr}); }
  Instr& last() { return items_.back().instr; }
  void clear() { items_.clear(); }

  // Leaves this list empty.
  void apply(std::vector<Instr>& instrs) {
    size_t unmoved = instrs.size();
    const size_t size = unmoved + items_.size();
    if (size > instrs.capacity()) instrs.reserve(size + size / kShareOfSpare);
    instrs.resize(size);
    for (auto end = instrs.end(); !items_.empty(); items_.pop_back()) {
      end = std::move_backward(instrs.begin() + items_.back().before, instrs.begin() + unmoved, end);
      *--end = items_.back().instr;
      unmoved = items_.back().before;
    }
  }

 private:
  static constexpr size_t kShareOfSpare = 4;  // Doubling a long block would take more memory than later passes fill.

  struct Item {
    uint32_t before;
    Instr instr;
  };
  std::vector<Item> items_;
};

}  // namespace gcnisel::machine
