// Gives spills and reloads the time that memory needs. The allocator puts a reload just before its use, and a spill
// just after its definition, which may be a load that the spill would have to wait for. So a reload rises until
// something touches its register or its slot, and a spill sinks likewise. Neither passes a side effect or leaves its
// block.
//
// Needs:    the bank allocated, with its slots assigned.
// Cost:     two walks and two sorts of each block that spills.
#pragma once

#include <cstdint>

#include "isel/machine/target_info.h"

namespace gcnisel::isel {

void spread_spills(machine::Function& function, const machine::TargetInfo& target, machine::Bank bank,
                   uint32_t num_slots);

}  // namespace gcnisel::isel
