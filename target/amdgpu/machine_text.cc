#include "target/amdgpu/machine_text.h"

#include <algorithm>

#include "target/amdgpu/isa/legality.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/printer.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

constexpr machine::SpecialRegister kRegisterNames[] = {
    {"vcc", kVcc},   {"vcc_lo", kVcc.part(0)},   {"vcc_hi", kVcc.part(1)},   {"m0", kM0},
    {"exec", kExec}, {"exec_lo", kExec.part(0)}, {"exec_hi", kExec.part(1)}, {"scc", kScc},
};
constexpr std::string_view kEncodingNames[] = {"", "e32", "sdwa", "dpp"};
constexpr std::string_view kModifierNames[] = {"neg", "abs", "sext", "neg_hi", "op_sel", "op_sel_hi", "", "mask"};
constexpr std::string_view kControlNames[] = {"glc", "slc", "sc1", "clamp", "", "", "soft"};

// The instruction after an allocation that suits it, so that the encoding's rules can judge all else about it.
Instr with_ideal_registers(const Instr& instr) {
  Instr placed = instr;
  const bool is_short = instr.encoding != kGeneral || instr.opcode == op::v_mov_b32_dpp;
  for (unsigned i = 0; i < instr.num_operands; ++i) {
    if (!instr.operands[i].is_virtual()) continue;
    const auto is_same = [&](const Operand& other) {
      return other.is_virtual() && other.value == instr.operands[i].value;
    };
    const auto first = std::ranges::find_if(instr.operands, is_same) - instr.operands.begin();
    placed.operands[i].kind = Operand::Kind::Physical;
    placed.operands[i].value = is_short && row(instr.opcode).types[i] == OperandType::Mask ? kVcc.value : 16 * first;
  }
  if (const int8_t tied = info(instr.opcode).tied_source; tied >= 0) placed.source(tied) = placed.result();
  return placed;
}

}  // namespace

machine::Dialect machine_dialect(const Subtarget& subtarget) {
  const auto spell_out_wait = [&subtarget](const Instr& instr) {
    std::string text;
    if (row(instr.opcode).has(kWaitsOnCounters)) print_instr(instr, subtarget, text);
    return text.substr(text.find(' ') + 1);
  };
  const auto find_fault = [&subtarget](const Instr& instr, machine::Stage stage) {
    return find_encoding_fault(stage == machine::Stage::Ssa ? with_ideal_registers(instr) : instr, subtarget);
  };
  return {target_info(), kRegisterNames, kEncodingNames, kModifierNames, kControlNames, spell_out_wait, find_fault};
}

}  // namespace gcnisel::amdgpu
