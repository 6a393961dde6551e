// What can be done only once a module is whole, and so again after linking.
#pragma once

#include "absl/status/status.h"
#include "ir/import/dialect.h"
#include "ir/module.h"

namespace gcnisel::ir {

// Adds the kernels that run the module's constructors and destructors, and checks what no single function shows.
absl::Status complete_module(Module& module, const Dialect& dialect);

}  // namespace gcnisel::ir
