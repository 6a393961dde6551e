#include "target/amdgpu/lower/rewriter.h"

#include "target/amdgpu/lower/access_rewrites.h"
#include "target/amdgpu/lower/operation_transfer.h"

namespace gcnisel::amdgpu {

using dag::Facts;
using dag::kNoNode;
using dag::Node;
using dag::NodeId;
using dag::Op;
using dag::Type;

Rewriter::Rewriter(dag::Graph& graph, const Subtarget& subtarget)
    : dag::Rewriter(graph, kTargetOps), Features(subtarget) {
  using enum Op;
  using enum Type;
  using enum dag::Action;
  set_action(Expand, {And, Or, Xor, Select, Fshr, Smin, Smax, Umin, Umax, Abs, Bswap, Bitreverse, Umulhi, Smulhi},
             {I64});
  set_action(Expand, {Ctpop, Ctlz, Cttz, F64ToF32Odd}, {I32});
  set_action(Expand, {Sdiv, Srem, Fptosi, Fptoui, Sitofp, Uitofp}, {I32, I64});
  set_action(Expand, {Fcopysign, Fround}, {I16, I32, I64});
  set_action(Expand, {Fldexp}, {I16});
  set_action(Custom, {Mul, MulAddWide, Fmantissa}, {I64});
  set_action(Custom, {Udiv, Urem}, {I32, I64});
  set_action(Custom, {Fmuladd, Fdiv, Fsqrt}, {I16, I32, I64});
  set_action(Custom, {Fexp, Fexp2, Fexp10, Flog, Flog2, Flog10, Fsin, Fcos}, {I16, I32});
  set_action(Custom, {Fexponent, Fpow}, {I32});
  set_action(Custom, {Load, Store}, {I32, I64, Wide, Chain});
  if (!supports(op::v_perm_b32)) set_action(Expand, {Bswap}, {I32});
  if (!supports(op::v_trunc_f64)) set_action(Custom, {Ftrunc, Ffloor, Fceil, Frint}, {I64});
  if (!subtarget.has_16_bit_alu) {
    set_action(Expand, {Fadd, Fmul, Fma, Fmin, Fmax, Ffloor, Fceil, Ftrunc, Frint, Fmantissa}, {I16});
    set_action(Custom, {Fcmp, Fclass}, {I1});
  }
}

// These may become part of a 64-bit multiply-add, or of a reciprocal root. A root must not sink past a change of the
// float mode.
bool Rewriter::stays_whole(const Node& root) const {
  return root.op == Op::Mul || (root.op == Op::Fsqrt && root.type == Type::I32 &&
                                graph_.function().function.signature.first_float_mode_change == ir::kNoLocation);
}

// Whether a packed instruction can read two halves where they are, or they will be the result of another.
bool Rewriter::pack_for_free(NodeId low_id, NodeId high_id, int depth) const {
  constexpr int kDeepest = 4;
  const Node &low = node(low_id), &high = node(high_id);
  if (low_id == high_id || (low.is_constant() && high.is_constant())) return true;
  if (low.op != high.op || depth == kDeepest) return false;
  if (low.op == Op::Trunc) {
    const Node& shift = node(high.operands[0]);
    return shift.op == Op::Lshr && shift.operands[0] == low.operands[0] && is_constant(shift.operands[1], 16);
  }
  if (low.op == Op::Fneg)
    return node(low.operands[0]).op == Op::Trunc && pack_for_free(low.operands[0], high.operands[0], depth + 1);
  if ((low.op != Op::Fadd && low.op != Op::Fmul && low.op != Op::Fma) || low.uses != 1 || high.uses != 1) return false;
  const auto holds_for = [&](int i, int j) { return pack_for_free(low.operands[i], high.operands[j], depth + 1); };
  return ((holds_for(0, 0) && holds_for(1, 1)) || (holds_for(0, 1) && holds_for(1, 0))) &&
         (low.op != Op::Fma || holds_for(2, 2));
}

// For any byte but the last, which needs no mask.
bool Rewriter::multiplies_bytes(NodeId product, NodeId x, NodeId y, uint64_t byte, bool is_signed) const {
  if (node(product).op != (is_signed ? node::MulI24 : node::MulU24)) return false;
  const auto word_of = [&](NodeId factor) {
    const Node& field = node(factor);
    if (field.op != (is_signed ? Op::SextInreg : Op::And) || !is_constant(field.operands[1], is_signed ? 8 : 0xff))
      return kNoNode;
    if (byte == 0) return field.operands[0];
    const Node& shift = node(field.operands[0]);
    return shift.op == Op::Lshr && is_constant(shift.operands[1], 8 * byte) ? shift.operands[0] : kNoNode;
  };
  const NodeId first = word_of(node(product).operands[0]), second = word_of(node(product).operands[1]);
  return (first == x && second == y) || (first == y && second == x);
}

NodeId Rewriter::combine_for_target(const Node& root) {
  if (root.op != Op::Load) return combine(*this, root);
  return suits_scalar_cache(root) ? widen_scalar_load(*this, root) : kNoNode;
}

NodeId Rewriter::legalize_for_target(const Node& root) {
  return root.op == Op::Load || root.op == Op::Store ? legalize_address(root) : legalize(*this, root);
}

NodeId Rewriter::legalize_address(const Node& root) {
  if (root.access().space != ir::AddressSpace::Global && root.access().space != ir::AddressSpace::Constant)
    return kNoNode;
  const OffsetRange range = subtarget_.global_access == GlobalAccess::Global         ? subtarget_.global_offsets
                            : subtarget_.global_access == GlobalAccess::BufferAddr64 ? subtarget_.buffer_offsets
                                                                                     : OffsetRange{};
  const NodeId address = share_far_base(*this, root.operands[1], range);
  if (address == kNoNode) return kNoNode;
  Node moved = root;
  moved.operands[1] = address;
  return make(moved);
}

Facts Rewriter::facts_of_target_node(const Node& root) const {
  return facts_of_target_operation<Facts>(root.op, root.width(),
                                          [&](unsigned i) { return node(root.operands[i]).facts; });
}

uint64_t Rewriter::demanded_by_target_node(const Node& root, unsigned) const {
  return demanded_by_target_operation(root.op);
}

}  // namespace gcnisel::amdgpu
