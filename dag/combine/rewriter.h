// Makes nodes. A node is folded, put in canonical form and rewritten by the rules before it enters the graph, so no
// pass needs use lists. Only a node that stays whole is replaced later, when a user needs its value.
//
// While the graph is built, only the generic simplifications apply. Once combining has begun, uses have been counted,
// the target's combines apply too, and what is made is legalized.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "dag/graph.h"
#include "dag/queries.h"
#include "dag/transfer.h"
#include "ir/hash_map.h"

namespace gcnisel::dag {

// What becomes of an operation at a type, which is that of its result.
enum class Action : uint8_t {
  Legal,
  Expand,  // By the generic rules of expand.rules, where one applies.
  Custom,  // By the target's rules, or else as for Expand.
};

class Rewriter : public Queries {
 public:
  Rewriter(Graph& graph, std::span<const OpInfo> target_ops);
  virtual ~Rewriter() = default;

  // Begins a function with an empty graph.
  void start(const ir::PreparedFunction& function);
  void begin_combining() { is_combining_ = true; }

  // Begins the work for one instruction or old node of this block, and renews the bound on that work.
  void move_to(BlockId block) {
    block_ = block;
    fuel_ = kFuel;
  }

  BlockId current_block() const { return block_; }
  // Lets `work` make nodes in a block that dominates the current one. Every block may use those of the entry.
  void in_block(BlockId block, const auto& work) {
    const BlockId current = std::exchange(block_, block);
    work();
    block_ = current;
  }
  void in_entry_block(const auto& work) { in_block(0, work); }

  NodeId make(Node node) { return make_in_place(node); }
  NodeId make_in_place(Node& node);  // It may change the node.
  // The same for a node of the last pass, whose operands have the facts that they had then.
  NodeId make_with_old_facts(Node& node);
  NodeId make(Op op, Type type, std::initializer_list<NodeId> operands, uint64_t flags = 0) {
    if (const NodeId half = half_of_pair(op, operands); half != kNoNode) return half;
    Node node = make_node(op, type, operands, static_cast<Flags>(flags));
    return make_in_place(node);
  }
  NodeId constant(Type type, uint64_t bits) { return graph_.constant(type, bits); }
  NodeId i32(uint64_t bits) { return constant(Type::I32, bits); }
  NodeId undefined(Type type) { return make(Op::Undefined, type, {}); }
  NodeId input(Type type, Input input) { return make(make_node(Op::Input, type, {}, 0, input.payload())); }
  // These have the type of their first operand.
  NodeId unary(Op op, NodeId a, Flags flags = 0) { return make(op, type_of(a), {a}, flags); }
  NodeId binary(Op op, NodeId a, NodeId b, Flags flags = 0) { return make(op, type_of(a), {a, b}, flags); }
  NodeId with_constant(Op op, NodeId a, uint64_t bits, Flags flags = 0);
  NodeId select(NodeId condition, NodeId a, NodeId b) { return make(Op::Select, type_of(a), {condition, a, b}); }
  NodeId compare(Op op, NodeId a, NodeId b) { return make(op, Type::I1, {a, b}); }
  NodeId invert(NodeId a) { return with_constant(Op::Xor, a, ~uint64_t{0}); }
  NodeId word(NodeId value, unsigned index);
  NodeId join(std::span<const NodeId> words);
  NodeId load(NodeId chain, NodeId address, Access access);

  // Makes a node of which only the `demanded` bits matter. `narrowed` is set if the others may have changed.
  NodeId make_demanded(Node& node, uint64_t demanded, bool& narrowed);
  uint64_t demanded_of_operand(const Node& node, unsigned operand, uint64_t demanded) const {
    return is_generic(node.op) ? dag::demanded_of_operand(graph_, node, operand, demanded)
                               : demanded_by_target_node(node, operand);
  }
  // For rules.
  uint64_t demanded() const { return demanded_; }
  bool is_combining() const { return is_combining_; }
  NodeId udiv_by_constant(NodeId dividend, uint64_t divisor);
  NodeId sdiv_by_constant(NodeId dividend, uint64_t divisor);

 protected:
  void set_action(Action action, std::initializer_list<Op> ops, std::initializer_list<Type> types);

  // The target's part. The first two return kNoNode to leave a node as it is.
  virtual NodeId combine_for_target(const Node& node) = 0;
  virtual NodeId legalize_for_target(const Node& node) = 0;
  // Whether the combines of its users must see the node whole. It is legalized once a user turns out to need it.
  virtual bool stays_whole(const Node&) const { return false; }
  virtual Facts facts_of_target_node(const Node& node) const = 0;
  virtual uint64_t demanded_by_target_node(const Node& node, unsigned operand) const = 0;

 private:
  // The optional rewrites that one instruction or old node may cause. It also bounds the recursion.
  static constexpr unsigned kFuel = 200;

  // The commonest rewrite by far needs no search for its rule, and no fuel. For somebody who follows the rules, it
  // gives the fuel that the rule will take.
  NodeId half_of_pair(Op op, std::initializer_list<NodeId> operands) {
    if (op != Op::Lo && op != Op::Hi) return kNoNode;
    const Node& whole = graph_[*operands.begin()];
    if (whole.op != Op::Pair) return kNoNode;
    if (!graph_.follows_rules()) return whole.operands[op == Op::Hi];
    ++fuel_;
    return kNoNode;
  }
  void place(Node& node) const;
  void describe(Node& node);
  NodeId fold_or_admit(Node& node);
  NodeId admit(Node& node);
  NodeId rewrite(const Node& node);
  NodeId make_legal(const Node& node);
  bool legalize_operands(Node& node);
  NodeId simplify_structure(const Node& node);
  NodeId simplify_load(const Node& load);
  void leave_loops(Node& node) const;
  Action action(const Node& node) const { return actions_[size_t(node.op)][size_t(node.type)]; }

  std::span<const OpInfo> target_ops_;
  std::vector<std::array<Action, kNumTypes>> actions_;
  bool is_combining_ = false;
  bool has_whole_nodes_ = false;       // Whether stays_whole has kept any illegal one.
  HashMap<NodeId, NodeId> legalized_;  // What has become of those.
  BlockId block_ = 0;
  unsigned fuel_ = 0;
  uint64_t demanded_ = 0;
};

// The rule sets of rules/. Each returns kNoNode if no rule applies.
NodeId simplify(Rewriter& cx, const Node& root);
NodeId narrow(Rewriter& cx, const Node& root);
NodeId expand(Rewriter& cx, const Node& root);
extern const std::span<const RuleInfo> simplify_rules, narrow_rules, expand_rules;

}  // namespace gcnisel::dag
