// Whole files in and out. The path "-" is the standard stream.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace gcnisel::tools {

// Under `bazel run`, makes relative paths mean what the user meant.
absl::Status enter_users_directory();

absl::StatusOr<std::string> read_file(const std::string& path);

// A regular file appears whole or not at all.
absl::Status write_file(const std::string& path, std::string_view contents);

}  // namespace gcnisel::tools
