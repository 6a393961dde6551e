#include "target/amdgpu/passes/constants/fold_constants.h"

#include <algorithm>
#include <utility>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using machine::Instr;
using machine::Operand;

namespace {

bool has_modifiers(const Instr& instr) { return (instr.controls | instr.all_modifiers()) != 0; }

}  // namespace

void ConstantFolder::note(const Instr& instr) {
  if (instr.opcode != machine::kCopy || !instr.source(0).is_immediate() || !instr.result().is_virtual()) return;
  for (unsigned i = 0; i < instr.result().words; ++i)
    constants_[instr.result().value + i] = instr.source(0).part(i).value;
}

void ConstantFolder::fold_immediates(machine::Function& function) {
  start(function);
  for (machine::Block& block : function.blocks()) {
    for (Instr& instr : block.instrs) {
      if (instr.opcode == op::v_mad_f32 || instr.opcode == op::v_fma_f32) fold_into_multiply_add(instr);
      if (instr.opcode != machine::kCopy && instr.opcode != machine::kResult) continue;
      if (const auto bits = constant_in(instr.source(0))) {
        const Operand immediate = Operand::immediate(*bits);
        if (instr.result().bank != kAccumulator || is_inline_constant(OperandType::B32, immediate, subtarget_)) {
          instr.source(0) = immediate;
        }
      }
      note(instr);
    }
  }
}

void ConstantFolder::fold_into_multiply_add(Instr& instr) const {
  const bool is_fused = instr.opcode == op::v_fma_f32;
  const Opcode with_addend = is_fused ? op::v_fmaak_f32 : op::v_madak_f32;
  if (!subtarget_.has(with_addend) || has_modifiers(instr)) return;
  Operand a = instr.source(0);
  Operand b = instr.source(1);
  const Operand c = instr.source(2);
  const auto become = [&](Opcode opcode, std::initializer_list<Operand> sources) {
    const uint32_t origin = instr.origin;
    instr = machine::make_instr(opcode, {instr.result()}, sources);
    instr.origin = origin;
  };
  // The constant takes the constant bus, so the others must do without it.
  const auto is_free = [](const Operand& operand) { return !operand.is_register(kScalar); };
  if (const auto addend = constant_in(c)) {
    if (!b.is_register(kVector)) std::swap(a, b);
    if (!is_free(a) || !b.is_register(kVector)) return;
    return become(with_addend, {a, b, Operand::immediate(*addend)});
  }
  if (!constant_in(b)) std::swap(a, b);
  if (const auto factor = constant_in(b); factor && is_free(a) && c.is_register(kVector)) {
    become(is_fused ? op::v_fmamk_f32 : op::v_madmk_f32, {a, Operand::immediate(*factor), c});
  }
}

void ConstantFolder::fold_literals(machine::Function& function) {
  start(function);
  for (machine::Block& block : function.blocks()) {
    for (Instr& instr : block.instrs) {
      note(instr);
      if (row(instr.opcode).unit == Unit::Salu) fold_into_scalar_instr(instr);
      if (row(instr.opcode).unit != Unit::Valu) continue;
      if (subtarget_.has_long_literals) {
        fold_into_long_encoding(instr);
      } else {
        fold_into_vector_instr(instr);
      }
    }
  }
}

// Either source may be the literal, and both if they agree.
void ConstantFolder::fold_into_scalar_instr(Instr& instr) const {
  std::optional<uint32_t> literal;
  for (unsigned i = 0; i < instr.num_sources(); ++i) {
    const Operand& source = instr.source(i);
    if (source.is_immediate() && !is_inline_constant(source_type(instr.opcode, i), source, subtarget_))
      literal = source.value;
  }
  for (unsigned i = 0; i < instr.num_sources(); ++i) {
    const auto bits = constant_in(instr.source(i));
    if (!bits || !info(instr.opcode).source(i).takes_immediate || literal.value_or(*bits) != *bits) continue;
    instr.source(i) = Operand::immediate(*bits);
    if (!is_inline_constant(source_type(instr.opcode, i), instr.source(i), subtarget_)) literal = bits;
  }
}

// Any source may be the literal, and several if they agree. It takes over its scalar register's place on the constant
// bus.
void ConstantFolder::fold_into_long_encoding(Instr& instr) const {
  const Row& facts = row(instr.opcode);
  if (instr.encoding != kGeneral || is_dpp(instr) || is_matrix_form(facts.form) || facts.form == Form::Pseudo ||
      facts.has(kOneEncoding | kMixedPrecision)) {
    return;
  }
  std::optional<uint32_t> literal;
  for (unsigned i = 0; i < instr.num_sources(); ++i) {
    Operand& source = instr.source(i);
    const OperandType type = source_type(instr.opcode, i);
    std::optional<uint32_t> bits = source.is_register(kScalar) ? constant_in(source) : std::nullopt;
    if (!bits || !info(instr.opcode).source(i).takes_immediate) continue;
    if (is_16_bit(type)) *bits &= 0xffff;
    // A use of the same register that stays would take a second place. An inline constant fills only one of two halves.
    const auto stays = [&](const Operand& other) { return other.modifiers != 0 && other.with_modifiers(0) == source; };
    const bool is_inline = is_inline_constant(type, Operand::immediate(*bits), subtarget_);
    if (std::ranges::any_of(instr.sources(), stays) || (is_inline ? is_packed(type) : literal.value_or(*bits) != *bits))
      continue;
    source = Operand::immediate(*bits);
    if (!is_inline) literal = bits;
  }
}

// Only the first source of the 32-bit encoding can be a literal. The second must then be a VGPR, and no lane mask may
// be read, since the literal takes the constant bus.
Operand ConstantFolder::fold_into_vector_instr(Instr& instr) const {
  const unsigned num_sources = instr.num_sources();
  if (num_sources == 0 || num_sources > 2 || subtarget_.has_long_literals) return {};
  const bool commutes = !constant_in(instr.source(0)) || (num_sources == 2 && !instr.source(1).is_register(kVector));
  const Operand constant = instr.source(commutes ? num_sources - 1 : 0);
  const auto bits = constant_in(constant);
  if (!bits || instr.encoding != kGeneral || has_modifiers(instr)) return {};
  const uint16_t opcode = commutes ? row(instr.opcode).swapped : instr.opcode;
  if (opcode == 0 || !subtarget_.has_e32(opcode) || info(opcode).tied_source >= 0 ||
      !info(opcode).source(0).takes_immediate)
    return {};
  const Operand other = instr.source(commutes ? 0 : num_sources - 1);
  if (num_sources == 2 && !other.is_register(kVector)) return {};
  for (unsigned i = 0; i < instr.num_results; ++i) {
    if (row(opcode).types[i] == OperandType::Mask && instr.result(i) != subtarget_.mask.vcc) return {};
  }

  instr.opcode = opcode;
  instr.encoding = kE32;
  instr.source(num_sources - 1) = other;
  instr.source(0) = Operand::immediate(is_16_bit(source_type(opcode, 0)) ? *bits & 0xffff : *bits);
  return constant;
}

}  // namespace gcnisel::amdgpu
