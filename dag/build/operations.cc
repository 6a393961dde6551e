// The instructions that work lane by lane, and those that move lanes and members.
#include <algorithm>
#include <optional>

#include "dag/build/builder.h"

namespace gcnisel::dag {
namespace {

Flags wrap_flags(const ir::Value& value) {
  return static_cast<Flags>((value.has(ir::kNuw) ? kNoUnsignedWrap : 0) | (value.has(ir::kNsw) ? kNoSignedWrap : 0));
}

// Of a select between the two narrow integers that it compares. The rules would see them with and without their
// extension.
std::optional<Op> narrow_extreme_of(const ir::Function& function, ir::ValueId select) {
  const ir::ValueId test = function.operand(select, 0);
  const unsigned bits = function.type_of(select).element_bits();
  if (bits == 1 || bits >= 32 || function[test].op != ir::Op::ICmp) return std::nullopt;
  const std::span<const ir::ValueId> compared = function.operands(test), chosen = function.operands(select).subspan(1);
  const bool is_swapped = compared[0] == chosen[1] && compared[1] == chosen[0];
  if (!is_swapped && !std::ranges::equal(compared, chosen)) return std::nullopt;
  using enum ir::Predicate;
  switch (is_swapped ? ir::swapped(function[test].predicate()) : function[test].predicate()) {
    case Slt:
    case Sle: return Op::Smin;
    case Sgt:
    case Sge: return Op::Smax;
    case Ult:
    case Ule: return Op::Umin;
    case Ugt:
    case Uge: return Op::Umax;
    default: return std::nullopt;
  }
}

}  // namespace

Scalar Builder::lower_lane(ir::ValueId id, size_t lane) {
  const ir::Value& value = function()[id];
  const ir::Type from = function().type_of(function().operand(id, 0));
  const Scalar a = operand(id, 0, from.is_scalar() ? 0 : lane);
  if (value.op == ir::Op::Select) {
    const Scalar if_true = operand(id, 1, lane);
    if (const std::optional<Op> op = narrow_extreme_of(function(), id))
      return integers_.extreme(*op, if_true, operand(id, 2, lane));
    return integers_.select(a.low, if_true, operand(id, 2, lane));
  }
  if (value.op == ir::Op::Freeze) {
    return {dag_.unary(Op::Freeze, a.low), a.is_split() ? dag_.unary(Op::Freeze, a.high) : kNoNode, a.bits};
  }

  const ir::Type type = value.type.element();
  const Scalar b = value.num_operands > 1 ? operand(id, 1, lane) : Scalar{};
  const auto of_type = [&](NodeId node) { return Scalar{node, kNoNode, type.bits()}; };
  const auto arithmetic = [&](Op op, NodeId right) {
    return of_type(float_operation(op, type, {a.low, right}, float_flags(value)));
  };
  const auto shift = [&](Op op) { return integers_.shift(op, a, integers_.resize(b, 32, false).low); };
  switch (value.op) {
    case ir::Op::Add: return integers_.add(a, b, wrap_flags(value));
    case ir::Op::Sub: return integers_.sub(a, b);
    case ir::Op::Mul: return integers_.mul(a, b, wrap_flags(value));
    case ir::Op::UDiv: return integers_.divide(Op::Udiv, a, b);
    case ir::Op::SDiv: return integers_.divide(Op::Sdiv, a, b);
    case ir::Op::URem: return integers_.divide(Op::Urem, a, b);
    case ir::Op::SRem: return integers_.divide(Op::Srem, a, b);
    case ir::Op::Shl: return shift(Op::Shl);
    case ir::Op::LShr: return shift(Op::Lshr);
    case ir::Op::AShr: return shift(Op::Ashr);
    case ir::Op::And: return integers_.bitwise(Op::And, a, b);
    case ir::Op::Xor: return integers_.bitwise(Op::Xor, a, b);
    case ir::Op::Or:
      // As a sum, the constant can move on into an address.
      if (value.has(ir::kDisjoint) && a.is_native() && dag_.is_constant(b.low)) {
        return integers_.add(a, b, kNoUnsignedWrap | kNoSignedWrap);
      }
      return integers_.bitwise(Op::Or, a, b);
    case ir::Op::ICmp: return of_type(integers_.compare(value.predicate(), a, b));
    case ir::Op::Gep: return of_type(lower_gep(id, lane));

    case ir::Op::FAdd: return arithmetic(Op::Fadd, b.low);
    case ir::Op::FSub: return arithmetic(Op::Fadd, dag_.unary(Op::Fneg, b.low));
    case ir::Op::FMul: return arithmetic(Op::Fmul, b.low);
    case ir::Op::FDiv: return arithmetic(Op::Fdiv, b.low);
    case ir::Op::FNeg: return of_type(dag_.unary(Op::Fneg, a.low));
    case ir::Op::FCmp: return of_type(float_compare(unsigned(value.predicate()), from.element(), a.low, b.low));

    case ir::Op::Trunc:
    case ir::Op::ZExt:
    case ir::Op::PtrToInt:
    case ir::Op::IntToPtr: return integers_.resize(a, type.bits(), false);
    case ir::Op::SExt: return integers_.resize(a, type.bits(), true);
    case ir::Op::FPTrunc:
    case ir::Op::FPExt: return of_type(convert_float(a.low, from.element(), type));
    case ir::Op::FPToUI:
    case ir::Op::FPToSI: return float_to_integer(a.low, from.element(), type.bits(), value.op == ir::Op::FPToSI);
    case ir::Op::UIToFP:
    case ir::Op::SIToFP: return of_type(integer_to_float(a, type, value.op == ir::Op::SIToFP));
    case ir::Op::AddrSpaceCast: return of_type(cast_address(a.low, from.address_space(), type.address_space()));
    default: fail("'" + std::string(ir::name_of(value.op)) + "' is not supported"); return a;
  }
}

NodeId Builder::lower_gep(ir::ValueId id, size_t lane) {
  const ir::Value& gep = function()[id];
  const NodeId base = operand(id, 0, lane).low;
  NodeId offset = operand(id, 1, lane).low;
  if (gep.stride != 1) offset = dag_.with_constant(Op::Mul, offset, static_cast<uint64_t>(gep.stride));
  const bool no_wrap = gep.has(ir::kNuw) || (gep.has(ir::kNsw) && graph_[offset].facts.is_non_negative());
  return dag_.binary(Op::Add, base, offset, (no_wrap ? kNoUnsignedWrap : 0) | (gep.has(ir::kInBounds) ? kInBounds : 0));
}

void Builder::lower_bitcast(ir::ValueId id) {
  const ir::ValueId source = function().operand(id, 0);
  const std::span<const NodeId> parts = parts_of(source);
  define_from_parts(id, parts.empty() ? words(source) : Words(parts.begin(), parts.end()));
}

// Returns false unless each word of the result is a word of an operand that still has its parts.
bool Builder::shuffle_words(ir::ValueId id) {
  const ir::Type type = function().type_of(id);
  const unsigned length = function().type_of(function().operand(id, 0)).lanes();
  const unsigned per_word = 32 / type.element_bits();
  if (per_word * type.element_bits() != 32 || type.lanes() % per_word != 0 || length % per_word != 0) return false;
  const std::span<const uint32_t> mask = function().extras(id);
  const auto source_of = [&](uint32_t lane) { return parts_of(function().operand(id, lane >= length)); };
  for (size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] == ir::kUndefLane) return false;
    const bool starts_word = i % per_word == 0;
    if (starts_word ? mask[i] % per_word != 0 || source_of(mask[i]).empty() : mask[i] != mask[i - 1] + 1) return false;
  }
  Words chosen;
  for (size_t i = 0; i < mask.size(); i += per_word)
    chosen.push_back(word_in(source_of(mask[i]), mask[i] % length / per_word));
  define_from_parts(id, chosen);
  return true;
}

