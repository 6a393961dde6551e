#include "dag/transfer.h"

#include "dag/fold_floats.h"
#include "dag/fold_integers.h"
#include "dag/node_facts.h"

namespace gcnisel::dag {

std::optional<uint64_t> fold(const Graph& graph, const Node& node) {
  const auto in = [&](unsigned i) { return i < node.num_operands ? graph[node.operands[i]].payload : 0; };
  const unsigned width = graph[node.operands[0]].width();
  if (const auto bits = fold_integers<PlainValues>(node.op, width, in(0), in(1), in(2))) return bits;
  return FloatFolder<PlainFloats>::fold(node.op, width, node.width(), in(0), in(1), in(2));
}

Facts infer_facts(const Graph& graph, const Node& node) {
  const auto in = [&](unsigned i) -> const Facts& { return graph[node.operands[i]].facts; };
  switch (node.op) {
    case Op::Input: return facts_of_input<Facts>(node.width(), node.input().value_bits, node.input().align_log2);
    case Op::Phi: return graph.phis[node.payload].facts;
    case Op::Load: return facts_of_load(node);
    case Op::Pair:
      if (extends_sign(graph, node)) return facts::sext(in(0), 64);
      [[fallthrough]];
    default: return facts_of_operation<Facts>(node.op, node.width(), in, (node.flags & kNoSignedWrap) != 0);
  }
}

}  // namespace gcnisel::dag
