// The types of a node's parts, for code that runs on a Node in the compiler and on a symbolic node in the prover.
//
// Such code reads a node's operands only after it has tested the operation. On symbolic values `&&` and `||` evaluate
// both sides, so a test of a number must not share an expression with the test of the operation that guards it.
#pragma once

#include "dag/node.h"

namespace gcnisel::dag {

template <typename AnyNode>
using IdOf = typename decltype(AnyNode::operands)::value_type;

template <typename AnyNode>
using FactsOf = decltype(AnyNode::facts);

// A T, or what stands for one.
template <typename AnyNode, typename T>
using ValueOf = typename FactsOf<AnyNode>::template Value<T>;

}  // namespace gcnisel::dag
