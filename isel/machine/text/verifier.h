// Checks a machine function's operands against the instruction table, its edges against its branches and loops, and its
// virtual words for a single definition that dominates each use along the edges of their bank.
#pragma once

#include "absl/status/status.h"
#include "isel/machine/text/text.h"

namespace gcnisel::machine {

absl::Status verify(const Function& function, Stage stage, const Dialect& dialect);

}  // namespace gcnisel::machine
