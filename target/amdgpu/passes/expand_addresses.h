// Turns p_global_address into instructions. A variable that the module defines lies at a fixed distance from the code;
// the address of any other is loaded from the global offset table.
//
// Needs:    physical registers.
// Promises: a Symbol operand stands only in an s_add_u32 and an s_addc_u32 that follow an s_getpc_b64. Later passes
// have
//           no cause to part the three.
// Cost:     one walk.
#pragma once

#include <span>

#include "ir/module.h"
#include "isel/machine/function.h"

namespace gcnisel::amdgpu {

inline bool is_defined_elsewhere(const ir::Global& global) {
  return global.is_declaration || global.linkage == ir::Linkage::AvailableExternally;
}

// A symbol past the end of `globals`, as in machine text, counts as defined here.
void expand_addresses(machine::Function& function, std::span<const ir::Global> globals);

}  // namespace gcnisel::amdgpu
