#include "target/amdgpu/passes/issue/form_pairs.h"

#include <algorithm>
#include <span>
#include <utility>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/pairs.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

// A longer look finds few more pairs, and moves uses of loads up to where they stall.
constexpr size_t kLookAhead = 8;

// The second is one that may be in a pair. So it writes one vector register.
bool are_independent(const Instr& earlier, const Instr& candidate) {
  const auto names = [](const Instr& instr, const Operand& result) {
    return std::ranges::any_of(std::span(instr.operands).first(instr.num_operands),
                               [&](const Operand& operand) { return operand.overlaps(result); });
  };
  return std::ranges::none_of(earlier.results(), [&](const Operand& result) { return names(candidate, result); }) &&
         !names(earlier, candidate.result());
}

bool may_be_passed(const Instr& instr) {
  const Unit unit = row(instr.opcode).unit;
  const machine::InstrInfo& facts = info(instr.opcode);
  return (unit == Unit::Valu || unit == Unit::Salu) && !facts.has(machine::kHasSideEffects | machine::kTerminator) &&
         (facts.implicit_writes & ~kSccBit) == 0 && (facts.implicit_reads & kM0Bit) == 0 &&
         !target_info().changes_lanes(instr);
}

// With its first two sources exchanged, each meets another of the partner's.
bool commute_to_fit(const Instr& first, Instr& second, const Gpu& gpu) {
  Instr commuted = second;
  commuted.opcode = row(second.opcode).swapped;
  if (commuted.opcode == 0 || !gpu.has(commuted.opcode) || !second.source(0).is_register(kVector)) return false;
  std::swap(commuted.source(0), commuted.source(1));
  if (!may_be_in_pair(commuted) || !fit_one_encoding(first, commuted, gpu)) return false;
  second = commuted;
  return true;
}

// The index of a partner for the first of `instrs`, or 0.
size_t find_partner(std::span<Instr> instrs, const Gpu& gpu) {
  for (size_t i = 1; i < std::min(instrs.size(), kLookAhead + 1) && may_be_passed(instrs[i]); ++i) {
    // The cheapest test comes first: a pair has one even and one odd result.
    if (!may_be_in_pair(instrs[i]) || (instrs[0].result().value ^ instrs[i].result().value) % 2 == 0) continue;
    const auto is_passable = [&](const Instr& earlier) { return are_independent(earlier, instrs[i]); };
    if (!std::ranges::all_of(instrs.first(i), is_passable)) continue;
    if (fit_one_encoding(instrs[0], instrs[i], gpu) || commute_to_fit(instrs[0], instrs[i], gpu)) return i;
  }
  return 0;
}

}  // namespace

void form_pairs(machine::Function& function, const Subtarget& subtarget) {
  if (!subtarget.has_dual_issue || subtarget.wave_size() != 32) return;
  for (machine::Block& block : function.blocks()) {
    for (std::span<Instr> rest = block.instrs; !rest.empty(); rest = rest.subspan(1)) {
      const size_t partner = may_be_in_pair(rest[0]) ? find_partner(rest, subtarget) : 0;
      if (partner == 0) continue;
      const std::span<Instr> passed = rest.subspan(1, partner);
      std::ranges::rotate(passed, passed.end() - 1);
      rest[0].controls = kLeadsPair;
      rest[1].controls = kEndsPair;
    }
  }
}

}  // namespace gcnisel::amdgpu
