// Turns the text of a statement of inline assembly into lines for the assembler.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace gcnisel::amdgpu {

// Operands with a constant become that number, and the others `$N`. The lines have no comments, and none is blank.
absl::StatusOr<std::vector<std::string>> expand_template(std::string_view text,
                                                         std::span<const std::optional<int64_t>> constants);

}  // namespace gcnisel::amdgpu
