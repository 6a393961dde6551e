// Checks that IR is well formed: types, terminators, phis, dominance and the signatures of calls.
#pragma once

#include "absl/status/status.h"
#include "ir/module.h"

namespace gcnisel::ir {

absl::Status verify(const Module& module, const Function& function);
absl::Status verify(const Module& module);

}  // namespace gcnisel::ir
