// Checks a machine function's operands against the instruction table, its edges against its branches and loops, and its
// virtual words for a single definition that dominates each use along the edges of their bank.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "isel/machine/text/text.h"

namespace gcnisel::machine {

enum class Stage : uint8_t {
  Ssa,        // Virtual and physical registers.
  Allocated,  // Only physical ones.
  Final,      // No phis or generic opcodes either.
};

// `find_fault` adds the target's own limits: it names the one that an instruction breaks, or returns an empty string.
absl::Status verify(const Function& function, Stage stage, const Dialect& dialect,
                    absl::FunctionRef<std::string_view(const Instr&)> find_fault);

}  // namespace gcnisel::machine
