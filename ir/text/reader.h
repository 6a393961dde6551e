// Reads the subset of LLVM's text form that docs/ir.md describes.
#pragma once

#include "absl/status/statusor.h"
#include "ir/import/dialect.h"
#include "ir/module.h"

namespace gcnisel::ir {

// The module is verified, and keeps the source for later diagnostics.
absl::StatusOr<Module> read_module(Source source, const Dialect& dialect = Dialect::generic(), unsigned threads = 1);

}  // namespace gcnisel::ir
