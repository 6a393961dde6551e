// Runs one pass alone, from text to text.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "gcnisel/options.h"
#include "ir/source.h"

namespace gcnisel::amdgpu {

// The text is IR or machine text, as the pass needs, and so is the result. Of the options, only the GPU counts.
absl::StatusOr<std::string> run_one_pass(std::string_view name, ir::Source source, const Options& options);

}  // namespace gcnisel::amdgpu
