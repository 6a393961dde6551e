// What can be said of a generic node's value from its operands alone.
#pragma once

#include <cstdint>
#include <optional>

#include "dag/graph.h"
#include "dag/operation_transfer.h"

namespace gcnisel::dag {

// The value of a pure node whose operands are all constants, where it can be computed exactly.
std::optional<uint64_t> fold(const Graph& graph, const Node& node);

Facts infer_facts(const Graph& graph, const Node& node);

// The bits of an operand on which the `demanded` bits of the node depend.
[[gnu::always_inline]] inline uint64_t demanded_of_operand(const Graph& graph, const Node& node, unsigned operand,
                                                           uint64_t demanded) {
  if (node.op == Op::Store && operand == 2) return low_bits(8u * node.access().bytes);
  return demanded_by_operation(node.op, node.width(), operand, demanded, [&] {
    const Node& second = graph[node.operands[1]];
    return second.is_constant() ? std::optional(second.payload) : std::nullopt;
  });
}

}  // namespace gcnisel::dag
