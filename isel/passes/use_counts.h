// How often the instructions and phis of a function in SSA form read each word of one bank.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/target_info.h"

namespace gcnisel::isel {

std::vector<uint32_t> count_uses(const machine::Function& function, const machine::TargetInfo& target,
                                 machine::Bank bank);

}  // namespace gcnisel::isel
