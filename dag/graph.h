// The DAG of a whole function.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dag/node.h"
#include "dag/trace.h"
#include "ir/prepare/prepare.h"

namespace gcnisel::dag {

struct Phi {
  BlockId block = 0;
  Type type = Type::I32;
  bool divergent = false;
  Facts facts;
};

// A node's operands have lower ids than it has. The nodes of one block stand in program order, but other blocks' nodes
// may stand between them. The blocks are those of the prepared IR function.
class Graph {
 public:
  // Empties the graph and keeps its storage.
  void reset(const ir::PreparedFunction& function, std::span<const OpInfo> target_ops);
  // Hands the nodes over and keeps the phis, so that a pass can make the graph anew from them.
  void take_nodes(std::vector<Node>& nodes);

  const ir::PreparedFunction& function() const { return *function_; }
  const ir::Layout& layout() const { return function_->layout; }
  const OpInfo& info(Op op) const {
    const auto index = static_cast<size_t>(op);
    return is_generic(op) ? kGenericOps[index] : target_ops_[index - static_cast<size_t>(Op::FirstTarget)];
  }
  bool has_trait(Op op, unsigned any) const { return (info(op).traits & any) != 0; }

  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  Node& operator[](NodeId id) { return nodes_[id]; }

  // An equal node that the node's block may use, or else the node itself, newly added.
  NodeId intern(const Node& node);
  NodeId constant(Type type, uint64_t bits) {
    if (type != Type::I32 || bits >= small_constants_.size()) return intern_constant(type, bits);
    NodeId& known = small_constants_[bits];
    return known != kNoNode ? known : known = intern_constant(type, bits);
  }
  // Adds a node that is never merged.
  NodeId append(const Node& node) {
    nodes_.push_back(node);
    links_.emplace_back();
    return size() - 1;
  }

  std::vector<Phi> phis;
  Trace* trace = nullptr;  // Whoever makes or selects nodes tells it, if there is one.
  bool follows_rules() const { return trace != nullptr && trace->follows_rules(); }

 private:
  // To be found again, a node is listed with its newest operand, which is most often still in the cache. The table
  // holds the nodes that have no operand, or whose list was full.
  static constexpr unsigned kMostListed = 4;
  struct Links {
    NodeId first_user = kNoNode;
    NodeId next = kNoNode;
  };

  struct Slot {
    NodeId id = kNoNode;
    uint32_t hash = 0;  // Spares a look at most other nodes.
  };

  void clear_nodes(size_t expected);
  void grow_table();
  NodeId& slot_for(const Node& node);
  NodeId intern_in_table(const Node& node);
  NodeId intern_constant(Type type, uint64_t bits);
  bool may_share_promises(const Node& a, const Node& b) const;

  const ir::PreparedFunction* function_ = nullptr;
  std::span<const OpInfo> target_ops_;
  std::vector<Node> nodes_;
  std::vector<Links> links_;  // By node.
  std::vector<Slot> table_;   // Open addressing; holds the latest node with each key.
  size_t num_in_table_ = 0;
  std::array<NodeId, 64> small_constants_{};  // Words, by their value. They are in the table too.
};

}  // namespace gcnisel::dag
