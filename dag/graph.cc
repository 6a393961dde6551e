#include "dag/graph.h"

#include <cstddef>
#include <cstring>

#include "dag/trace.h"

namespace gcnisel::dag {
namespace {

using Key = std::array<uint64_t, 4>;
static_assert(offsetof(Node, block) == sizeof(Key));

Key key_of(const Node& node) {
  Key key;
  std::memcpy(key.data(), &node, sizeof key);
  return key;
}

uint64_t hash(const Key& key) {
  constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
  const uint64_t mixed = (key[0] + std::rotl(key[2], 21)) * kGolden ^ key[1] ^ key[3] * 0xd6e8feb86659fd93;
  return (mixed ^ mixed >> 32) * kGolden >> 32;
}

}  // namespace

void Graph::reset(const ir::PreparedFunction& function, std::span<const OpInfo> target_ops) {
  function_ = &function;
  target_ops_ = target_ops;
  phis.clear();
  clear_nodes(function.function.num_values());
  if (trace != nullptr) trace->begin_function(*this);
}

void Graph::take_nodes(std::vector<Node>& nodes) {
  if (trace != nullptr) trace->begin_pass();
  nodes.swap(nodes_);
  clear_nodes(nodes.size());
}

void Graph::clear_nodes(size_t expected) {
  nodes_.clear();
  nodes_.reserve(2 * expected);
  table_.assign(std::bit_ceil(3 * expected + 64), kNoNode);
  num_interned_ = 0;
}

NodeId& Graph::slot_for(const Node& node) {
  const Key key = key_of(node);
  const size_t mask = table_.size() - 1;
  size_t index = hash(key) & mask;
  while (table_[index] != kNoNode && key_of(nodes_[table_[index]]) != key) index = (index + 1) & mask;
  return table_[index];
}

void Graph::grow_table() {
  std::vector<NodeId> old(2 * table_.size(), kNoNode);
  old.swap(table_);
  for (const NodeId id : old) {
    if (id != kNoNode) slot_for(nodes_[id]) = id;
  }
}

NodeId Graph::intern(const Node& node) {
  if (2 * num_interned_ >= table_.size()) grow_table();
  NodeId& slot = slot_for(node);
  if (slot == kNoNode) {
    ++num_interned_;
  } else if (layout().is_usable(nodes_[slot].block, node.block)) {
    return slot;
  }
  return slot = append(node);
}

}  // namespace gcnisel::dag
