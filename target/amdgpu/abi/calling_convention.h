// The fixed registers of LLVM's AMDGPU calling convention, which a function that is no kernel follows.
#pragma once

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu::convention {

// A kernel has it there too, wherever private memory goes through buffer instructions.
inline constexpr machine::Operand kScratchDescriptor = sgpr(0, 4);

inline constexpr machine::Operand kDispatchPointer = sgpr(4, 2);
inline constexpr machine::Operand kQueuePointer = sgpr(6, 2);
inline constexpr machine::Operand kHiddenArguments = sgpr(8, 2);
inline constexpr machine::Operand kDispatchId = sgpr(10, 2);
inline constexpr unsigned kFirstGroupId = 12;
inline constexpr unsigned kFirstScalarArgument = 16;
inline constexpr machine::Operand kReturnAddress = sgpr(30, 2);  // No scalar register from here on is ever changed.
inline constexpr machine::Operand kStackPointer = sgpr(32);      // With buffer instructions it counts the wave's bytes.

inline constexpr machine::Operand kItemIds = vgpr(31);  // The arguments are in those below.
inline constexpr unsigned kVectorResults = 32;

constexpr bool is_callee_saved(machine::Bank bank, unsigned number) {
  return bank == kVector ? number >= 40 && number % 16 >= 8 : number >= 32;
}

}  // namespace gcnisel::amdgpu::convention
