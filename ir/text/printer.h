// Prints IR in LLVM's text form, which both our reader and LLVM's tools accept.
#pragma once

#include <string>

#include "ir/module.h"

namespace gcnisel::ir {

std::string print(const Module& module);

// One definition. It may be a prepared copy of a function of the module.
std::string print(const Module& module, const Function& function);

}  // namespace gcnisel::ir
