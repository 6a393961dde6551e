#include "dag/combine/combiner.h"

#include <algorithm>
#include <limits>

#include "dag/fact_operations.h"
#include "dag/trace.h"

namespace gcnisel::dag {
namespace {

constexpr uint16_t kManyUses = std::numeric_limits<uint16_t>::max();

uint64_t all_bits(const Node& node) { return node.type == Type::Wide ? low_bits(node.words) : kMasks[node.width()]; }

}  // namespace

// A node's users all come after it, so the walk back knows them by the time that it gets there. It calls
// visit_live(node, usage), and then visit_use(node, usage, index, usage of that operand) for each operand.
void Combiner::find_usage(Graph& graph, const auto& visit_live, const auto& visit_use) {
  usages_.clear();
  usages_.resize(graph.size());
  // A loop's back edge is met before its phis, so these count as live.
  phi_is_live_.resize(graph.phis.size());
  for (size_t i = 0; i < graph.phis.size(); ++i) phi_is_live_[i] = graph.layout().is_header(graph.phis[i].block);

  const std::span<Usage> usages = usages_;
  for (NodeId id = graph.size(); id-- > 0;) {
    Node& node = graph[id];
    Usage& usage = usages[id];
    node.uses = static_cast<uint16_t>(std::min<uint32_t>(usage.uses, kManyUses));
    if (node.has(kEffect) && node.type == Type::Chain) {
      node.uses = node.op != Op::PhiInput || phi_is_live_[node.payload];
    }
    if (!is_needed(node)) continue;
    if (node.op == Op::Phi) phi_is_live_[node.payload] = true;
    node.only_added = !usage.is_used_outside_sums;
    visit_live(node, usage);
    const bool is_sum = node.op == Op::Add || node.op == Op::Fadd;
    for (unsigned i = 0; i < node.num_operands; ++i) {
      Usage& of_operand = usages[node.operands[i]];
      ++of_operand.uses;
      of_operand.is_used_outside_sums |= !is_sum;
      visit_use(node, usage, i, of_operand);
    }
  }
}

void Combiner::count_uses(Graph& graph) {
  find_usage(
      graph,
      [](Node& node, const Usage& usage) {
        node.only_addresses = !usage.is_used_outside_addresses && !node.has(kEffect | kAccess);
      },
      [](const Node& node, const Usage&, unsigned index, Usage& of_operand) {
        of_operand.is_used_outside_addresses |= !node.only_addresses && !(index == 1 && node.has(kAccess));
      });
}

void Combiner::run(Graph& graph, Rewriter& rewriter) {
  find_usage(
      graph, [](const Node& node, Usage& usage) { usage.demanded &= all_bits(node); },
      [&rewriter](const Node& node, const Usage& usage, unsigned index, Usage& of_operand) {
        of_operand.demanded |= node.op == Op::Word ? uint64_t{1} << node.payload
                                                   : rewriter.demanded_of_operand(node, index, usage.demanded);
      });
  graph.take_nodes(old_nodes_);
  outcomes_.resize(old_nodes_.size());
  phi_inputs_.assign(graph.phis.size(), Facts{});
  rewriter.begin_combining();

  for (NodeId old_id = 0; const Node& old : old_nodes_) {
    const NodeId id = old_id++;
    if (!is_needed(old)) continue;
    if (graph.trace != nullptr) graph.trace->move_to_old_node(id);
    if (old.is_constant()) {
      outcomes_[id] = {graph.constant(old.type, old.payload), false, true};
      continue;
    }
    const NodeId first_new = graph.size();
    const NodeId made_id = outcomes_[id].id = remake(graph, rewriter, id);
    Node& made = graph[made_id];
    outcomes_[id].has_same_facts =
        made.facts == old.facts && made.divergent == old.divergent && made.op != Op::Undefined;
    if (made.op == Op::PhiInput) learn_phi_input(graph, made);
    inherit_uses(made, made_id, old, made_id >= first_new);
  }

  for (size_t i = 0; i < graph.phis.size(); ++i) {
    if (phi_inputs_[i].width != 0) graph.phis[i].facts = facts::both(graph.phis[i].facts, phi_inputs_[i]);
  }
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
      std::ranges::any_of(old.inputs(), [&](NodeId operand) { return outcomes_[operand].id == made_id; });
  const unsigned uses = made.uses + std::max<unsigned>(old.uses, 1) - was_user;
  made.uses = static_cast<uint16_t>(std::min<unsigned>(kManyUses, uses));
  made.only_added = made.only_added && old.only_added;
}

NodeId Combiner::remake(Graph& graph, Rewriter& rewriter, NodeId old_id) {
  Node node = old_nodes_[old_id];
  rewriter.move_to(node.block);
  bool operand_altered = false, has_same_facts = node.op != Op::Phi;
  for (unsigned i = 0; i < node.num_operands; ++i) {
    const Outcome operand = outcomes_[node.operands[i]];
    node.operands[i] = operand.id;
    operand_altered |= operand.is_altered;
    has_same_facts &= operand.has_same_facts;
  }
  if (operand_altered) node.flags &= ~kPoisonFlags;
  if (node.op == Op::Phi && !graph.layout().is_header(node.block) && phi_inputs_[node.payload].width != 0) {
    Facts& known = graph.phis[node.payload].facts;
    known = facts::both(known, phi_inputs_[node.payload]);
  }

  outcomes_[old_id].is_altered = false;
  const uint64_t demanded = usages_[old_id].demanded;
  if (node.type == Type::Chain || demanded == all_bits(node) || (node.type == Type::Wide && node.op != Op::Load)) {
    return has_same_facts && !operand_altered ? rewriter.make_with_old_facts(node) : rewriter.make_in_place(node);
  }
  bool narrowed = false;
  const NodeId id = rewriter.make_demanded(node, demanded, narrowed);
  outcomes_[old_id].is_altered = narrowed || operand_altered;
  return id;
}

void Combiner::learn_phi_input(Graph& graph, const Node& input) {
  const Facts& facts = graph[input.operands[0]].facts;
  Facts& so_far = phi_inputs_[input.payload];
  so_far = so_far.width == 0 ? facts : facts::either(so_far, facts);
}

}  // namespace gcnisel::dag
