// The text form of machine functions, for reading dumps and for testing one pass alone. docs/machine-text.md has the
// syntax.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/source.h"
#include "isel/machine/target_info.h"

namespace gcnisel::machine {

enum class Stage : uint8_t {
  Ssa,        // Virtual and physical registers.
  Allocated,  // Only physical ones.
  Final,      // No phis or generic opcodes either.
};

// A target's names for the fields that only it understands, and its own limits.
struct Dialect {
  const TargetInfo& target;
  std::span<const SpecialRegister> registers = {};   // Physical ones with a name of their own.
  std::span<const std::string_view> encodings = {};  // By Instr::encoding.
  std::span<const std::string_view> modifiers = {};  // By bit.
  std::span<const std::string_view> controls = {};   // By bit. The bits with no name are written as one number.
  std::function<std::string(const Instr&)> comment = {};
  // Names the limit that an instruction breaks, or returns an empty string.
  std::function<std::string_view(const Instr&, Stage)> find_fault = {};
};

// By bit of Instr::memory.
inline constexpr std::string_view kMemoryNames[] = {"global", "local", "private", "invariant", "ordered", "restarted"};

std::string print(const Function& function, const Dialect& dialect);
std::string print(const Instr& instr, const Dialect& dialect);

struct TextFunction {
  std::string heading;  // `kernel NAME` or `function NAME`
  ir::Location location = ir::kNoLocation;
  bool is_kernel = false;
  Function function;
};

// It checks only the syntax, and that blocks exist.
absl::StatusOr<std::vector<TextFunction>> read_functions(const ir::Source& source, const Dialect& dialect);

}  // namespace gcnisel::machine
