#include "isel/allocate/spill_slots.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

namespace gcnisel::isel {

using namespace machine;

namespace {

constexpr uint32_t kUnseen = ~uint32_t{0};

}  // namespace

uint32_t assign_spill_slots(Function& function, Bank bank, uint32_t num_names) {
  std::vector<uint32_t> starts = {0};  // By block, and one more.
  for (const Block& block : function.blocks())
    starts.push_back(starts.back() + static_cast<uint32_t>(block.instrs.size()));

  struct Interval {
    uint32_t first = kUnseen;
    uint32_t last = 0;
    uint32_t slot = 0;
  };
  std::vector<Interval> intervals(num_names);
  std::vector<uint32_t> names;  // By the start of their intervals.
  uint32_t position = 0;
  for (const Block& block : function.blocks()) {
    for (const Instr& instr : block.instrs) {
      ++position;
      if (!uses_slot(instr, bank)) continue;
      Interval& interval = intervals[instr.offset];
      if (interval.first == kUnseen) {
        interval.first = position;
        names.push_back(instr.offset);
      }
      interval.last = std::max(interval.last, position);
      // What was stored before a loop must last through all of it.
      for (BlockId loop = block.loop; loop != kNoBlock && interval.first <= starts[loop];
           loop = function.block(loop).parent_loop) {
        interval.last = std::max(interval.last, starts[function.block(loop).loop_end]);
      }
    }
  }

  using Busy = std::pair<uint32_t, uint32_t>;  // Until when, and which slot.
  std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy;
  for (const uint32_t name : names) {
    Interval& interval = intervals[name];
    interval.slot = static_cast<uint32_t>(busy.size());
    if (!busy.empty() && busy.top().first < interval.first) {
      interval.slot = busy.top().second;
      busy.pop();
    }
    busy.emplace(interval.last, interval.slot);
  }

  for (Block& block : function.blocks()) {
    for (Instr& instr : block.instrs) {
      if (uses_slot(instr, bank)) instr.offset = static_cast<int32_t>(intervals[instr.offset].slot);
    }
  }
  return static_cast<uint32_t>(busy.size());
}

}  // namespace gcnisel::isel
