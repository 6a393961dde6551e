// Records which IR instruction and which rules each node came from, counts rules, and holds back those that are
// disabled. A graph has a Trace only while somebody asks for one of these, or for a line table.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "dag/node.h"
#include "dag/op_info.h"
#include "ir/hash_map.h"

namespace gcnisel::dag {

class Graph;

class Trace {
 public:
  // The last step of a history. Machine instructions carry one too.
  using Origin = uint32_t;
  static constexpr Origin kNoOrigin = 0;

  struct Step {
    Origin previous = kNoOrigin;
    ir::Location location = ir::kNoLocation;
    const RuleInfo* rule = nullptr;  // Null in a first step.
    std::string_view pass = {};      // Of the first step of an instruction that a machine pass added.
  };

  // Only follows the IR's instructions, and not the rules. That is all that a line table needs, and costs far less.
  Trace() = default;
  explicit Trace(std::span<const RuleInfo* const> disabled) : follows_rules_(true), disabled_(disabled) {}

  // The graph calls these when it is emptied for a function, and before it hands its nodes to a pass.
  void begin_function(const Graph& graph);
  void begin_pass();

  // What is made from now on comes from this instruction, this origin, this node of the last pass, or this node.
  void move_to_instruction(ir::Location location);
  void move_to(Origin origin);
  void move_to_old_node(NodeId id) { move_to(old_origins_[id]); }
  void move_to_node(NodeId id) { move_to(origin_of(id)); }

  // Whether the rule may fire at `root`. If so, it is part of all that is made until that root is left.
  bool fire(const RuleInfo& rule, const Node* root);
  void leave(const Node* root) {
    for (; !open_roots_.empty() && open_roots_.back().first == root; open_roots_.pop_back())
      switch_to(open_roots_.back().second);
  }

  bool follows_rules() const { return follows_rules_; }
  bool disables_rules() const { return !disabled_.empty(); }
  Origin current() const { return current_; }
  Origin origin_of(NodeId id) const { return id < origins_.size() ? origins_[id] : current_; }
  Origin origin_in_pass(std::string_view pass) { return add({.pass = pass}); }
  ir::Location location_of(Origin origin) const { return steps_[origin].location; }
  // Oldest first.
  std::vector<Step> history(Origin origin) const;

  // Over all functions.
  const HashMap<const RuleInfo*, uint64_t>& counts() const { return counts_; }

 private:
  Origin add(const Step& step);
  void switch_to(Origin origin);

  bool follows_rules_ = false;
  std::span<const RuleInfo* const> disabled_;
  HashMap<const RuleInfo*, uint64_t> counts_;
  const Graph* graph_ = nullptr;
  std::vector<Step> steps_;
  std::vector<Origin> origins_;  // By node. Those made since the last switch are not in it yet.
  std::vector<Origin> old_origins_;
  std::vector<std::pair<const Node*, Origin>> open_roots_;  // With what was current before each.
  Origin current_ = kNoOrigin;
};

}  // namespace gcnisel::dag
