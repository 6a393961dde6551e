// The text form of machine functions, for reading dumps and for testing one pass alone. docs/machine-text.md has the
// syntax.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ir/source.h"
#include "isel/machine/target_info.h"

namespace gcnisel::machine {

// A target's names for the fields that only it understands.
struct Dialect {
  const TargetInfo& target;
  std::span<const SpecialRegister> registers = {};   // Physical ones with a name of their own.
  std::span<const std::string_view> encodings = {};  // By Instr::encoding.
  std::span<const std::string_view> modifiers = {};  // By bit.
  std::span<const std::string_view> controls = {};   // By bit. The bits with no name are written as one number.
  std::function<std::string(const Instr&)> comment = {};
};

// By bit of Instr::memory.
inline constexpr std::string_view kMemoryNames[] = {"global", "local", "private", "invariant", "ordered", "restarted"};

std::string print(const Function& function, const Dialect& dialect);
std::string print(const Instr& instr, const Dialect& dialect);

// Reads the blocks that stand between two offsets of the source. It checks only the syntax, and that blocks exist.
absl::Status read(const ir::Source& source, size_t begin, size_t end, const Dialect& dialect, Function& function);

}  // namespace gcnisel::machine
