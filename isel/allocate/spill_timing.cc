#include "isel/allocate/spill_timing.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "isel/allocate/register_set.h"
#include "isel/allocate/spill_slots.h"

namespace gcnisel::isel {
namespace {

using machine::Instr;
using machine::Operand;

class SpillSpreader {
 public:
  SpillSpreader(const machine::TargetInfo& target, machine::Bank bank, uint32_t num_slots)
      : target_(target), bank_(bank), slot_times_(num_slots) {}

  void spread(std::vector<Instr>& instrs) {
    if (std::ranges::none_of(instrs, [&](const Instr& instr) { return uses_slot(instr, bank_); })) return;
    order_.resize(instrs.size());
    std::iota(order_.begin(), order_.end(), 0);
    move_to_front(instrs, machine::kReload);
    std::ranges::reverse(order_);
    move_to_front(instrs, machine::kSpill);
    std::ranges::reverse(order_);
    machine::permute(instrs, order_);
  }

 private:
  using Time = uint32_t;  // Counted through all walks, so that nothing has to be cleared.

  bool holds_all_back(const Instr& instr) const {
    const bool is_move = instr.opcode == machine::kSpill || instr.opcode == machine::kSwap;
    return (target_.info(instr).has(machine::kHasSideEffects | machine::kTerminator) && !is_move) ||
           instr.opcode == machine::kArgument || target_.changes_lanes(instr);
  }

  // Each instruction with this opcode gets the time of the last one that it must follow. A stable sort does the rest.
  void move_to_front(std::span<const Instr> instrs, uint16_t opcode) {
    timed_.clear();
    Time earliest = ++now_;
    for (const uint32_t index : order_) {
      const Instr& instr = instrs[index];
      Time time = ++now_;
      if (uses_slot(instr, bank_)) {
        if (instr.opcode == opcode)
          time = std::max({earliest, slot_times_[instr.offset], register_times_[instr.operands[0].value]});
        slot_times_[instr.offset] = time;
      }
      if (holds_all_back(instr)) earliest = time;
      for (const Operand& operand : instr.operands) {
        if (operand.is_register(bank_)) std::fill_n(&register_times_[operand.value], operand.words, time);
      }
      timed_.emplace_back(time, index);
    }
    std::ranges::stable_sort(timed_, {}, &std::pair<Time, uint32_t>::first);
    std::ranges::transform(timed_, order_.begin(), &std::pair<Time, uint32_t>::second);
  }

  const machine::TargetInfo& target_;
  const machine::Bank bank_;
  Time now_ = 0;
  std::array<Time, RegisterSet::kSize> register_times_{};  // When each was last touched.
  std::vector<Time> slot_times_;
  std::vector<uint32_t> order_;  // Of the block's instructions, by index.
  std::vector<std::pair<Time, uint32_t>> timed_;
};

}  // namespace

void spread_spills(machine::Function& function, const machine::TargetInfo& target, machine::Bank bank,
                   uint32_t num_slots) {
  SpillSpreader spreader(target, bank, num_slots);
  for (machine::Block& block : function.blocks()) spreader.spread(block.instrs);
}

}  // namespace gcnisel::isel
