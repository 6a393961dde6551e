// Makes the graph anew from its live nodes, through the rules of a stage.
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
    bool is_altered = false;  // Its new node may differ from it in undemanded bits.
    uint8_t calm = 0;         // How many levels of operands, itself included, are as the rules last saw them.
  };

  // What the walk back finds. Each includes those before it.
  enum class Survey : uint8_t { Uses, Demands, ChangedUses };

  template <Survey kSurvey>
  void find_usage(Graph& graph, const Rewriter* rewriter);
  bool can_copy(const Node& old, NodeId old_id) const;
  NodeId copy(Graph& graph, NodeId old_id);
  void note_calm(const Node& made, NodeId old_id, bool is_new);
  NodeId remake(Graph& graph, Rewriter& rewriter, NodeId old_id);
  void learn_phi_input(Graph& graph, const Node& input);

  std::vector<Node> old_nodes_;
  std::vector<State> states_;  // By old node.
  std::vector<uint8_t> phi_is_live_;
  std::vector<Facts> phi_inputs_;  // What holds for all inputs so far; no width before the first.
};

}  // namespace gcnisel::dag
