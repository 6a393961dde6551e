#include "dag/combine/combiner.h"

#include <algorithm>
#include <limits>

#include "dag/fact_operations.h"
#include "dag/trace.h"

namespace gcnisel::dag {
namespace {

constexpr uint16_t kManyUses = std::numeric_limits<uint16_t>::max();

// Patterns look this many levels below their root, and a guard asks only about the nodes that they match.
constexpr uint8_t kPatternDepth = 3;

// All that a rule can ask about a node's users: whether it has just one, and how many it has if all are sums.
struct Usage {
  bool only_added;
  uint16_t uses;
  friend bool operator==(Usage, Usage) = default;
};

Usage usage_of(const Node& node) {
  constexpr uint16_t kMostSumsToldApart = 8;
  if (node.only_added) return {true, std::min(node.uses, kMostSumsToldApart)};
  return {false, node.uses == 1};
}

uint64_t all_bits(const Node& node) { return node.type == Type::Wide ? low_bits(node.words) : kMasks[node.width()]; }

}  // namespace

// A node's users all come after it, so the walk back knows them by the time that it gets there.
template <Combiner::Survey kSurvey>
void Combiner::find_usage(Graph& graph, const Rewriter* rewriter) {
  states_.assign(graph.size(), {});
  // A loop's back edge is met before its phis, so these count as live.
  phi_is_live_.resize(graph.phis.size());
  for (size_t i = 0; i < graph.phis.size(); ++i) phi_is_live_[i] = graph.layout().is_header(graph.phis[i].block);

  const std::span<State> states = states_;
  for (NodeId id = graph.size(); id-- > 0;) {
    Node& node = graph[id];
    State& state = states[id];
    const Usage usage_before = usage_of(node);
    node.uses = static_cast<uint16_t>(std::min<uint32_t>(state.uses, kManyUses));
    node.only_added = state.only_added;
    if (node.type == Type::Chain && node.has(kEffect)) {
      node.uses = node.op != Op::PhiInput || phi_is_live_[node.payload];
    }
    if (!is_needed(node) || node.is_constant()) continue;
    if (node.op == Op::Phi) phi_is_live_[node.payload] = true;
    for (const bool is_sum = node.op == Op::Add || node.op == Op::Fadd; const NodeId operand : node.inputs()) {
      ++states[operand].uses;
      states[operand].only_added &= is_sum;
    }
    if constexpr (kSurvey != Survey::Uses) {
      const uint64_t demanded = state.demanded &= all_bits(node);
      for (unsigned i = 0; i < node.num_operands; ++i) {
        states[node.operands[i]].demanded |=
            node.op == Op::Word ? uint64_t{1} << node.payload : rewriter->demanded_of_operand(node, i, demanded);
      }
    }
    if constexpr (kSurvey == Survey::ChangedUses) state.has_same_usage = usage_before == usage_of(node);
  }
}

void Combiner::count_uses(Graph& graph) { find_usage<Survey::Uses>(graph, nullptr); }

void Combiner::run(Graph& graph, Rewriter& rewriter, Stage stage) {
  const bool is_repeated = rewriter.is_combining();
  is_repeated ? find_usage<Survey::ChangedUses>(graph, &rewriter) : find_usage<Survey::Demands>(graph, &rewriter);
  graph.take_nodes(old_nodes_);
  phi_inputs_.assign(graph.phis.size(), Facts{});
  rewriter.set_stage(stage);

  for (NodeId old_id = 0; old_id < old_nodes_.size(); ++old_id) {
    const Node& old = old_nodes_[old_id];
    if (!is_needed(old)) continue;
    if (graph.trace != nullptr) graph.trace->move_to_old_node(old_id);
    if (old.is_constant()) {
      states_[old_id].new_id = graph.constant(old.type, old.payload);
      states_[old_id].settled_depth = kPatternDepth;
      continue;
    }
    const NodeId first_new = graph.size();
    const bool is_copy = is_repeated && can_copy(old, old_id) && !rewriter.is_pending(old);
    const NodeId id = states_[old_id].new_id = is_copy ? copy(graph, old_id) : remake(graph, rewriter, old_id);
    Node& made = graph[id];
    const bool is_new = id >= first_new;
    if (is_repeated && states_[old_id].has_same_usage) {
      states_[old_id].settled_depth = is_copy && is_new ? kPatternDepth : settled_depth_of(made, old_id, is_new);
    }
    if (made.op == Op::PhiInput) learn_phi_input(graph, made);
    inherit_uses(made, id, old, is_new);
  }

  for (size_t i = 0; i < graph.phis.size(); ++i) {
    if (phi_inputs_[i].width != 0) graph.phis[i].facts = facts::both(graph.phis[i].facts, phi_inputs_[i]);
  }
}

bool Combiner::can_copy(const Node& old, NodeId old_id) const {
  return old.is_pure() && old.num_operands != 0 && old.op != Op::Load && states_[old_id].demanded == all_bits(old) &&
         std::ranges::all_of(old.inputs(),
                             [&](NodeId operand) { return states_[operand].settled_depth >= kPatternDepth; });
}

NodeId Combiner::copy(Graph& graph, NodeId old_id) {
  Node node = old_nodes_[old_id];
  for (unsigned i = 0; i < node.num_operands; ++i) node.operands[i] = states_[node.operands[i]].new_id;
  if (node.has(kCommutative) && !graph[node.operands[1]].is_constant() && node.operands[0] > node.operands[1]) {
    std::swap(node.operands[0], node.operands[1]);
  }
  return graph.intern(node);
}

// Of a node that has gone through the rules, and whose users are as they were.
uint8_t Combiner::settled_depth_of(const Node& made, NodeId old_id, bool is_new) const {
  const Node& old = old_nodes_[old_id];
  const bool is_same = is_new && !states_[old_id].is_altered && made.op == old.op && made.payload == old.payload &&
                       made.facts == old.facts && made.divergent == old.divergent && made.block == old.block;
  if (!is_same) return 0;
  uint8_t depth = kPatternDepth;
  for (const NodeId operand : old.inputs()) {
    const bool is_kept = std::ranges::count(made.inputs(), states_[operand].new_id) != 0;
    depth = std::min<uint8_t>(depth, is_kept ? states_[operand].settled_depth + 1 : 0);
  }
  return depth;
}

// The rules that see the node as an operand ask about its uses, long before the next walk back counts them.
void Combiner::inherit_uses(Node& made, NodeId made_id, const Node& old, bool is_new) const {
  if (is_new) {
    made.uses = old.uses;
    made.only_added = old.only_added;
    return;
  }
  // A node that became its own operand was one of that operand's users.
  const bool was_user =
      std::ranges::any_of(old.inputs(), [&](NodeId operand) { return states_[operand].new_id == made_id; });
  const unsigned uses = made.uses + std::max<unsigned>(old.uses, 1) - was_user;
  made.uses = static_cast<uint16_t>(std::min<unsigned>(kManyUses, uses));
  made.only_added &= old.only_added;
}

NodeId Combiner::remake(Graph& graph, Rewriter& rewriter, NodeId old_id) {
  Node node = old_nodes_[old_id];
  rewriter.move_to(node.block);

  bool operand_altered = false;
  for (unsigned i = 0; i < node.num_operands; ++i) {
    operand_altered |= states_[node.operands[i]].is_altered;
    node.operands[i] = states_[node.operands[i]].new_id;
  }
  if (operand_altered) node.flags &= ~kPoisonFlags;
  if (node.op == Op::Phi && !graph.layout().is_header(node.block) && phi_inputs_[node.payload].width != 0) {
    Facts& known = graph.phis[node.payload].facts;
    known = facts::both(known, phi_inputs_[node.payload]);
  }

  const uint64_t demanded = states_[old_id].demanded;
  if (node.type == Type::Chain || demanded == all_bits(node) || (node.type == Type::Wide && node.op != Op::Load)) {
    return rewriter.make_in_place(node);
  }
  bool narrowed = false;
  const NodeId id = rewriter.make_demanded(node, demanded, narrowed);
  states_[old_id].is_altered = narrowed || operand_altered;
  return id;
}

void Combiner::learn_phi_input(Graph& graph, const Node& input) {
  const Facts& facts = graph[input.operands[0]].facts;
  Facts& so_far = phi_inputs_[input.payload];
  so_far = so_far.width == 0 ? facts : facts::either(so_far, facts);
}

}  // namespace gcnisel::dag
