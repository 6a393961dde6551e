// Turns a program into a kernel, through gcnisel::Builder.
#pragma once

#include <cstdint>
#include <string>

#include "examples/frontend/program.h"
#include "gcnisel/module.h"

namespace arrays {

inline constexpr const char* kKernelName = "program";
inline constexpr uint32_t kGroupSize = 256;

// The kernel's arguments are the inputs, the outputs, the params, the arrays' length and the grid's size. A reduction
// adds to the number that its output holds already.
gcnisel::Module build_kernel(const Program& program, const std::string& file, const std::string& source);

}  // namespace arrays
