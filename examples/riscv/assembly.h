// Writes assembly. The generic instructions that the allocator leaves, and the frame, become real ones on the way.
//
// The assembler chooses the instructions for `li` and `la`, and lengthens a branch that cannot reach its label.
#pragma once

#include <cstdint>
#include <string>

#include "ir/module.h"
#include "isel/allocate/register_set.h"
#include "isel/machine/function.h"

namespace gcnisel::riscv {

// From the stack pointer up.
struct Frame {
  uint32_t alloca_bytes = 0;
  uint32_t spill_slots = 0;
  isel::RegisterSet saved;
};

void print_function(const ir::Module& module, const ir::Signature& signature, const machine::Function& code,
                    const Frame& frame, std::string& out);
void print_variable(const ir::Module& module, const ir::Global& variable, std::string& out);

}  // namespace gcnisel::riscv
