// Lets spilled words share slots.
//
// Needs:    kSpill and kReload instructions whose offsets are below `num_names`, and name what they move.
// Promises: the offsets are slots from 0 on. Returns how many there are.
// Cost:     two walks, and a sort of the names.
#pragma once

#include <cstdint>

#include "isel/machine/function.h"

namespace gcnisel::isel {

inline bool uses_slot(const machine::Instr& instr, machine::Bank bank) {
  return (instr.opcode == machine::kSpill || instr.opcode == machine::kReload) && instr.operands[0].bank == bank;
}

uint32_t assign_spill_slots(machine::Function& function, machine::Bank bank, uint32_t num_names);

}  // namespace gcnisel::isel
