// Reads the bitcode of LLVM 14 to 22. It gives the same module as that bitcode's text does.
#pragma once

#include "absl/status/statusor.h"
#include "ir/import/dialect.h"
#include "ir/module.h"

namespace gcnisel::ir {

// The source must be one for which Source::is_bitcode holds. The module is verified.
absl::StatusOr<Module> read_bitcode(Source source, const Dialect& dialect = Dialect::generic());

}  // namespace gcnisel::ir
