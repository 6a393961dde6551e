#pragma once

#include <span>

#include "isel/rules/program.h"

namespace gcnisel::rules {

enum class Reading : uint8_t { Declarations, Everything };

// Reads and type-checks rule files. A declaration is visible in all of them, wherever it stands. What has an error is
// left out of the program.
Program read_program(std::span<const SourceFile> files, std::span<const machine::InstrInfo> instructions,
                     Reading reading, Errors& errors);

}  // namespace gcnisel::rules
