// Operands: their modifiers, and the copies that bring them to where an instruction can read them.
#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {

using dag::Node;
using dag::NodeId;
using dag::Op;
using machine::Bank;
using machine::Instr;
using machine::make_instr;
using machine::Operand;

void Selector::copy_word(Operand result, Operand source) {
  if (source.is_register(kAccumulator) && result.bank == kScalar) source = in_bank(kVector, source, 1);
  if (source.is_register(kVector) && result.bank == kScalar) {
    return instrs().push_back(make_instr(op::v_readfirstlane_b32, {result}, {source}));
  }
  const bool is_direct =
      source.is_register() ? source.bank != kScalar : is_inline_constant(OperandType::B32, source, subtarget_);
  if (result.bank == kAccumulator && !is_direct) source = in_bank(kVector, source, 1);
  instrs().push_back(make_instr(machine::kCopy, {result}, {source}));
}

Operand Selector::wide_constant(uint64_t bits) {
  return reuse(Derived::WideConstant, bits, [&] {
    return tuple_in(kScalar, std::array{Operand::immediate(static_cast<uint32_t>(bits)),
                                        Operand::immediate(static_cast<uint32_t>(bits >> 32))});
  });
}

// A constant is always made in a scalar register first. Later passes fold it into the copies and users that take it.
Operand Selector::in_bank(Bank bank, Operand value, unsigned words) {
  if (value.is_register(bank)) return value;
  const uint8_t modifiers = value.modifiers;
  if (value.is_immediate() && bank == kAccumulator) return copy_to(bank, value, words);
  if (value.is_immediate()) {
    value = words == 1
                ? reuse(Derived::Constant, value.value, [&] { return copy_to(kScalar, value.with_modifiers(0), 1); })
                : wide_constant(value.wide_bits());
  }
  if (value.bank == kAccumulator || bank == kAccumulator) {
    value = copy_to(bank, value.with_modifiers(0), value.words);
  } else if (value.bank != bank) {
    const uint64_t key = uint64_t{value.value} << 16 | unsigned(value.kind) << 8 | value.words;
    value = reuse(bank == kScalar ? Derived::ScalarCopy : Derived::VectorCopy, key,
                  [&] { return copy_to(bank, value.with_modifiers(0), value.words); });
  }
  return value.with_modifiers(modifiers);
}

void Selector::constrain(Instr& instr) {
  const machine::InstrInfo& facts = info(instr.opcode);
  const Row& details = row(instr.opcode);
  std::array<bool, Instr::kMaxOperands> is_literal{};
  unsigned num_scalars = (facts.implicit_reads & kVccBit) != 0;
  for (unsigned i = 0; i < facts.num_sources; ++i) {
    Operand& operand = instr.source(i);
    const machine::OperandInfo& wanted = facts.source(i);
    const OperandType type = details.types[facts.num_results + i];
    if (operand.is_register()) {
      const bool stays = operand.bank == kAccumulator ? int(i) == facts.tied_source && details.form == Form::Mfma
                                                      : wanted.takes(operand.bank);
      if (!stays) operand = in_bank(wanted.takes(kVector) ? kVector : kScalar, operand, operand.words);
    } else if (operand.is_immediate() && !is_field(type) &&
               (!wanted.takes_immediate || !is_inline_constant(type, operand, subtarget_))) {
      is_literal[i] = true;
      operand = in_bank(wanted.takes(kScalar) ? kScalar : kVector, operand, std::max(words_of(wanted), 1u));
    }
    num_scalars += operand.is_register(kScalar);
  }
  if (num_scalars > 1 && details.unit == Unit::Valu && num_scalars > subtarget_.constant_bus_width_of(instr.opcode) &&
      instr.opcode != op::v_writelane_b32)
    share_constant_bus(instr, is_literal);
}

// The places on the bus go first to lane masks, which have no other way; then to literals, which may then need no
// register at all; then to the widest values. The rest are copied to vector registers.
void Selector::share_constant_bus(Instr& instr, std::span<const bool> is_literal) {
  const machine::InstrInfo& facts = info(instr.opcode);
  absl::InlinedVector<Operand, 2> carried;
  if ((facts.implicit_reads & kVccBit) != 0) carried.push_back(subtarget_.mask.vcc);
  const auto lacks_place = [&](const Operand& operand) {
    return operand.is_register(kScalar) && std::ranges::count(carried, operand.with_modifiers(0)) == 0;
  };
  const auto claim_of = [&](unsigned i) -> unsigned {
    const Operand& operand = instr.source(i);
    if (!lacks_place(operand)) return 0;
    return !facts.source(i).takes(kVector) ? 4 : is_literal[i] && operand.words == 1 ? 3 : operand.words;
  };
  while (carried.size() < subtarget_.constant_bus_width_of(instr.opcode)) {
    unsigned best = 0;
    for (unsigned i = 1; i < facts.num_sources; ++i) best = claim_of(i) > claim_of(best) ? i : best;
    carried.push_back(instr.source(best).with_modifiers(0));
  }
  for (Operand& operand : instr.sources()) {
    if (lacks_place(operand)) operand = in_bank(kVector, operand, operand.words);
  }
}

