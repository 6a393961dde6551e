#include "examples/riscv/rewriter.h"

#include "examples/riscv/isa.h"

namespace gcnisel::riscv {

// What is not named here is legal. If no rule selects it either, such as a float operation, compiling fails.
Rewriter::Rewriter(dag::Graph& graph) : dag::Rewriter(graph, kTargetOps) {
  using enum dag::Op;
  using enum dag::Type;
  using enum dag::Action;
  set_action(Expand, {And, Or, Xor, Select, Fshr, Mul, Umulhi, Smulhi, Smin, Smax, Umin, Umax}, {I64});
  set_action(Expand, {Abs, Bswap}, {I32, I64});
  set_action(Custom, {Add, Sub, MulAddWide, Shl, Lshr, Ashr}, {I64});
  set_action(Custom, {Eq, Ne, Ult, Ule, Slt, Sle}, {I1});
  set_action(Custom, {Load, Store}, {I32, Chain});
}

dag::NodeId Rewriter::legalize_for_target(const dag::Node& root) {
  if (root.op != dag::Op::Load && root.op != dag::Op::Store) return legalize(*this, root);

  // An access uses only its address's low word. This is no rule, since a rule cannot carry the payload over.
  if (type_of(root.operands[1]) == dag::Type::I32) return dag::kNoNode;
  dag::Node shortened = root;
  shortened.operands[1] = word(root.operands[1], 0);
  return make(shortened);
}

dag::Facts Rewriter::facts_of_target_node(const dag::Node& root) const {
  const uint64_t known_zero = root.op == node::StackPointer ? kStackAlignment - 1 : 0;
  return dag::Facts::of(root.width(), known_zero, 0);
}

}  // namespace gcnisel::riscv
