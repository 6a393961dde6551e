// Folds float operations on constants.
#pragma once

#include <cstdint>
#include <optional>

#include "dag/graph.h"

namespace gcnisel::dag {

// The value of a node whose operands are all constants. There is none for f16, for an inexact function, or where a NaN
// or a denormal takes part, since their treatment is the target's and the function's.
std::optional<uint64_t> fold_floats(const Graph& graph, const Node& node);

}  // namespace gcnisel::dag
