// Joins modules into one, as llvm-link does, and completes it from libraries, as clang's -mlink-builtin-bitcode does.
#pragma once

#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "ir/link/library.h"
#include "ir/module.h"

namespace gcnisel::ir {

// The modules must be verified, and so is the result. It shares their sources and those of the libraries, for its
// diagnostics. All must have been read in `dialect`.
absl::StatusOr<Module> link(std::span<const std::shared_ptr<const Module>> modules, std::span<Library> libraries,
                            const Dialect& dialect);

}  // namespace gcnisel::ir