void Builder::lower_shuffle(ir::ValueId id) {
  if (shuffle_words(id)) return;
  const ir::Type type = function().type_of(id);
  const unsigned length = function().type_of(function().operand(id, 0)).lanes();
  const std::span<const uint32_t> mask = function().extras(id);
  Scalars lanes(mask.size());
  NodeId undefined = kNoNode;
  for (size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] != ir::kUndefLane) {
      lanes[i] = mask[i] < length ? operand(id, 0, mask[i]) : operand(id, 1, mask[i] - length);
      continue;
    }
    if (undefined == kNoNode) undefined = dag_.undefined(part_type(type));
    lanes[i] = {undefined, undefined, type.element_bits()};
  }
  define(id, lanes);
}

// Of an extractelement or an insertelement. An index out of range gives poison, so only its low bits count.
NodeId Builder::lane_index(ir::ValueId id) {
  return integers_.resize(operand(id, function()[id].num_operands - 1), 32, false).low;
}

void Builder::lower_extract_element(ir::ValueId id) {
  const BlockId block = function()[id].block;
  const ir::ValueId vector = function().operand(id, 0);
  const unsigned length = function().type_of(vector).lanes();
  const NodeId index = lane_index(id);
  if (dag_.is_constant(index)) return define(id, scalar(vector, graph_[index].payload % length));

  // Each bit of the index halves the candidates. For the highest, one comparison will do.
  Scalars lanes = scalars(vector);
  for (unsigned step = 1; step < length; step *= 2) {
    dag_.move_to(block);
    const NodeId is_later = 2 * step >= length
                                ? dag_.compare(Op::Ult, dag_.i32(step - 1), index)
                                : dag_.compare(Op::Ne, dag_.with_constant(Op::And, index, step), dag_.i32(0));
    for (unsigned lane = 0; lane + step < length; lane += 2 * step) {
      dag_.move_to(block);
      lanes[lane] = integers_.select(is_later, lanes[lane + step], lanes[lane]);
    }
  }
  define(id, lanes[0]);
}

void Builder::lower_insert_element(ir::ValueId id) {
  const NodeId index = lane_index(id);
  Scalars lanes = scalars(function().operand(id, 0));
  const Scalar element = operand(id, 1);
  if (dag_.is_constant(index)) {
    lanes[graph_[index].payload % lanes.size()] = element;
  } else {
    for (unsigned lane = 0; lane < lanes.size(); ++lane) {
      dag_.move_to(function()[id].block);
      lanes[lane] = integers_.select(dag_.compare(Op::Eq, index, dag_.i32(lane)), element, lanes[lane]);
    }
  }
  define(id, lanes);
}

void Builder::lower_member_operation(ir::ValueId id) {
  const ir::ValueId aggregate = function().operand(id, 0);
  ir::Type type = function().type_of(aggregate);
  size_t first = 0;
  for (const uint32_t index : function().extras(id)) {
    if (type.kind() == ir::TypeKind::Array) {
      first += index * types().num_scalars(types().member(type, 0));
    } else {
      for (uint32_t i = 0; i < index; ++i) first += types().num_scalars(types().member(type, i));
    }
    type = types().member(type, index);
  }
  Scalars all = scalars(aggregate);
  if (function()[id].op == ir::Op::ExtractValue) return define(id, {all.data() + first, types().num_scalars(type)});
  std::ranges::copy(scalars(function().operand(id, 1)), all.data() + first);
  define(id, all);
}

}  // namespace gcnisel::dag
