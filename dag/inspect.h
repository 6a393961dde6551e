// The DAG's printer and verifier.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "dag/graph.h"

namespace gcnisel::dag {

// One line for each node, block by block, with what is known of its value.
std::string print(const Graph& graph);

// Checks that operands come before their users, in blocks that dominate them, and that facts fit their nodes.
absl::Status verify(const Graph& graph);

// Parts of a node's text. The second is empty or starts with a space.
std::string type_name(const Node& node);
std::string describe_payload(const Node& node);

}  // namespace gcnisel::dag
