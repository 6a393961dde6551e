// Makes the graph anew from its live nodes, through the rules of a stage.
//
// A walk back counts each node's uses and finds the bits that they demand. A walk forth then gives each live node to
// the Rewriter again, with its operands replaced by what they have become. With `y = or x, 0xff00` and `z = and y,
// 0xff`, the first walk finds that only the low byte of y is demanded, and the second makes x in its place, and then
// `and x, 0xff`.
//
// From the second run on, most nodes would only meet the same rules with the same answers. A node is *settled* to depth
// N if it and its operands N levels down are as the rules last saw them, users included. One whose operands are settled
// as deep as any pattern looks is copied without trying a rule.
//
// Needs:    a graph that the same Rewriter made.
// Promises: a node's value never changes. Where no user demands some bits, a cheaper node may take its place; its
//           users are then new nodes too, with facts of their own and no poison flags.
// Cost:     one walk back and one forth. The Rewriter bounds the work for each node. After the first run, a node
//           near which nothing has changed is only copied.
#pragma once

#include <cstdint>
#include <vector>

#include "dag/combine/rewriter.h"

namespace gcnisel::dag {

class Combiner {
 public:
  void run(Graph& graph, Rewriter& rewriter, Stage stage);

  // Sets each node's `uses` and `only_added`. A node with no uses and no effect is dead.
  void count_uses(Graph& graph);

 private:
  struct State {
    uint64_t demanded = 0;
    uint32_t uses = 0;
    NodeId new_id = kNoNode;
    bool only_added = true;
    bool is_altered = false;      // Its new node may differ from it in undemanded bits.
    bool has_same_usage = false;  // Its users look as they did in the last run.
    uint8_t settled_depth = 0;
  };

  // What the walk back finds: uses alone, demanded bits too, or also whether the uses have changed.
  enum class Survey : uint8_t { Uses, Demands, ChangedUses };

  template <Survey kSurvey>
  void find_usage(Graph& graph, const Rewriter* rewriter);
  bool can_copy(const Node& old, NodeId old_id) const;
  NodeId copy(Graph& graph, NodeId old_id);
  uint8_t settled_depth_of(const Node& made, NodeId old_id, bool is_new) const;
  void inherit_uses(Node& made, NodeId made_id, const Node& old, bool is_new) const;
  NodeId remake(Graph& graph, Rewriter& rewriter, NodeId old_id);
  void learn_phi_input(Graph& graph, const Node& input);

  std::vector<Node> old_nodes_;
  std::vector<State> states_;  // By old node.
  std::vector<uint8_t> phi_is_live_;
  std::vector<Facts> phi_inputs_;  // What holds for all inputs so far; no width before the first.
};

}  // namespace gcnisel::dag
