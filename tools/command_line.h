// The options of `isel`, in llc's spelling. docs/command-line.md describes them.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "target/amdgpu/compiler.h"

namespace gcnisel::tools {

struct CommandLine {
  std::string answer;  // To a question such as -help. If there is one, nothing is compiled.
  std::string input;
  std::string output;
  std::string run_pass;
  amdgpu::CompileOptions options;
};

absl::StatusOr<CommandLine> parse_command_line(int argc, char** argv);

}  // namespace gcnisel::tools
