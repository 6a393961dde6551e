// Prints an instruction as llc and llvm-mc spell it. It needs what the encoder needs.
#pragma once

#include <string>
#include <string_view>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

// Appends the text, with no indentation or newline. `reference` is the text of a Block or Symbol source.
void print_instr(const machine::Instr& instr, const Gpu& gpu, std::string& out, std::string_view reference = {});

// Such as "v3", "s[4:7]" or "vcc_lo".
void print_register(const machine::Operand& physical, std::string& out);

// The instruction's name on this GPU, without an encoding's suffix.
std::string_view mnemonic(unsigned opcode, const Gpu& gpu);
std::string_view plain_mnemonic(unsigned opcode);  // On the GPUs that have no spelling of their own for it.

}  // namespace gcnisel::amdgpu
