// Turns moves that happen at once, between registers, spill slots and constants, into a sequence of instructions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "isel/allocate/register_set.h"
#include "isel/machine/instr.h"

namespace gcnisel::isel {

// Where a word is.
struct Place {
  enum Kind : uint8_t { kRegister, kSlot, kConstant };
  Kind kind = kRegister;
  uint32_t value = 0;

  friend bool operator==(const Place&, const Place&) = default;
};

// A move of which one side at least is a register.
machine::Instr make_move(machine::Bank bank, Place to, Place from);

class ParallelMove {
 public:
  bool empty() const { return moves_.empty(); }
  // Whether it only writes registers, none of them among `registers`, and reads no slot.
  bool is_harmless_to(const RegisterSet& registers) const {
    return std::ranges::all_of(moves_, [&](const Move& move) {
      return move.to.kind == Place::kRegister && move.from.kind != Place::kSlot && !registers.contains(move.to.value);
    });
  }
  size_t size() const { return moves_.size(); }
  void add(Place to, Place from) {
    if (to != from) moves_.push_back({to, from});
  }

  // Appends the moves and forgets them. A move into a slot may need a register: `scratch`, which is saved and restored
  // if it `is_occupied`. It may also need slots of its own, numbered from `next_slot`.
  void sequence(machine::Bank bank, Register scratch, bool is_occupied, uint32_t& next_slot,
                std::vector<machine::Instr>& out);

 private:
  struct Move {
    Place to, from;
  };

  void fill_slots(machine::Bank bank, Register scratch, bool is_occupied, uint32_t& next_slot,
                  std::vector<machine::Instr>& out);
  void permute_registers(machine::Bank bank, std::vector<machine::Instr>& out);

  std::vector<Move> moves_;
};

}  // namespace gcnisel::isel
