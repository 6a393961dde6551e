// The arithmetic intrinsics that become nodes which the rules can see.
#include <array>
#include <optional>
#include <string>

#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {

using dag::NodeId;
using dag::Op;
using dag::Type;

// A node with the call's operands and the type of the first; nothing if that is neither float nor among `types`.
std::optional<dag::Node> Builder::float_node(ir::ValueId call, Op op, unsigned types) {
  const ir::Type type = function().type_of(function().operand(call, 0));
  if (type != ir::kF32 && !(type == ir::kF16 && (types & kHalf) != 0) &&
      !(type == ir::kF64 && (types & kDouble) != 0)) {
    return std::nullopt;
  }
  if (type == ir::kF16 && !subtarget_.has_16_bit_alu) {
    fail(std::string(subtarget_.name) + " has no instructions for half\nnote: the first GPU that has them is " +
         std::string(first_gpu_with(op::v_add_f16).name));
  }
  dag::Node node = dag::make_node(op, dag::part_type(type), {});
  for (size_t i = 0; i < function()[call].num_operands; ++i) node.operands[node.num_operands++] = operand(call, i).low;
  return node;
}

bool Builder::lower_float_node(ir::ValueId call, Op op, unsigned types) {
  const std::optional<dag::Node> node = float_node(call, op, types);
  if (node) define(call, dag_.make(*node));
  return node.has_value();
}

NodeId Builder::round_to_bfloat(NodeId value) {
  if (!subtarget_.has(op::v_cvt_pk_bf16_f32)) return dag::Builder::round_to_bfloat(value);
  return dag_.make(Op::Trunc, Type::I16, {dag_.binary(node::TwoBfloats, value, value)});
}

bool Builder::lower_frexp_exponent(ir::ValueId call) {
  std::optional<dag::Node> node = float_node(call, Op::Fexponent, kHalf | kDouble);
  if (!node) return false;
  node->type = Type::I32;
  define(call, integers_.resize({dag_.make(*node), dag::kNoNode, 32}, function().type_of(call).bits(), true));
  return true;
}

bool Builder::lower_clamped_rsq(ir::ValueId call) {
  const std::optional<dag::Node> node = float_node(call, node::Rsq, kDouble);
  if (!node) return false;
  const NodeId root = dag_.make(*node);
  const NodeId largest = dag_.constant(node->type, node->type == Type::I64 ? 0x7fefffffffffffff : 0x7f7fffff);
  define(call, dag_.binary(Op::Fmax, dag_.binary(Op::Fmin, root, largest), dag_.unary(Op::Fneg, largest)));
  return true;
}

bool Builder::lower_class(ir::ValueId call) {
  std::optional<dag::Node> node = float_node(call, Op::Fclass, kHalf | kDouble);
  if (!node) return false;
  node->type = Type::I1;
  define(call, dag_.make(*node));
  return true;
}

// The arguments are the dividend, the divisor, and whether to scale the first.
bool Builder::lower_div_scale(ir::ValueId call) {
  std::optional<dag::Node> node = float_node(call, node::DivScale, kDouble);
  if (!node) return false;
  node->operands = {node->operands[immediate(call, 2) != 0 ? 0 : 1], node->operands[1], node->operands[0]};
  const dag::Scalar scaled{dag_.make(*node), dag::kNoNode, node->width()};
  define(call, std::array{scaled, dag::Scalar{dag_.make(Op::Second, Type::I1, {scaled.low}), dag::kNoNode, 1}});
  return true;
}

bool Builder::lower_fast_division(ir::ValueId call) {
  const NodeId dividend = operand(call, 0).low;
  define(call, dag_.binary(Op::Fdiv, dividend, operand(call, 1).low, dag::kOneUlp | dag::kFewUlps));
  return true;
}

bool Builder::lower_mad(ir::ValueId call) {
  if (function().type_of(call) == ir::kF16)
    return lower_instruction(call, std::array<Opcode, 2>{op::v_mad_legacy_f16, op::v_mad_f16});
  if (function().type_of(call) == ir::kF32) require(op::v_mad_f32);
  return lower_float_node(call, node::Fmad, kOnlyFloat);
}

// A product of two 24-bit factors, or its high word.
bool Builder::lower_narrow_product(ir::ValueId call) {
  const Amdgcn intrinsic = amdgcn(call);
  const bool is_signed = intrinsic == Amdgcn::MulI24 || intrinsic == Amdgcn::MulHiI24;
  const NodeId a = operand(call, 0).low;
  const NodeId b = operand(call, 1).low;
  const NodeId low = dag_.binary(is_signed ? node::MulI24 : node::MulU24, a, b);
  const NodeId high = dag_.binary(is_signed ? node::MulhiI24 : node::MulhiU24, a, b);
  if (intrinsic == Amdgcn::MulHiU24 || intrinsic == Amdgcn::MulHiI24) {
    define(call, high);
  } else {
    const dag::Scalar product{dag_.make(Op::Pair, Type::I64, {low, high}), dag::kNoNode, 64};
    define(call, integers_.resize(product, function().type_of(call).bits(), is_signed));
  }
  return true;
}

}  // namespace gcnisel::amdgpu
