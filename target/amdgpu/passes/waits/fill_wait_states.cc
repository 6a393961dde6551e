#include "target/amdgpu/passes/waits/fill_wait_states.h"

#include <algorithm>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using machine::Instr;
using machine::Operand;

namespace {

constexpr size_t kFillWindow = 10;

bool may_trade_places(const Instr& instr) {
  const Row& facts = row(instr.opcode);
  return (facts.unit == Unit::Valu || facts.unit == Unit::Salu) && facts.form != Form::Mfma &&
         !info(instr.opcode).has(machine::kConvergent | machine::kHasSideEffects | machine::kTerminator);
}

unsigned special_bits_of(std::span<const Operand> operands) {
  unsigned bits = 0;
  for (const Operand& operand : operands) bits |= operand.is_register(kScalar) ? target_info().special_bit(operand) : 0;
  return bits;
}

// Whether `writer` changes a register that `other` reads or writes.
bool disturbs(const Instr& writer, const Instr& other) {
  const std::span<const Operand> touched(other.operands.data(), other.num_operands);
  for (const Operand& result : writer.results()) {
    if (any_overlaps(touched, result)) return true;
  }
  const machine::InstrInfo& others = info(other.opcode);
  return ((info(writer.opcode).implicit_writes | special_bits_of(writer.results())) &
          (others.implicit_reads | others.implicit_writes | special_bits_of(touched))) != 0;
}

}  // namespace

void WaitStateFiller::bring_filler_to_front(std::span<Instr> rest) {
  for (size_t i = 0; i < std::min(rest.size(), kFillWindow) && may_trade_places(rest[i]); ++i) {
    const Instr& filler = rest[i];
    const auto is_in_way = [&](const Instr& other) { return disturbs(other, filler) || disturbs(filler, other); };
    if (i == 0 || std::ranges::any_of(rest.first(i), is_in_way) || must_wait(filler)) continue;
    std::rotate(rest.data(), rest.data() + i, rest.data() + i + 1);
    return;
  }
}

void WaitStateFiller::run(machine::Function& function) {
  if (!pays_) return;
  rules_.start(function);
  for (machine::Block& block : function.blocks()) {
    recent_.clear();
    for (std::span<Instr> rest = block.instrs; !rest.empty(); rest = rest.subspan(1)) {
      if (must_wait(rest[0])) bring_filler_to_front(rest);
      recent_.issue(rest[0], 1, rules_);
    }
  }
}

}  // namespace gcnisel::amdgpu
