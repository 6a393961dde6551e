// The options of `isel`, in llc's spelling. docs/command-line.md describes them.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "gcnisel/options.h"

namespace gcnisel::tools {

enum class Stats : uint8_t { None, Text, Json };

struct CommandLine {
  std::string answer;  // To a question such as -help. If there is one, nothing is compiled.
  std::vector<std::string> inputs;
  std::vector<std::string> libraries;
  std::string output;
  std::string run_pass;
  Stats stats = Stats::None;
  std::string stats_file;  // If empty, standard error.
  Options options;
};

absl::StatusOr<CommandLine> parse_command_line(int argc, char** argv);

}  // namespace gcnisel::tools
