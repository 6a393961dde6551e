// That a node whose operands are constants has the value to which it is folded.
#pragma once

#include <functional>
#include <optional>

#include "dag/ops.h"
#include "isel/rules/program.h"
#include "prove/claim.h"
#include "prove/terms/symbolic.h"

namespace gcnisel::prove {

// From the widths of the first operand and of the result, and three operands, of which the absent ones are 0.
using Folder = std::function<std::optional<Symbolic<uint64_t>>(dag::Op, unsigned from, unsigned to,
                                                               const std::vector<Symbolic<uint64_t>>&)>;

// For each signature of each operation on scalars.
Statement state_folding(const rules::Program& program, const Folder& fold);

Statement state_integer_folding(const rules::Program& program);
Statement state_float_folding(const rules::Program& program);

}  // namespace gcnisel::prove
