#pragma once

#include <span>

#include "isel/machine/instr_info.h"

namespace gcnisel::rules {

// The whole of a rule compiler's `main`. Select rules may name the given instructions. bazel/rules.bzl passes the
// flags.
int run_rule_compiler(int argc, char** argv, std::span<const machine::InstrInfo> instructions);

}  // namespace gcnisel::rules
