// What each instruction demands of its operands. The builder and the verifier both ask here.
#pragma once

#include <optional>
#include <string>

#include "ir/module.h"

namespace gcnisel::ir {

// The most scalars that one value may hold. Types in memory may be far larger.
inline constexpr uint64_t kMaxValueScalars = 16384;

// What is wrong with the instruction, taken alone.
std::optional<std::string> find_type_error(const Module& module, const Function& function, ValueId id);

}  // namespace gcnisel::ir
