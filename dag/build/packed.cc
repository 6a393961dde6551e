// Vector operations that a target does two lanes at a time.
#include <algorithm>
#include <optional>

#include "dag/build/builder.h"

namespace gcnisel::dag {
namespace {

constexpr size_t kMostPackedInputs = 4;

std::optional<Op> packed_integer_node_of(const ir::Value& value) {
  switch (value.op) {
    case ir::Op::Add: return Op::PackedAdd;
    case ir::Op::Sub: return Op::PackedSub;
    case ir::Op::Mul: return Op::PackedMul;
    case ir::Op::Shl: return Op::PackedShl;
    case ir::Op::LShr: return Op::PackedLshr;
    case ir::Op::AShr: return Op::PackedAshr;
    case ir::Op::Intrinsic: break;
    default: return std::nullopt;
  }
  switch (value.call.intrinsic) {
    case ir::Intrinsic::SMin: return Op::PackedSmin;
    case ir::Intrinsic::SMax: return Op::PackedSmax;
    case ir::Intrinsic::UMin: return Op::PackedUmin;
    case ir::Intrinsic::UMax: return Op::PackedUmax;
    case ir::Intrinsic::SAddSat: return Op::PackedSaddSat;
    case ir::Intrinsic::SSubSat: return Op::PackedSsubSat;
    case ir::Intrinsic::UAddSat: return Op::PackedUaddSat;
    case ir::Intrinsic::USubSat: return Op::PackedUsubSat;
    default: return std::nullopt;
  }
}

bool moves_bits(ir::Op op) {
  using enum ir::Op;
  return ir::is_constant(op) || op == Argument || op == Load || op == Bitcast || op == Shuffle || op == Phi ||
         op == Intrinsic || op == Call;
}

std::optional<Op> packed_node_of(const ir::Value& value) {
  const ir::Type element = value.type.element();
  if (element == ir::kI16) return packed_integer_node_of(value);
  if (value.op == ir::Op::FAdd || value.op == ir::Op::FSub) return Op::PackedFadd;
  if (value.op == ir::Op::FMul) return Op::PackedFmul;
  if (value.is(ir::Intrinsic::Fma) || value.is(ir::Intrinsic::FMulAdd)) return Op::PackedFma;
  if (element == ir::kF16 && value.is(ir::Intrinsic::MinNum)) return Op::PackedFmin;
  if (element == ir::kF16 && value.is(ir::Intrinsic::MaxNum)) return Op::PackedFmax;
  return std::nullopt;
}

}  // namespace

// Whether two lanes are the halves of one register or pair, or can be had as such for next to nothing.
bool Builder::lie_together(NodeId low_id, NodeId high_id, ir::Type element) const {
  const Node& low = graph_[low_id];
  const Node& high = graph_[high_id];
  if (low_id == high_id || (low.is_constant() && high.is_constant())) return true;
  if (element == ir::kI16)
    return high.op == Op::Lshr && high.operands[0] == low_id && dag_.is_constant(high.operands[1], 16);
  if (low.op == Op::Fneg && high.op == Op::Fneg) return lie_together(low.operands[0], high.operands[0], element);
  // The allocator is free to put the results of two instructions side by side.
  const auto is_free = [](const Node& lane) {
    return lane.op != Op::Word && lane.op != Op::Lo && lane.op != Op::Hi && !lane.is_constant();
  };
  if (is_free(low) && is_free(high) && low.divergent == high.divergent) return true;
  const bool are_words =
      low.op == Op::Word && high.op == Op::Word && low.payload % 2 == 0 && high.payload == low.payload + 1;
  return (are_words || (low.op == Op::Lo && high.op == Op::Hi)) && low.operands[0] == high.operands[0];
}

// Narrow lanes cross an edge in whole words, unless an input is worked out lane by lane.
bool Builder::is_packed_phi(ir::ValueId id) const {
  const ir::Type type = function().type_of(id);
  if (!type.is_vector() || (type.element_bits() != 8 && type.element_bits() != 16)) return false;
  const bool has_packed_operations = packs(type.element());
  if (type.element() == ir::kF16 && has_packed_operations) return true;
  const auto comes_in_words = [&](ir::ValueId input) {
    const ir::Value& value = function()[input];
    if (has_packed_operations && packed_integer_node_of(value)) return prepared_->uniformity.is_divergent(id);
    return moves_bits(value.op);
  };
  const std::span<const ir::ValueId> inputs = function().operands(id);
  return type.bits() % 32 == 0 && inputs.size() <= kMostPackedInputs && std::ranges::all_of(inputs, comes_in_words);
}

NodeId Builder::pack(NodeId low, NodeId high, ir::Type element) {
  if (element == ir::kF32) return dag_.make(Op::Pair, Type::I64, {low, high});
  const auto half = [&](NodeId lane) { return element == ir::kF16 ? lane : dag_.make(Op::Trunc, Type::I16, {lane}); };
  return dag_.make(Op::Pack, Type::I32, {half(low), half(high)});
}

// Halves are always packed. Other lanes are only where gathering them would cost no more than the packing saves.
bool Builder::lower_packed(ir::ValueId id) {
  const ir::Value& value = function()[id];
  if (!value.type.is_vector() || value.type.lanes() < 2 || !packs(value.type.element())) return false;
  const ir::Type element = value.type.element();
  const unsigned lanes = value.type.lanes();
  const std::optional<Op> op = packed_node_of(value);
  if (!op || (element != ir::kF16 && (lanes % 2 != 0 || !prepared_->uniformity.is_divergent(id)))) return false;
  for (unsigned lane = 0; lane < lanes && element != ir::kF16; lane += 2) {
    for (unsigned i = 0; i < value.num_operands; ++i) {
      if (!lie_together(operand(id, i, lane).low, operand(id, i, lane + 1).low, element)) return false;
    }
  }

  Words results;
  for (unsigned lane = 0; lane < lanes; lane += 2) {
    dag_.move_to(value.block);
    Node node = make_node(*op, type_of_words(element.bits() / 16), {}, element.is_float() ? float_flags(value) : 0);
    for (unsigned i = 0; i < value.num_operands; ++i) {
      const auto source = [&](unsigned which) {
        const NodeId x = operand(id, i, std::min(which, lanes - 1)).low;
        return value.op == ir::Op::FSub && i == 1 ? dag_.unary(Op::Fneg, x) : x;
      };
      const NodeId low = source(lane);
      const NodeId packed = pack(low, source(lane + 1), element);
      node.operands[node.num_operands++] = packed;
    }
    results.push_back(dag_.make(node));
  }
  define_from_parts(id, results);
  return true;
}

}  // namespace gcnisel::dag
