// Makes random kernels that have exactly one correct result.
#pragma once

#include <string>

#include "ir/interpret/interpreter.h"
#include "tools/random_programs/features.h"
#include "tools/random_programs/random.h"

namespace gcnisel::random_programs {

struct Program {
  std::string text;  // A module whose first function is the kernel.
  ir::interpret::Launch launch;
};

// Flags such as nsw are guesses. The kernel is well defined once those that the interpreter finds broken are dropped,
// which leaves flags that hold for the launch's data and that no analysis could have derived.
Program generate(Random& random, const Features& features);

}  // namespace gcnisel::random_programs
