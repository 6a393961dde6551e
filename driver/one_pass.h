// Runs one pass alone, from text to text.
#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "driver/target.h"
#include "ir/module.h"

namespace gcnisel::driver {

using ModuleReader = absl::FunctionRef<absl::StatusOr<ir::Module>(ir::Source)>;

// The text is IR or machine text, as the pass needs, and so is the result.
absl::StatusOr<std::string> run_one_pass(Target& target, std::string_view name, ir::Source source,
                                         ModuleReader read_module);

}  // namespace gcnisel::driver
