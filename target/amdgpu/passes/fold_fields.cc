#include "target/amdgpu/passes/fold_fields.h"

#include <algorithm>

namespace gcnisel::amdgpu {

using machine::BlockId;
using machine::Instr;
using machine::Operand;

namespace {

Select select_of(uint32_t first_bit, uint32_t bits) {
  if (bits == 8 && first_bit % 8 == 0 && first_bit < 32)
    return static_cast<Select>(static_cast<unsigned>(Select::Byte0) + first_bit / 8);
  return bits != 16 ? Select::Dword : first_bit == 0 ? Select::Word0 : first_bit == 16 ? Select::Word1 : Select::Dword;
}

}  // namespace

FieldFolder::Field FieldFolder::field_made_by(const Instr& instr, BlockId block) {
  const bool is_signed = instr.opcode == op::v_ashrrev_i32 || instr.opcode == op::v_bfe_i32;
  const auto field = [&](const Operand& whole, uint32_t first_bit, uint32_t bits) {
    return whole.is_virtual(kVector) ? Field{whole.value, block, select_of(first_bit, bits), is_signed} : Field{};
  };
  const Operand& first = instr.source(0);
  switch (instr.opcode) {
    case op::v_lshrrev_b32:
    case op::v_ashrrev_i32:
      return first.is_immediate() ? field(instr.source(1), first.value, 32 - first.value) : Field{};
    case op::v_and_b32:
      if (first != Operand::immediate(0xff) && first != Operand::immediate(0xffff)) return {};
      return field(instr.source(1), 0, first.value == 0xff ? 8 : 16);
    case op::v_bfe_u32:
    case op::v_bfe_i32:
      if (!instr.source(1).is_immediate() || !instr.source(2).is_immediate()) return {};
      return field(first, instr.source(1).value, instr.source(2).value);
    default: return {};
  }
}

bool FieldFolder::takes_high_half(const Instr& instr, unsigned source) const {
  if (row(instr.opcode).unit != Unit::Valu || rearranges_sources(instr) ||
      (instr.source(source).modifiers & kOpSel) != 0)
    return false;
  return reads_named_half(instr.opcode, source, subtarget_) ||
         (row(instr.opcode).has(kTakesOpSel) && source_type(instr.opcode, source) == OperandType::F16);
}

bool FieldFolder::takes_field(const Instr& instr, unsigned source, const Field& field) const {
  if (!subtarget_.has_sdwa) return field.select == Select::Word1 && takes_high_half(instr, source);
  const Row& facts = row(instr.opcode);
  if (!facts.has(kTakesSdwa) || !subtarget_.has_e32(instr.opcode) || info(instr.opcode).tied_source >= 0 ||
      rearranges_sources(instr) || instr.controls != 0 || instr.num_results != 1 || instr.num_sources() > 2) {
    return false;
  }
  if (facts.form == Form::Vopc && !subtarget_.has_scalar_sdwa) return false;
  const OperandType type = source_type(instr.opcode, source);
  if (field.is_signed && is_float(type)) return false;
  for (unsigned i = 0; i < instr.num_sources(); ++i) {
    const Operand& other = instr.source(i);
    const OperandType other_type = source_type(instr.opcode, i);
    const bool is_inline =
        other.is_immediate() && !is_16_bit(other_type) && is_inline_constant(other_type, other, subtarget_);
    if (!other.is_register(kVector) && !(subtarget_.has_scalar_sdwa && (other.is_register(kScalar) || is_inline)))
      return false;
    if ((other.modifiers & ~(kNeg | kAbs)) != 0) return false;
  }
  return true;
}

void FieldFolder::keep(const Operand& operand) {
  if (!operand.is_virtual(kVector)) return;
  machine::for_each_word_of(operand, [&](machine::Word word) { fields_[word].select = Select::Dword; });
}

void FieldFolder::keep_phi_inputs(const machine::Function& function) {
  for (const machine::Block& block : function.blocks()) {
    for (const machine::Phi& phi : block.phis) {
      if (phi.result.bank != kVector) continue;
      for (size_t i = 0; i < block.predecessors[machine::kLaneEdges].size(); ++i) keep(function.input(phi, i));
    }
  }
}

void FieldFolder::run(machine::Function& function) {
  if (!subtarget_.has_sdwa && !subtarget_.has_true16) return;
  fields_.assign(function.num_words(), {});
  uses_.clear();
  extractions_.clear();
  for (const BlockId id : function.forward()) {
    for (Instr& instr : function.block(id).instrs) {
      const Field made = field_made_by(instr, id);
      for (unsigned i = 0; !extractions_.empty() && i < instr.num_sources(); ++i) {
        const Operand& source = instr.source(i);
        if (!source.is_virtual(kVector)) continue;
        const Field& field = fields_[source.value];
        // An extraction may go itself, and its users then read its source as it is.
        if (field.select != Select::Dword && field.block == id && made.select == Select::Dword &&
            takes_field(instr, i, field)) {
          uses_.push_back({&instr, i});
        } else {
          keep(source);
        }
      }
      if (made.select == Select::Dword || rearranges_sources(instr) || !instr.result().is_virtual()) continue;
      fields_[instr.result().value] = made;
      extractions_.emplace_back(id, &instr - function.block(id).instrs.data());
    }
  }
  if (uses_.empty()) return;
  keep_phi_inputs(function);

  for (const auto [instr, index] : uses_) {
    Operand& source = instr->source(index);
    const Field& field = fields_[source.value];
    if (field.select == Select::Dword) continue;
    source.value = field.whole;
    if (!subtarget_.has_sdwa) {
      source.modifiers |= kOpSel;
      continue;
    }
    if (field.is_signed) source.modifiers |= kSext;
    instr->encoding = kSdwa;
    instr->controls |= (index == 0 ? Sdwa{.source0 = field.select} : Sdwa{.source1 = field.select}).controls();
  }
  remove_extractions(function);
}

void FieldFolder::remove_extractions(machine::Function& function) {
  for (auto next = extractions_.rbegin(); next != extractions_.rend();) {
    machine::Block& block = function.block(next->first);
    folded_.clear();
    for (const BlockId id = next->first; next != extractions_.rend() && next->first == id; ++next) {
      if (fields_[block.instrs[next->second].result().value].select != Select::Dword) folded_.push_back(next->second);
    }
    block.erase_instrs(folded_);
  }
}

}  // namespace gcnisel::amdgpu
