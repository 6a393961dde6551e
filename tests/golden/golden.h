// README.md describes golden files.
#pragma once

#include <string>
#include <vector>

namespace gcnisel::golden {

// Relative to the workspace, which must be the current directory.
std::vector<std::string> find_files();

// The file as it should be: `text`, with EXPECT blocks that hold what the compiler gives now.
std::string with_current_expectations(const std::string& path, const std::string& text);

}  // namespace gcnisel::golden
