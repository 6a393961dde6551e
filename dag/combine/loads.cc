#include "dag/combine/loads.h"

#include "dag/combine/rewriter.h"

namespace gcnisel::dag {
namespace {

constexpr unsigned kAliasWindow = 8;  // Stores that a load looks past.

}  // namespace

// A load that takes no stored value moves to the earliest state of memory that it may, so that equal loads meet.
NodeId Rewriter::simplify_load(const Node& root) {
  if (is_combining_) return kNoNode;
  const auto is_usable = [&](const Node& store) { return graph_.layout().is_usable(store.block, block_); };
  const NodeId origin = find_origin(*this, root, kAliasWindow, is_usable);
  if (origin == root.operands[0]) return kNoNode;
  if (type_of(origin) != Type::Chain) return origin;
  Node earlier = root;
  earlier.operands[0] = origin;
  return graph_.intern(earlier);
}

}  // namespace gcnisel::dag
