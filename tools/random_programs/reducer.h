// Shrinks a program for as long as it keeps a property.
#pragma once

#include <functional>

#include "tools/random_programs/generator.h"

namespace gcnisel::random_programs {

// `still_fails` is also asked about programs that are malformed or not well defined, and must say no to those.
Program reduce(Program program, const std::function<bool(const Program&)>& still_fails);

// Those that a store, a branch or another effect depends on.
size_t count_live_instructions(const ir::Function& function);

}  // namespace gcnisel::random_programs
