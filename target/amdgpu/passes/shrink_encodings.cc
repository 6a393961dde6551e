#include "target/amdgpu/passes/shrink_encodings.h"

#include <array>
#include <utility>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

constexpr uint32_t reverse_bits(uint32_t bits) {
  bits = (bits >> 1 & 0x55555555) | (bits & 0x55555555) << 1;
  bits = (bits >> 2 & 0x33333333) | (bits & 0x33333333) << 2;
  bits = (bits >> 4 & 0x0f0f0f0f) | (bits & 0x0f0f0f0f) << 4;
  return __builtin_bswap32(bits);
}

bool is_literal(const Operand& operand, const Subtarget& subtarget) {
  return operand.kind == Operand::Kind::Immediate && !is_inline_constant(OperandType::B32, operand, subtarget);
}

bool fits_signed_16(uint32_t bits) { return bits + 0x8000 <= 0xffff; }

// Makes a move into `opcode` of `bits`, if that needs no literal.
bool try_inline_move(Instr& move, Opcode opcode, uint32_t bits, const Subtarget& subtarget) {
  if (is_literal(Operand::immediate(bits), subtarget)) return false;
  move.opcode = opcode;
  move.source(0).value = bits;
  return true;
}

// The opcode for its first two sources exchanged, or 0.
unsigned commuted_form(unsigned opcode, const Subtarget& subtarget) {
  const unsigned swapped = row(opcode).swapped;
  return swapped != 0 && subtarget.has(swapped) ? swapped : 0;
}

// The form of a multiply-add that adds into its result, or the opcode itself.
unsigned accumulating_form(unsigned opcode) {
  switch (opcode) {
    case op::v_mad_f16: return op::v_mac_f16;
    case op::v_mad_f32: return op::v_mac_f32;
    case op::v_fma_f16: return op::v_fmac_f16;
    case op::v_fma_f32: return op::v_fmac_f32;
    case op::v_fma_f64: return op::v_fmac_f64;
    default: return opcode;
  }
}

void shrink_vector(Instr& instr, const Subtarget& subtarget) {
  if (instr.opcode == op::v_mov_b32 && !rearranges_sources(instr) && is_literal(instr.source(0), subtarget)) {
    const uint32_t bits = instr.source(0).value;
    if (!try_inline_move(instr, op::v_not_b32, ~bits, subtarget)) {
      try_inline_move(instr, op::v_bfrev_b32, reverse_bits(bits), subtarget);
    }
  }
  if (instr.encoding != kGeneral || instr.controls != 0 || instr.opcode == op::v_mov_b32_dpp) return;

  const bool accumulates = instr.num_sources() == 3 && instr.result() == instr.source(2);
  const unsigned opcode = accumulates ? accumulating_form(instr.opcode) : instr.opcode;
  if (!subtarget.has_e32(opcode)) return;
  const Row& facts = row(opcode);
  for (unsigned i = 0; i < instr.num_operands; ++i) {
    const Operand& operand = instr.operands[i];
    const bool is_high_half = operand.modifiers == kOpSel && opcode == instr.opcode && i >= instr.num_results &&
                              reads_named_half(opcode, i - instr.num_results, subtarget);
    if ((operand.modifiers != 0 && !is_high_half) ||
        (facts.types[i] == OperandType::Mask && operand != subtarget.mask.vcc))
      return;
    if (!short_encoding_reaches(opcode, i, operand, subtarget)) return;
  }

  const bool needs_commuting = instr.num_sources() >= 2 && !instr.source(1).is_register(kVector);
  const unsigned shrunk = needs_commuting ? commuted_form(opcode, subtarget) : opcode;
  if (needs_commuting && (shrunk == 0 || !instr.source(0).is_register(kVector))) return;
  if (needs_commuting) std::swap(instr.source(0), instr.source(1));
  instr.opcode = static_cast<uint16_t>(shrunk);
  instr.encoding = kE32;
}

// A scalar instruction, and its forms whose second source is a sign-extended and a zero-extended 16-bit immediate.
struct ShortForms {
  Opcode general;
  unsigned with_signed;
  unsigned with_unsigned;
};

constexpr auto kShortForms = std::to_array<ShortForms>({
    {op::s_add_i32, op::s_addk_i32, 0},
    {op::s_mul_i32, op::s_mulk_i32, 0},
    {op::s_cmp_eq_i32, op::s_cmpk_eq_i32, op::s_cmpk_eq_u32},
    {op::s_cmp_eq_u32, op::s_cmpk_eq_i32, op::s_cmpk_eq_u32},
    {op::s_cmp_lg_i32, op::s_cmpk_lg_i32, op::s_cmpk_lg_u32},
    {op::s_cmp_lg_u32, op::s_cmpk_lg_i32, op::s_cmpk_lg_u32},
    {op::s_cmp_lt_i32, op::s_cmpk_lt_i32, 0},
    {op::s_cmp_le_i32, op::s_cmpk_le_i32, 0},
    {op::s_cmp_gt_i32, op::s_cmpk_gt_i32, 0},
    {op::s_cmp_ge_i32, op::s_cmpk_ge_i32, 0},
    {op::s_cmp_lt_u32, 0, op::s_cmpk_lt_u32},
    {op::s_cmp_le_u32, 0, op::s_cmpk_le_u32},
    {op::s_cmp_gt_u32, 0, op::s_cmpk_gt_u32},
    {op::s_cmp_ge_u32, 0, op::s_cmpk_ge_u32},
});

void shrink_scalar(Instr& instr, const Subtarget& subtarget) {
  if (instr.opcode == op::s_mov_b32 && is_literal(instr.source(0), subtarget)) {
    if (fits_signed_16(instr.source(0).value)) {
      instr.opcode = op::s_movk_i32;
    } else {
      try_inline_move(instr, op::s_brev_b32, reverse_bits(instr.source(0).value), subtarget);
    }
    return;
  }
  if (instr.num_sources() != 2 || (!is_literal(instr.source(0), subtarget) && !is_literal(instr.source(1), subtarget)))
    return;

  Instr shrunk = instr;
  if (shrunk.source(0).is_immediate()) {
    shrunk.opcode = static_cast<uint16_t>(commuted_form(instr.opcode, subtarget));
    std::swap(shrunk.source(0), shrunk.source(1));
  }
  if (!shrunk.source(0).is_register() || shrunk.source(0) == kScc || !is_literal(shrunk.source(1), subtarget)) return;
  if (shrunk.num_results != 0 && shrunk.result() != shrunk.source(0)) return;
  const auto* forms = std::ranges::find(kShortForms, shrunk.opcode, &ShortForms::general);
  if (forms == kShortForms.end()) return;

  const uint32_t bits = shrunk.source(1).value;
  unsigned opcode = bits <= 0xffff ? forms->with_unsigned : 0;
  if (opcode == 0 && fits_signed_16(bits)) opcode = forms->with_signed;
  if (opcode == 0 || !subtarget.has(opcode)) return;
  instr = shrunk;
  instr.opcode = static_cast<uint16_t>(opcode);
}

}  // namespace

void shrink_encodings(machine::Function& function, const Subtarget& subtarget) {
  for (machine::Block& block : function.blocks()) {
    for (Instr& instr : block.instrs) {
      const Unit unit = row(instr.opcode).unit;
      if (unit == Unit::Valu) shrink_vector(instr, subtarget);
      if (unit == Unit::Salu) shrink_scalar(instr, subtarget);
    }
  }
}

}  // namespace gcnisel::amdgpu
