// The facts that come from a node's payload or from the shape of its operands, and not from their facts.
#pragma once

#include "dag/any_node.h"
#include "dag/fact_operations.h"

namespace gcnisel::dag {

template <typename AnyNode>
FactsOf<AnyNode> facts_of_load(const AnyNode& load) {
  using F = FactsOf<AnyNode>;
  const auto access = load.access();
  const unsigned width = load.width();
  if (!is_scalar(load.type)) return F::unknown(width);
  F loaded = F::unknown(8 * static_cast<unsigned>(access.bytes));
  if (access.value_bits != 0) loaded = F::at_most(loaded.width, low_bits(access.value_bits));
  return access.sign_extends ? facts::sext(loaded, width) : facts::zext(loaded, width);
}

template <typename F>
F facts_of_input(unsigned width, typename F::Count value_bits, typename F::Count align_log2) {
  return F::of(width, low_bits(align_log2) | (value_bits == 0u ? 0 : ~low_bits(value_bits)), 0);
}

// The high word of a sign extension is a node of its own, whose facts don't tell that it copies the low word's sign.
bool extends_sign(const auto& graph, const auto& pair) {
  const auto& low = graph[pair.operands[0]];
  const auto& high = graph[pair.operands[1]];
  if (pair.operands[0] == pair.operands[1] && low.facts.sign_bits == 32) return true;
  if (high.op != Op::Ashr) return false;
  const bool has_same_sign =
      high.operands[0] == pair.operands[0] || (low.op == Op::Ashr && high.operands[0] == low.operands[0]);
  const auto& amount = graph[high.operands[1]];
  return static_cast<bool>(has_same_sign && amount.is_constant() && amount.payload == 31u);
}

}  // namespace gcnisel::dag
