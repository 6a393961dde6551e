// Reads one instruction in LLVM's syntax. It is the printer's inverse, and the instruction table drives both.
#pragma once

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

struct AssembledInstr {
  machine::Instr instr;
  std::string_view label = {};  // A branch's target, as it is written. Its operand is block 0.
};

// `$N` stands for placeholders[N], which may be a virtual register. Where the name leaves the encoding open, the
// shortest that fits is chosen.
absl::StatusOr<AssembledInstr> assemble_instr(std::string_view line, const Subtarget& subtarget,
                                              std::span<const machine::Operand> placeholders = {});

}  // namespace gcnisel::amdgpu
