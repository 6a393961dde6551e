// Fills the time in which an instruction waits for its sources with arithmetic from a little further down.
//
// It plays the block through against a clock. While the next instruction could start at once, nothing changes. When it
// would have to wait, the one that can start soonest among its neighbours goes first. So chains that were written one
// after another come to take turns:
//
//   a = exp x          a = exp x
//   b = mul a, a       c = exp y        The second exp covers the delay of the first, and the first product that of
//   c = exp y          b = mul a, a     the second exp.
//   d = mul c, c       d = mul c, c
//
// Needs:    SSA form, and the liveness of the scarce bank.
// Promises: only instructions without effects and special registers move, only upwards, and never past a scheduling
//           boundary. No more words of the scarce bank are live than `budget`, wherever there weren't before.
// Cost:     two walks, and a bounded look ahead at each wait.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/machine/target_info.h"
#include "isel/passes/liveness.h"

namespace gcnisel::isel {

// An opcode's times, in the slots that a plain instruction takes to issue.
struct Timing {
  uint8_t issue = 1;
  uint8_t delay = 0;       // From the end of that until a result in the scarce bank can be read.
  uint8_t flag_delay = 0;  // The same for a result in any other bank.
  uint8_t lead = 0;        // How much earlier than others it needs its sources.
  uint8_t side_unit = 0;   // How long it keeps a unit busy that works beside the rest.
  int8_t passed_on = -1;   // A source that only has to be made, and need not be ready, such as a sum in that unit.
};

class Interleaver {
 public:
  // `timings` are by opcode.
  void run(machine::Function& function, const machine::TargetInfo& target, std::span<const Timing> timings,
           const Liveness& liveness, machine::Bank scarce_bank, unsigned budget);

 private:
  using Time = uint32_t;
  static constexpr Time kNotYet = ~Time{0} / 2;

  struct WordState {
    Time ready = 0;
    uint32_t uses_left = 0;  // In this block, and one more if it lives on. Only for the scarce bank.
  };
  struct Slot {
    machine::Word awaited = 0;  // The source that is likely to be ready last. A look at it rules out most fillers.
    uint32_t reach = 0;         // One past the last instruction that may pass this one.
    uint16_t pressure = 0;
    bool is_issued = false;
  };

  void survey(machine::BlockId block);
  void reorder(machine::Block& block);
  bool may_move(const machine::Instr& instr) const;
  Time earliest_start(const machine::Instr& instr, machine::Word& awaited) const;
  int added_pressure(const machine::Instr& instr) const;
  bool has_room(int added, uint32_t first, uint32_t end) const;
  uint32_t choose_filler(std::span<const machine::Instr> instrs, uint32_t waiting, Time until);
  void issue(const machine::Instr& instr, Time start);

  const machine::Function* function_ = nullptr;
  const machine::TargetInfo* target_ = nullptr;
  const Liveness* liveness_ = nullptr;
  std::span<const Timing> timings_;
  machine::Bank scarce_bank_ = 0;
  int budget_ = 0;

  Time now_ = 0;
  Time side_unit_is_free_ = 0;
  int peak_ = 0;  // No pressure in the block is higher.
  // Two words past those of the function stand for what is always ready, and never.
  machine::Word always_ = 0, never_ = 0;
  std::vector<WordState> words_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> order_;
};

}  // namespace gcnisel::isel
