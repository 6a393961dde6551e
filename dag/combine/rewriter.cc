#include "dag/combine/rewriter.h"

#include <algorithm>
#include <new>
#include <utility>

#include "dag/combine/demanded.h"
#include "dag/combine/structure.h"
#include "dag/trace.h"

namespace gcnisel::dag {

Rewriter::Rewriter(Graph& graph, std::span<const OpInfo> target_ops)
    : Queries(graph), target_ops_(target_ops), actions_(size_t(Op::FirstTarget) + target_ops.size()) {}

void Rewriter::start(const ir::PreparedFunction& function) {
  graph_.reset(function, target_ops_);
  is_combining_ = has_whole_nodes_ = false;
  legalized_.clear();
  move_to(0);
}

void Rewriter::set_action(Action action, std::initializer_list<Op> ops, std::initializer_list<Type> types) {
  for (const Op op : ops) {
    for (const Type type : types) actions_[size_t(op)][size_t(type)] = action;
  }
}

NodeId Rewriter::with_constant(Op op, NodeId a, uint64_t bits, Flags flags) {
  const bool is_amount = op == Op::Shl || op == Op::Lshr || op == Op::Ashr;
  return binary(op, a, constant(is_amount ? Type::I32 : type_of(a), bits), flags);
}

NodeId Rewriter::word(NodeId value, unsigned index) {
  switch (type_of(value)) {
    case Type::I64: return make(index == 0 ? Op::Lo : Op::Hi, Type::I32, {value});
    case Type::Wide: return make(make_node(Op::Word, Type::I32, {value}, 0, index));
    default: return value;
  }
}

NodeId Rewriter::join(std::span<const NodeId> words) {
  if (words.size() == 1) return words[0];
  if (words.size() == 2) return make(Op::Pair, Type::I64, {words[0], words[1]});
  if (const NodeId whole = whole_of(*this, words); whole != kNoNode) return whole;
  Node node = make_node(Op::Join, Type::Wide, {});
  node.words = static_cast<uint8_t>(words.size());
  const size_t step = words.size() <= 4 ? 1 : words.size() <= 16 ? 4 : 16;
  for (size_t first = 0; first < words.size(); first += step) {
    const NodeId part = join(words.subspan(first, std::min(step, words.size() - first)));
    node.operands[node.num_operands++] = part;
  }
  return make(node);
}

NodeId Rewriter::load(NodeId chain, NodeId address, Access access) {
  const unsigned words = (access.bytes + 3u) / 4;
  Node node = make_node(Op::Load, type_of_words(words), {chain, address}, 0, access.payload());
  if (node.type == Type::Wide) node.words = static_cast<uint8_t>(words);
  return make(node);
}

// Puts the node in the current block, and its operands in canonical order.
inline void Rewriter::place(Node& node) const {
  node.block = block_;
  // Until uses have been counted, no rule may take a node for one that has a single user.
  node.uses = is_combining_ ? 1 : 2;
  node.only_added = false;
  if (!node.has(kCommutative)) return;
  const auto rank = [&](NodeId id) { return uint64_t{is_constant(id)} << 32 | id; };
  if (rank(node.operands[0]) > rank(node.operands[1])) std::swap(node.operands[0], node.operands[1]);
}

// Fills in all that follows from a node's operation and operands.
inline void Rewriter::describe(Node& node) {
  node.traits = static_cast<uint8_t>(graph_.info(node.op).traits);
  bool divergent = node.has(kDivergent);
  for (unsigned i = 0; i < node.num_operands; ++i) {
    // Only what passes a value on unchanged can leave it undefined.
    if (graph_[node.operands[i]].op == Op::Undefined && node.op != Op::PhiInput && node.op != Op::Join &&
        node.op != Op::Result) {
      node.operands[i] = constant(type_of(node.operands[i]), 0);
    }
    const Node& operand = graph_[node.operands[i]];
    divergent |= operand.divergent && operand.type != Type::Chain;
  }
  place(node);

  if (node.op == Op::Load) {
    const Access access = node.access();
    divergent |= access.space == ir::AddressSpace::Private || access.space == ir::AddressSpace::Generic;
    if (!access.is_simple()) node.traits |= kEffect;
  } else if (node.op == Op::Phi) {
    divergent = graph_.phis[node.payload].divergent;
  } else if (node.op == Op::Input) {
    divergent = node.input().divergent != 0;
  }
  node.divergent = divergent && !node.has(kUniform);
  // In place: a wide copy of fields that were just written one by one stalls the processor.
  new (&node.facts) Facts(is_generic(node.op) ? infer_facts(graph_, node) : facts_of_target_node(node));
}

NodeId Rewriter::make_in_place(Node& node) {
  describe(node);
  return fold_or_admit(node);
}

NodeId Rewriter::make_with_old_facts(Node& node) {
  place(node);
  return admit(node);
}

inline NodeId Rewriter::fold_or_admit(Node& node) {
  if (is_scalar(node.type) && !node.has(kEffect)) {
    if (node.facts.is_constant()) return constant(node.type, node.facts.one);
    if (node.num_operands != 0 && is_constant(node.operands[0]) &&
        std::ranges::all_of(node.inputs(), [&](NodeId id) { return is_constant(id); })) {
      if (const auto bits = fold(graph_, node)) return constant(node.type, *bits);
    }
  }
  return admit(node);
}

NodeId Rewriter::admit(Node& node) {
  if (node.op != Op::PhiInput) {
    const Node* const outer_root = std::exchange(root_, &node);
    const NodeId rewritten = rewrite(node);
    root_ = outer_root;
    if (graph_.trace != nullptr) graph_.trace->leave(&node);
    if (rewritten != kNoNode) return rewritten;
  }
  if (has_whole_nodes_ && legalize_operands(node)) return make_in_place(node);

  if (node.has(kEffect | kConvergent)) return graph_.append(node);
  if (node.is_pure()) leave_loops(node);
  return graph_.intern(node);
}

inline NodeId Rewriter::rewrite(const Node& node) {
  if (fuel_ > 0) {
    --fuel_;
    NodeId result = node.has(kStructural) ? simplify_structure(node) : kNoNode;
    if (result == kNoNode) result = simplify(*this, node);
    if (result == kNoNode && is_combining_) result = combine_for_target(node);
    if (result != kNoNode) return result;
    ++fuel_;
  }
  if (!is_combining_ || action(node) == Action::Legal) return kNoNode;
  if (!stays_whole(node)) return make_legal(node);
  has_whole_nodes_ = true;
  return kNoNode;
}

NodeId Rewriter::make_legal(const Node& node) {
  const NodeId result = action(node) == Action::Custom ? legalize_for_target(node) : kNoNode;
  return result != kNoNode ? result : expand(*this, node);
}

// No rule has taken this node, so it needs the values of any operands that were kept whole. They are made where those
// stand. Returns whether an operand has changed.
bool Rewriter::legalize_operands(Node& node) {
  bool has_changed = false;
  for (NodeId& operand : std::span(node.operands).first(node.num_operands)) {
    if (action(graph_[operand]) == Action::Legal || !stays_whole(graph_[operand])) continue;
    if (!legalized_.contains(operand)) {
      const Node whole = graph_[operand];
      const BlockId block = std::exchange(block_, whole.block);
      const Node* const outer_root = std::exchange(root_, &whole);
      const NodeId first_new = graph_.size(), result = make_legal(whole);
      root_ = outer_root;
      block_ = block;
      if (graph_.trace != nullptr) graph_.trace->leave(&whole);
      if (result != kNoNode && result >= first_new) graph_[result].uses = whole.uses;
      legalized_[operand] = result != kNoNode ? result : operand;
    }
    const NodeId legal = legalized_[operand];
    has_changed |= std::exchange(operand, legal) != legal;
  }
  return has_changed;
}

// A pure node leaves each loop that none of its operands comes from.
inline void Rewriter::leave_loops(Node& node) const {
  const ir::Layout& layout = graph_.layout();
  ir::LoopId loop = layout.blocks[block_].loop;
  if (loop == ir::kNoLoop) return;
  BlockId latest = 0;
  for (const NodeId operand : node.inputs()) latest = std::max(latest, graph_[operand].block);
  for (; loop != ir::kNoLoop && latest < layout.loops[loop].header; loop = layout.loops[loop].parent)
    node.block = layout.blocks[layout.loops[loop].header].idom;
}

// The simplifications that depend on a payload or on a varying number of operands, and so can't be rules.
NodeId Rewriter::simplify_structure(const Node& root) {
  switch (root.op) {
    case Op::Load: return simplify_load(root);
    case Op::Word: return word_of_join(*this, root);
    case Op::Join: return whole_of(*this, root.inputs());
    default: return kNoNode;
  }
}

NodeId Rewriter::make_demanded(Node& node, uint64_t demanded, bool& narrowed) {
  NodeId result = kNoNode;
  if (node.op == Op::Load) {
    result = narrow_load(*this, node, demanded);
  } else if (node.is_pure()) {
    describe(node);
    demanded_ = demanded;
    root_ = &node;
    result = constant_if_known(*this, node, demanded);
    if (result == kNoNode) result = narrow(*this, node);
    root_ = nullptr;
    if (graph_.trace != nullptr) graph_.trace->leave(&node);
  }
  narrowed = result != kNoNode;
  return narrowed ? result : node.is_pure() ? fold_or_admit(node) : make_in_place(node);
}

}  // namespace gcnisel::dag
