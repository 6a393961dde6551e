// Files of further arguments, which build systems write where a command line would grow too long.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace gcnisel::driver {

// Replaces each word `@FILE` by the words in that file, which may name further ones. White space separates words,
// quotes of either kind join them, and a backslash takes the next character as it is.
absl::Status expand_response_files(std::vector<std::string>& words);

}  // namespace gcnisel::driver
