// Runs LLVM's tools, the tests' outside reference.
#pragma once

#include <string>

namespace gcnisel::testing {

// Runs a shell command in the test's temporary folder with this standard input, and returns its standard output.
std::string run_tool(const std::string& command, const std::string& input);

}  // namespace gcnisel::testing
