// Operands: their modifiers, and the copies that bring them to where an instruction can read them.
#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "target/amdgpu/select/modifiers.h"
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

// A loop's first few constants are made before it. The allocator makes them anew if their registers are needed.
Operand Selector::scalar_constant(uint64_t bits, unsigned words) {
  constexpr size_t kMostBeforeLoop = 12;
  const auto make = [&] {
    const std::array parts = {Operand::immediate(static_cast<uint32_t>(bits)),
                              Operand::immediate(static_cast<uint32_t>(bits >> 32))};
    return tuple_in(kScalar, std::span(parts).first(words));
  };
  if (const machine::BlockId loop = function_->block(block_).loop; loop != machine::kNoBlock) {
    absl::InlinedVector<std::pair<uint64_t, Operand>, 4>& made = loop_constants_[loop];
    for (const auto& [other_bits, other] : made) {
      if (other_bits == bits && other.words == words) return other;
    }
    if (made.size() < kMostBeforeLoop) {
      const machine::BlockId user = std::exchange(block_, graph_.layout().blocks[loop].idom);
      made.emplace_back(bits, make());
      block_ = user;
      return made.back().second;
    }
  }
  return reuse(words == 1 ? Derived::Constant : Derived::WideConstant, bits, make);
}

// A constant is always made in a scalar register first. Later passes fold it into the copies and users that take it.
Operand Selector::in_bank(Bank bank, Operand value, unsigned words) {
  if (value.is_register(bank)) return value;
  const uint8_t modifiers = value.modifiers;
  if (value.is_immediate() && bank == kAccumulator) return copy_to(bank, value, words);
  if (value.is_immediate()) value = words == 1 ? scalar_constant(value.value, 1) : wide_constant(value.wide_bits());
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

bool Selector::has_clean_high_half(NodeId id) const { return clears_high_half(node(id).op, subtarget_); }

bool Selector::needs_no_gathering(NodeId id) {
  if (!is_constant(id)) return low_word(id) == use(id).part(0);
  const Operand low = Operand::immediate(static_cast<uint32_t>(node(id).payload));
  return low.wide_bits() == node(id).payload && is_inline_constant(OperandType::I64, low, subtarget_);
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

Operand Selector::source(NodeId id) { return float_source(*this, id); }
Operand Selector::packed(NodeId id) { return packed_source(*this, id); }
Operand Selector::mixed(NodeId id) { return mixed_source(*this, id); }
bool Selector::is_extended_half(NodeId id) const { return mix_can_extend(*this, id); }

std::optional<Operand> Selector::inline_constant(OperandType type, uint64_t bits) const {
  const Operand constant = Operand::immediate(static_cast<uint32_t>(bits));
  return is_inline_constant(type, constant, subtarget_) ? std::optional(constant) : std::nullopt;
}

Operand Selector::lane_pair(NodeId pair, NodeId low, NodeId high) {
  const bool has_high = high != dag::kNoNode;
  return reuse(Derived::LanePair, uint64_t{low} << 32 | (has_high ? high : low), [&] {
    return tuple_in(bank_of(pair), std::array{use(low), has_high ? use(high) : Operand{}});
  });
}

}  // namespace gcnisel::amdgpu
