// The nodes that an instruction's source can absorb as modifiers. The functions are generic as dag/any_node.h
// describes, and `cx` is a Selector. Each `..._source` gives an operand that an instruction reads as the node's value.
#pragma once

#include <array>
#include <optional>

#include "dag/any_node.h"
#include "target/amdgpu/isa/gpu.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

template <typename Id>
auto float_source(auto& cx, Id id) {
  uint8_t modifiers = 0;
  if (cx.node(id).op == dag::Op::Fneg) {
    modifiers |= kNeg;
    id = cx.node(id).operands[0];
  }
  if (cx.node(id).op == dag::Op::Fabs) {
    modifiers |= kAbs;
    id = cx.node(id).operands[0];
  }
  return cx.use(id).with_modifiers(modifiers);
}

// ---- Halves

template <typename Id>
struct HalfOfWord {
  Id word;
  bool is_high = false;
  bool is_negated = false;
};

template <typename Id>
HalfOfWord<Id> find_half(const auto& cx, Id half) {
  HalfOfWord<Id> found{half};
  if (cx.node(half).op == dag::Op::Fneg) {
    found.is_negated = true;
    found.word = cx.node(half).operands[0];
  }
  if (cx.node(found.word).op != dag::Op::Trunc) return found;
  found.word = cx.node(found.word).operands[0];
  if (cx.node(found.word).op == dag::Op::Lshr && cx.is_constant(cx.node(found.word).operands[1], 16)) {
    found.is_high = true;
    found.word = cx.node(found.word).operands[0];
  }
  return found;
}

// v_mad_mix flushes denormal halves whatever the mode says; v_fma_mix follows the mode.
bool mix_can_extend(const auto& cx, auto id) {
  return cx.node(id).op == dag::Op::F16ToF32 && cx.sees(id) &&
         (cx.flushes_f16_inputs() || !cx.supports(op::v_mad_mix_f32));
}

auto mixed_source(auto& cx, auto id) {
  if (!mix_can_extend(cx, id) || cx.is_constant(cx.node(id).operands[0])) return float_source(cx, id);
  const auto half = find_half(cx, cx.node(id).operands[0]);
  return cx.use(half.word).with_modifiers(kMixF16 | (half.is_high ? kOpSel : 0) | (half.is_negated ? kNeg : 0));
}

// Whether the instruction that is selected for this operation on f16 clears the high half of its register.
inline bool clears_high_half(dag::Op operation, const Gpu& gpu) {
  switch (operation) {
    case dag::Op::F32ToF16: return !gpu.keeps_high_half(op::v_cvt_f16_f32);
    case dag::Op::Fadd: return !gpu.keeps_high_half(op::v_add_f16);
    case dag::Op::Fmul: return !gpu.keeps_high_half(op::v_mul_f16);
    case dag::Op::Fmin: return !gpu.keeps_high_half(op::v_min_f16);
    case dag::Op::Fmax: return !gpu.keeps_high_half(op::v_max_f16);
    default: return false;
  }
}

// ---- Two lanes at once

auto packed_constant_source(auto& cx, auto id) {
  const auto& pair = cx.node(id);
  const unsigned lane_width = pair.width() / 2;
  const auto low = pair.payload & dag::low_bits(lane_width);
  if (pair.payload >> lane_width != low) return cx.packed_bits(id);
  const auto lane = cx.inline_constant(lane_width == 16 ? OperandType::PackedF16 : OperandType::PackedF32, low);
  return lane ? lane->with_modifiers(kOpSelHi) : cx.packed_bits(id);
}

auto packed_halves_source(auto& cx, auto id) {
  const auto& pair = cx.node(id);
  if (pair.op != dag::Op::Pack) return cx.use(id);
  const auto low = find_half(cx, pair.operands[0]);
  const auto high = find_half(cx, pair.operands[1]);
  if (low.word != high.word) return cx.use(id);
  return cx.use(low.word).with_modifiers((low.is_high ? kOpSel : 0) | (high.is_high ? 0 : kOpSelHi) |
                                         (low.is_negated ? kNeg : 0) | (high.is_negated ? kNegHi : 0));
}

// Which word of its operand the node is, if it is one.
template <typename AnyNode>
std::optional<dag::ValueOf<AnyNode, unsigned>> index_of_word(const AnyNode& lane) {
  if (lane.op == dag::Op::Word) return static_cast<dag::ValueOf<AnyNode, unsigned>>(lane.payload);
  if (lane.op == dag::Op::Lo || lane.op == dag::Op::Hi) return lane.op == dag::Op::Hi ? 1u : 0u;
  return std::nullopt;
}

// Two words are read as a pair even if one serves both lanes, so they must lie in one.
auto packed_words_source(auto& cx, auto id) {
  const auto& pair = cx.node(id);
  if (pair.op != dag::Op::Pair) return cx.use(id);
  std::array lanes = {pair.operands[0], pair.operands[1]};
  const bool is_negated = cx.node(lanes[0]).op == dag::Op::Fneg && cx.node(lanes[1]).op == dag::Op::Fneg;
  if (is_negated) lanes = {cx.node(lanes[0]).operands[0], cx.node(lanes[1]).operands[0]};
  const uint8_t signs = is_negated ? kNeg | kNegHi : 0;

  const auto low = index_of_word(cx.node(lanes[0])), high = index_of_word(cx.node(lanes[1]));
  if (low && high && cx.node(lanes[0]).operands[0] == cx.node(lanes[1]).operands[0]) {
    const auto whole = cx.node(lanes[0]).operands[0];
    if (*low >> 1 == *high >> 1 && (*low | 1) < cx.node(whole).num_words()) {
      const uint8_t choice = ((*low & 1) != 0 ? kOpSel : 0) | ((*high & 1) == 0 ? kOpSelHi : 0);
      return cx.use(whole).part(*low & ~1u, 2).with_modifiers(signs | choice);
    }
  }
  const bool is_shared = lanes[0] == lanes[1];
  if (!is_negated && !is_shared) return cx.use(id);
  return cx.lane_pair(id, lanes[0], is_shared ? dag::kNoNode : lanes[1])
      .with_modifiers(signs | (is_shared ? kOpSelHi : 0));
}

auto packed_source(auto& cx, auto id) {
  if (cx.is_constant(id)) return packed_constant_source(cx, id);
  return cx.node(id).type == dag::Type::I64 ? packed_words_source(cx, id) : packed_halves_source(cx, id);
}

}  // namespace gcnisel::amdgpu
