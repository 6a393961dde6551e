// The compiler's operations, and their declarations in the rule files.
#pragma once

#include <optional>
#include <string>

#include "dag/ops.h"
#include "isel/rules/program.h"

namespace gcnisel::prove {

std::optional<dag::Op> op_named(const std::string& name);

// Throws an Obstacle if the program lacks it.
const rules::NodeDeclaration& declaration_of(const rules::Program& program, dag::Op op);

}  // namespace gcnisel::prove
