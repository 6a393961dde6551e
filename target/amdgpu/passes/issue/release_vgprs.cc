#include "target/amdgpu/passes/issue/release_vgprs.h"

#include <algorithm>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/passes/waits/nops.h"

namespace gcnisel::amdgpu {
namespace {

bool has_vector_store(const machine::Block& block) {
  return std::ranges::any_of(block.instrs, [](const machine::Instr& instr) {
    return row(instr.opcode).unit == Unit::Vmem && info(instr.opcode).has(machine::kStores);
  });
}

}  // namespace

void release_vgprs(machine::Function& kernel, const FunctionInfo& usage, const Subtarget& subtarget) {
  if (!subtarget.can_release_vgprs || kernel.needs_stack || usage.scratch_bytes != 0 ||
      subtarget.waves_with_vgprs(usage.num_vgprs) == subtarget.max_waves ||
      std::ranges::none_of(kernel.blocks(), has_vector_store)) {
    return;
  }
  const machine::Instr message = machine::make_instr(op::s_sendmsg, {}, {machine::Operand::immediate(kReleaseVgprs)});
  for (machine::Block& block : kernel.blocks()) {
    // The hardware needs one wait state before this message.
    const auto end = std::ranges::find(block.instrs, op::s_endpgm, &machine::Instr::opcode);
    if (end != block.instrs.end()) block.instrs.insert(end, {make_nop(1), message});
  }
}

}  // namespace gcnisel::amdgpu
