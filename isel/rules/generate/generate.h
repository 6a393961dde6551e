// The two kinds of C++ file that are made from rules. docs/rules.md says what they expect of the context.
#pragma once

#include <string>

#include "isel/rules/program.h"

namespace gcnisel::rules {

struct OutputOptions {
  std::string header;  // The generated file includes it.
  std::string cpp_namespace;
  std::string context;  // The class that rules call.
};

// A header with the nodes that the files declare, but for imported ones: dag::Op itself, or a target's additions.
std::string generate_nodes(const Program& program, const OutputOptions& options);

// A source file with a decision tree for each rule set. Reports overlapping and unreachable rules.
std::string generate_matchers(const Program& program, const OutputOptions& options, Errors& errors);

}  // namespace gcnisel::rules
