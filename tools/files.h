// Whole files in and out. The path "-" is the standard stream.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace gcnisel::tools {

// Under `bazel run`, makes relative paths mean what the user meant.
absl::Status enter_users_directory();

absl::StatusOr<std::string> read_file(const std::string& path);

// Fails if both paths lead to one file.
absl::Status check_is_not_input(const std::string& output, const std::string& input);

// A regular file appears whole or not at all, and keeps the mode of one that it replaces.
absl::Status write_file(const std::string& path, std::string_view contents);

}  // namespace gcnisel::tools
