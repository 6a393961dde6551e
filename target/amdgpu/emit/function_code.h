// One function as bytes or as assembly. Each is made on its own, and the module's emitter joins them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "ir/module.h"
#include "isel/lines/dwarf.h"
#include "isel/machine/function.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

inline constexpr uint32_t kPaddingWord = 0xbf800000;  // s_nop 0

// One half of the distance from a literal to a variable or a function, or to its entry in the global offset table.
struct Fixup {
  uint32_t offset = 0;  // Of the literal, in the function.
  ir::SymbolId symbol = 0;
  bool is_high = false;
  int64_t addend = 0;
};

struct FunctionCode {
  const ir::Signature* signature = nullptr;
  Subtarget subtarget;  // With this function's choices.
  FunctionInfo info;
  std::string body;  // Machine code, or lines of assembly.
  std::vector<Fixup> fixups;
  uint32_t num_instrs = 0;
  isel::FunctionLines lines;
};

// These fill in `body` and `fixups`, whose offsets only the first gives. They need a function that has been through the
// late passes, and refuse any instruction that its encoding cannot express. A recorder is told of all instructions.
absl::Status encode_function(const ir::Module& module, const machine::Function& function, const Subtarget& subtarget,
                             FunctionCode& code, isel::LineRecorder* lines = nullptr);
// `number` makes its labels unique in the module. `comment` may give text to go beside an instruction.
absl::Status print_function(
    const ir::Module& module, const machine::Function& function, const Subtarget& subtarget, size_t number,
    FunctionCode& code,
    absl::FunctionRef<std::string(const machine::Instr&)> comment = [](const machine::Instr&) { return std::string(); },
    isel::LineRecorder* lines = nullptr);

// None if no function has lines.
std::vector<isel::DebugSection> make_debug_sections(const ir::Module& module, std::span<const FunctionCode> functions);

}  // namespace gcnisel::amdgpu
