// Cancels words against joins. These rewrites depend on a payload or on a varying number of operands, and so can't be
// rules. They are generic as dag/any_node.h describes, and `cx` is a Rewriter.
#pragma once

#include <span>

#include "dag/any_node.h"

namespace gcnisel::dag {

// The tuple whose words these are, all of them and in their order, if there is one.
template <typename Id>
Id whole_of(const auto& cx, std::span<const Id> words) {
  const auto& first = cx.node(words[0]);
  for (size_t i = 0; i < words.size(); ++i) {
    const auto& part = cx.node(words[i]);
    if (part.op != Op::Word || part.operands[0] != first.operands[0] || part.payload != i) return kNoNode;
  }
  return cx.node(first.operands[0]).words == words.size() ? first.operands[0] : kNoNode;
}

// Takes a word from the part of a join that holds it.
template <typename AnyNode>
IdOf<AnyNode> word_of_join(auto& cx, const AnyNode& word) {
  const AnyNode& join = cx.node(word.operands[0]);
  if (join.op != Op::Join) return kNoNode;
  auto index = static_cast<ValueOf<AnyNode, unsigned>>(word.payload);
  for (const IdOf<AnyNode> part : join.inputs()) {
    if (index < cx.node(part).num_words()) return cx.word(part, index);
    index = index - cx.node(part).num_words();
  }
  return kNoNode;
}

}  // namespace gcnisel::dag
