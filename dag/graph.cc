#include "dag/graph.h"

#include <algorithm>
#include <utility>

#include "dag/trace.h"

namespace gcnisel::dag {
namespace {

// Field by field: a wider load of a node that has just been written would stall.
bool is_same_but_for_flags(const Node& a, const Node& b) {
  return a.op == b.op && a.payload == b.payload && a.type == b.type && a.operands[0] == b.operands[0] &&
         a.operands[1] == b.operands[1] && a.operands[2] == b.operands[2] && a.operands[3] == b.operands[3] &&
         a.num_operands == b.num_operands && a.words == b.words && a.divergent == b.divergent;
}

bool is_same(const Node& a, const Node& b) { return is_same_but_for_flags(a, b) && a.flags == b.flags; }

uint32_t hash(const Node& node) {
  constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
  uint64_t mixed = (node.payload ^ node.payload >> 32) * kGolden + (uint64_t(node.op) << 8 | uint64_t(node.type));
  for (const NodeId operand : node.inputs()) mixed = std::rotl(mixed, 23) * kGolden + operand;
  return static_cast<uint32_t>((mixed ^ mixed >> 32) * kGolden >> 32);
}

}  // namespace

void Graph::reset(const ir::PreparedFunction& function, std::span<const OpInfo> target_ops) {
  function_ = &function;
  target_ops_ = target_ops;
  phis.clear();
  clear_nodes(size_t{2} * function.function.num_values());
  if (trace != nullptr) trace->begin_function(*this);
}

void Graph::take_nodes(std::vector<Node>& nodes) {
  if (trace != nullptr) trace->begin_pass();
  nodes.swap(nodes_);
  clear_nodes(nodes.size() + nodes.size() / 4);
}

void Graph::clear_nodes(size_t expected) {
  nodes_.clear();
  nodes_.reserve(expected);
  links_.clear();
  links_.reserve(expected);
  table_.assign(std::bit_ceil(expected / 5 + 64), {});
  num_in_table_ = 0;
  small_constants_.fill(kNoNode);
}

inline NodeId& Graph::slot_for(const Node& node) {
  const uint32_t wanted = hash(node);
  for (size_t index = wanted;; ++index) {
    Slot& slot = table_[index & (table_.size() - 1)];
    if (slot.id == kNoNode) slot.hash = wanted;
    if (slot.id == kNoNode || (slot.hash == wanted && is_same(nodes_[slot.id], node))) return slot.id;
  }
}

void Graph::grow_table() {
  std::vector<Slot> old(4 * table_.size());
  old.swap(table_);
  for (const Slot& moved : old) {
    if (moved.id == kNoNode) continue;
    size_t index = moved.hash;
    while (table_[index & (table_.size() - 1)].id != kNoNode) ++index;
    table_[index & (table_.size() - 1)] = moved;
  }
}

NodeId Graph::intern_constant(Type type, uint64_t bits) {
  if (2 * num_in_table_ >= table_.size()) grow_table();
  Node node = make_node(Op::Constant, type, {}, 0, bits & low_bits(width_of(type)));
  NodeId& slot = slot_for(node);
  if (slot != kNoNode) return slot;
  ++num_in_table_;
  node.facts = Facts::constant(node.width(), bits);
  return slot = append(node);
}

NodeId Graph::intern_in_table(const Node& node) {
  if (2 * num_in_table_ >= table_.size()) grow_table();
  NodeId& slot = slot_for(node);
  if (slot == kNoNode) {
    ++num_in_table_;
  } else if (layout().is_usable(nodes_[slot].block, node.block)) {
    return slot;
  }
  return slot = append(node);
}

// Promises are worth two nodes only where facts rest on them, or where an address may still gain an offset by them.
bool Graph::may_share_promises(const Node& a, const Node& b) const {
  return ((a.flags ^ b.flags) & ~kPoisonFlags) == 0 && a.facts == b.facts && a.type == Type::I32 &&
         !(a.op == Op::Add && nodes_[a.operands[1]].is_constant());
}

NodeId Graph::intern(const Node& node) {
  if (node.num_operands == 0) return intern_in_table(node);
  const NodeId newest =
      std::max(std::max(node.operands[0], node.operands[1]), std::max(node.operands[2], node.operands[3]));
  unsigned num_listed = 0;
  for (NodeId user = links_[newest].first_user; user != kNoNode; user = links_[user].next, ++num_listed) {
    Node& known = nodes_[user];
    if (!is_same_but_for_flags(known, node) || !layout().is_usable(known.block, node.block)) continue;
    if (known.flags != node.flags && !may_share_promises(known, node)) continue;
    known.flags &= node.flags;
    return user;
  }
  if (num_listed == kMostListed) return intern_in_table(node);
  const NodeId id = append(node);
  links_[id].next = std::exchange(links_[newest].first_user, id);
  return id;
}

}  // namespace gcnisel::dag
