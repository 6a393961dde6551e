// Finds where a load's value comes from. It is generic as dag/any_node.h describes, and `cx` is a Rewriter.
#pragma once

#include "dag/any_node.h"

namespace gcnisel::dag {

// Looks back along the chain, past at most `window` stores. Returns the value of a store of the very bytes, if that
// store passes `is_usable`. Otherwise it returns the earliest state of memory that gives the load the same value.
template <typename AnyNode>
IdOf<AnyNode> find_origin(auto& cx, const AnyNode& load, unsigned window, const auto& is_usable) {
  using Bits = ValueOf<AnyNode, uint64_t>;
  using Signed = ValueOf<AnyNode, int64_t>;
  const auto access = load.access();
  IdOf<AnyNode> chain = load.operands[0];
  if (!access.is_simple() || access.is_in_buffer()) return chain;
  const auto address = cx.split_offset(load.operands[1]);
  for (unsigned step = 0; step < window && cx.node(chain).op == Op::Store; ++step) {
    const AnyNode& store = cx.node(chain);
    const auto stored = store.access();
    if (!stored.is_simple() || stored.space != access.space) break;
    if (access.object == 0 || stored.object == 0 || access.object == stored.object) {
      const auto other = cx.split_offset(store.operands[1]);
      if (other.base != address.base) break;
      const Signed distance = sign_extend(static_cast<Bits>(other.offset) - static_cast<Bits>(address.offset),
                                          cx.node(load.operands[1]).width());
      if (distance == 0 && stored.bytes == access.bytes && access.bytes >= 4 && is_usable(store)) {
        return store.operands[2];
      }
      if (distance < access.bytes && distance > -static_cast<Signed>(stored.bytes)) break;
    }
    chain = store.operands[0];
  }
  return chain;
}

}  // namespace gcnisel::dag
