// Makes the graph anew from its live nodes, through the target's combines, and leaves it legal.
//
// A walk back counts each node's uses and finds the bits that they demand. A walk forth then gives each live node to
// the Rewriter again, with its operands replaced by what they have become. With `y = or x, 0xff00` and `z = and y,
// 0xff`, the first walk finds that only the low byte of y is demanded, and the second makes x in its place, and then
// `and x, 0xff`.
//
// Needs:    a graph that the same Rewriter made.
// Promises: the target can select every live node. A node's value never changes. Where no user demands some bits, a
//           cheaper node may take its place; its users are then new nodes too, with facts of their own and no poison
//           flags.
// Cost:     one walk back and one forth. The Rewriter bounds the work for each node.

#pragma once

#include <cstdint>
#include <vector>

#include "dag/combine/rewriter.h"

namespace gcnisel::dag {

class Combiner {
 public:
  void run(Graph& graph, Rewriter& rewriter);

  // Sets each node's `uses`, `only_added` and `only_addresses`. A node with no uses and no effect is dead.
  void count_uses(Graph& graph);

 private:
  struct Usage {
    uint64_t demanded;
    uint32_t uses;
    bool is_used_outside_sums;
    bool is_used_outside_addresses;
  };
  // What has become of an old node.
  struct Outcome {
    NodeId id;
    bool is_altered;  // It may differ from the old one in undemanded bits.
    bool has_same_facts;
  };

  void find_usage(Graph& graph, const auto& visit_live, const auto& visit_use);
  NodeId remake(Graph& graph, Rewriter& rewriter, NodeId old_id);
  void inherit_uses(Node& made, NodeId made_id, const Node& old, bool is_new) const;
  void learn_phi_input(Graph& graph, const Node& input);

  std::vector<Node> old_nodes_;
  std::vector<Usage> usages_;  // These two are by old node.
  std::vector<Outcome> outcomes_;
  std::vector<uint8_t> phi_is_live_;
  std::vector<Facts> phi_inputs_;  // What holds for all inputs so far; no width before the first.
};

}  // namespace gcnisel::dag