bool Selector::fits_bus(NodeId a, NodeId b, NodeId c) const {
  const auto takes_bus = [&](NodeId id) {
    if (!is_constant(id)) return !in_vector(id);
    return !is_inline_constant(OperandType::B32, Operand::immediate(static_cast<uint32_t>(node(id).payload)),
                               subtarget_);
  };
  return takes_bus(a) + (b != a && takes_bus(b)) + (c != a && c != b && takes_bus(c)) <= subtarget_.constant_bus_width;
}

bool Selector::has_clean_high_half(NodeId id) const {
  switch (node(id).op) {
    case Op::F32ToF16: return !subtarget_.keeps_high_half(op::v_cvt_f16_f32);
    case Op::Fadd: return !subtarget_.keeps_high_half(op::v_add_f16);
    case Op::Fmul: return !subtarget_.keeps_high_half(op::v_mul_f16);
    case Op::Fmin: return !subtarget_.keeps_high_half(op::v_min_f16);
    case Op::Fmax: return !subtarget_.keeps_high_half(op::v_max_f16);
    default: return false;
  }
}

bool Selector::is_lone_field(NodeId id) const {
  const Node& field = node(id);
  if (!subtarget_.has_sdwa || field.uses != 1 || field.num_operands != 2 || !in_vector(id)) return false;
  const Node& whole = node(field.operands[0]);
  if (whole.op == Op::Load && whole.access().bytes < 4) return false;
  const auto is_either = [&](uint64_t a, uint64_t b) {
    return is_constant(field.operands[1], a) || is_constant(field.operands[1], b);
  };
  switch (field.op) {
    case Op::Lshr:
    case Op::Ashr: return is_either(16, 24);
    case Op::And: return is_either(0xff, 0xffff);
    case Op::SextInreg: return is_either(8, 16);
    default: return false;
  }
}

Operand Selector::source(NodeId id) {
  uint8_t modifiers = 0;
  if (node(id).op == Op::Fneg) {
    modifiers |= kNeg;
    id = node(id).operands[0];
  }
  if (node(id).op == Op::Fabs) {
    modifiers |= kAbs;
    id = node(id).operands[0];
  }
  return use(id).with_modifiers(modifiers);
}

// The word that holds a half, and where.
Selector::Half Selector::find_half(NodeId half) const {
  Half found{half};
  if (node(half).op == Op::Fneg) {
    found.is_negated = true;
    found.word = node(half).operands[0];
  }
  if (node(found.word).op != Op::Trunc) return found;
  found.word = node(found.word).operands[0];
  if (node(found.word).op == Op::Lshr && is_constant(node(found.word).operands[1], 16)) {
    found.is_high = true;
    found.word = node(found.word).operands[0];
  }
  return found;
}

Operand Selector::packed(NodeId id) {
  const Node& pair = node(id);
  if (pair.type == dag::Type::I64) {
    if (pair.op != Op::Pair || pair.operands[0] != pair.operands[1]) return packed_bits(id);
    // One word serves both lanes. It is still read as a pair, so it must lie in one.
    const Node& lane = node(pair.operands[0]);
    if (lane.op != Op::Lo && lane.op != Op::Hi && lane.op != Op::Word) return use(id);
    const auto index = static_cast<unsigned>(lane.op == Op::Word ? lane.payload : lane.op == Op::Hi);
    if ((index | 1) >= node(lane.operands[0]).num_words()) return use(id);
    return use(lane.operands[0]).part(index & ~1u, 2).with_modifiers(index % 2 != 0 ? kOpSel : kOpSelHi);
  }
  if (pair.is_constant()) {
    const Operand low = Operand::immediate(pair.payload & 0xffff);
    const bool is_splat =
        pair.payload >> 16 == low.value && is_inline_constant(OperandType::PackedF16, low, subtarget_);
    return is_splat ? low.with_modifiers(kOpSelHi) : packed_bits(id);
  }
  if (pair.op != Op::Pack) return use(id);
  const Half low = find_half(pair.operands[0]);
  const Half high = find_half(pair.operands[1]);
  if (low.word != high.word) return use(id);
  return use(low.word).with_modifiers((low.is_high ? kOpSel : 0) | (high.is_high ? 0 : kOpSelHi) |
                                      (low.is_negated ? kNeg : 0) | (high.is_negated ? kNegHi : 0));
}

// v_mad_mix flushes denormal halves whatever the mode says; v_fma_mix follows the mode.
bool Selector::is_extended_half(NodeId id) const {
  return node(id).op == Op::F16ToF32 && sees(id) && (flushes_f16_inputs() || !supports(op::v_mad_mix_f32));
}

Operand Selector::mixed(NodeId id) {
  if (!is_extended_half(id) || is_constant(node(id).operands[0])) return source(id);
  const Half half = find_half(node(id).operands[0]);
  return use(half.word).with_modifiers(kMixF16 | (half.is_high ? kOpSel : 0) | (half.is_negated ? kNeg : 0));
}

}  // namespace gcnisel::amdgpu
