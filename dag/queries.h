// What a rule may ask about the nodes that it matches. Combining and selecting share these.
#pragma once

#include <cstdint>

#include "dag/graph.h"

namespace gcnisel::dag {

// An address as a base and a constant. The base is kNoNode for a constant address.
struct BaseAndOffset {
  NodeId base = kNoNode;
  int64_t offset = 0;
  Flags flags = 0;  // Of the addition.
};

class Queries {
 public:
  explicit Queries(Graph& graph) : graph_(graph) {}

  const Graph& graph() const { return graph_; }
  const Node& node(NodeId id) const { return graph_[id]; }
  Type type_of(NodeId id) const { return graph_[id].type; }
  bool fire(const RuleInfo& rule) const { return !graph_.follows_rules() || fire_traced(rule); }

  // Whether a pattern at the root may look into this node. What costs nothing to repeat is seen from anywhere; other
  // work is drawn out of its block only if that ends its last use, and never into a loop.
  bool sees(NodeId id) const {
    const Node& seen = graph_[id];
    return seen.block == root_->block || sees_from_afar(seen);
  }

  uint64_t flags() const { return root_->flags; }
  uint64_t flags_of(NodeId id) const { return node(id).flags; }
  uint64_t known_zero(NodeId id) const { return node(id).facts.zero; }
  uint64_t known_one(NodeId id) const { return node(id).facts.one; }
  uint64_t sign_bits(NodeId id) const { return node(id).facts.sign_bits; }
  uint64_t result_known_zero() const { return root_->facts.zero; }
  bool fits_unsigned(NodeId id, uint64_t bits) const { return node(id).facts.unsigned_bits() <= bits; }
  bool fits_signed(NodeId id, uint64_t bits) const { return node(id).facts.signed_bits() <= bits; }
  bool is_power_of_two(NodeId id) const;
  bool is_divergent(NodeId id) const { return node(id).divergent; }
  bool divergent() const { return root_->divergent; }
  bool is_constant(NodeId id) const { return node(id).is_constant(); }
  bool is_constant(NodeId id, uint64_t bits) const { return is_constant(id) && node(id).payload == bits; }
  bool is_comparison(NodeId id) const { return graph_.has_trait(node(id).op, kComparison); }
  bool one_use(NodeId id) const { return node(id).uses == 1; }
  bool same_operation(NodeId a, NodeId b) const { return node(a).op == node(b).op; }
  bool only_added(NodeId id, uint64_t most) const { return node(id).only_added && node(id).uses <= most; }
  bool varies_less(NodeId a, NodeId b) const;
  // Whether its facts may rest on a promise that the program breaks. A long search gives up, and says so too.
  bool may_be_poison(NodeId id) const;
  bool is_sound(NodeId id) const { return !may_be_poison(id); }

  BaseAndOffset split_offset(NodeId address) const;

 protected:
  Graph& graph_;
  const Node* root_ = nullptr;

 private:
  bool sees_from_afar(const Node& seen) const;
  [[gnu::cold]] bool fire_traced(const RuleInfo& rule) const;
};

}  // namespace gcnisel::dag
