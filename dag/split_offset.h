// Takes an address apart into a base and a constant. It is generic as any_node.h describes.
#pragma once

#include "dag/node.h"

namespace gcnisel::dag {

// Parts has the members of BaseAndOffset.
template <typename Parts, typename Id>
Parts split_offset(const auto& graph, Id address) {
  const auto& sum = graph[address];
  if (sum.is_constant()) return {kNoNode, sign_extend(sum.payload, sum.width()), 0};
  if ((sum.op == Op::Add || sum.op == Op::Or) && graph[sum.operands[1]].is_constant()) {
    const auto& bits = graph[sum.operands[1]].payload;
    const bool no_carries = static_cast<bool>((bits & ~graph[sum.operands[0]].facts.zero) == 0u);
    const auto flags = static_cast<decltype(sum.flags)>(sum.flags | (no_carries ? kNoUnsignedWrap : 0));
    if (sum.op == Op::Add || no_carries) return {sum.operands[0], sign_extend(bits, sum.width()), flags};
  }
  return {address, 0, kPoisonFlags};
}

}  // namespace gcnisel::dag
