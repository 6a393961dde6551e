// Hoists each load, with the arithmetic for its address, until it joins the last load that can start as early.
//
// A load walks up its block. An instruction that computes one of its operands joins it in a *convoy*, and any other is
// passed. The convoy stops at what it may not pass, or where its results would take the pressure beyond the budget.
//
//   a = load p          a = load p
//   x = mul a, a        q = add p, 64      The second load and its address have passed the product, so both loads are
//   q = add p, 64       b = load q         in flight before anything waits for the first.
//   b = load q          x = mul a, a
//
// Needs:    SSA form, and the liveness of the scarce bank. What changes the active lanes stands last in its block.
// Promises: no more live words of the scarce bank than `budget`, wherever there weren't before. Liveness between blocks
//           stays as it is.
// Cost:     a bounded walk back from each load.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/target_info.h"
#include "isel/passes/liveness.h"

namespace gcnisel::isel {

class Scheduler {
 public:
  void run(machine::Function& function, const machine::TargetInfo& target, const Liveness& liveness,
           machine::Bank scarce_bank, unsigned budget);

 private:
  struct Pressure {
    int scarce = 0;  // The live words of that bank.
    int others = 0;  // Only the words that hoisting has added in the others.
  };

  struct Slot {
    uint32_t instr = 0;
    uint32_t ready = 0;  // The latency of the loads that its sources wait for, one after another.
    Pressure pressure{};
    bool flag_is_live_before = false;
  };

  // The instructions on their way up.
  struct Convoy {
    Pressure added{};
    unsigned reads = 0;  // Special registers.
    bool needs_flag = false;
  };

  void measure(machine::BlockId block, const Liveness& liveness, size_t num_slots);
  void forget_uses(machine::BlockId block, const Liveness& liveness);
  void find_ready_times();
  bool hoist(size_t position);
  bool feeds_convoy(const machine::Instr& instr, const Convoy& convoy) const;
  void join(const machine::Instr& instr, Convoy& convoy);
  bool blocks(const Slot& slot, const Slot& load) const;
  bool changes_what_it_reads(const machine::Instr& instr, const Convoy& convoy) const;
  bool may_join(size_t position, const Convoy& convoy) const;
  bool may_pass(Slot& slot, const Convoy& convoy) const;
  void put_convoy_before_passed(size_t end, size_t num_moved, size_t num_passed);

  const machine::TargetInfo* target_ = nullptr;
  machine::Function* function_ = nullptr;
  std::vector<machine::Instr>* instrs_ = nullptr;
  machine::Bank scarce_bank_ = 0;
  Pressure budget_{};
  unsigned flags_ = 0;  // The special registers that instructions set for each other.

  struct WordState {
    uint32_t uses = 0;
    uint32_t convoy = 0;  // The last one that reads it.
    uint32_t uses_in_convoy = 0;
    uint32_t ready = 0;
  };
  std::vector<WordState> words_;
  uint32_t convoy_id_ = 0;
  uint32_t block_start_ = 0;          // Later than all ready times of earlier blocks.
  std::vector<Slot> slots_;           // Up to the last load.
  std::vector<Slot> passed_, moved_;  // Both from the bottom up.
  std::vector<uint32_t> order_;
};

}  // namespace gcnisel::isel
