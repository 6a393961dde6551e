// Draws a graph for Graphviz.
#pragma once

#include <string>

#include "dag/graph.h"

namespace gcnisel::dag {

// One digraph of the live nodes, with a cluster for each block. docs/command-line.md has the legend.
std::string to_dot(const Graph& graph);

}  // namespace gcnisel::dag
