#include "target/amdgpu/abi/preload.h"

#include <algorithm>
#include <array>
#include <bit>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/waitcnt.h"

namespace gcnisel::amdgpu {

unsigned count_preloaded_words(const ir::Signature& kernel, const ArgumentLayout& layout, const KernelInputs& at_most,
                               const Subtarget& subtarget) {
  if (!subtarget.has_kernarg_preload) return 0;
  const unsigned room = kMaxUserSgprs - entry_registers(at_most, subtarget).num_user_sgprs;
  uint64_t words = 0;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ir::Parameter& parameter = kernel.parameters[i];
    const uint64_t end = (layout.slots[i].offset + layout.slots[i].size + 3) / 4;
    if (!parameter.in_register || parameter.passing != ir::Passing::Direct || parameter.type.is_aggregate() ||
        end > room)
      break;
    words = end;
  }
  return static_cast<unsigned>(words);
}

std::vector<machine::Instr> preload_header(const KernelInputs& inputs, const Subtarget& subtarget) {
  constexpr std::array kLoads = {op::s_load_dword, op::s_load_dwordx2, op::s_load_dwordx4, op::s_load_dwordx8};
  const EntryRegisters registers = entry_registers(inputs, subtarget);
  std::vector<machine::Instr> header;
  for (unsigned done = 0, words = 0; done < inputs.preloaded_words; done += words) {
    // A pair starts at an even register, and anything wider at a multiple of four.
    const unsigned first = registers.preloaded.value + done;
    words = std::min(std::bit_floor(inputs.preloaded_words - done), first % 4 == 0 ? 8u : first % 2 == 0 ? 2u : 1u);
    header.push_back(
        machine::make_instr(kLoads[std::countr_zero(words)], {sgpr(first, words)}, {registers.argument_pointer, {}}));
    header.back().offset = static_cast<int32_t>(4 * done);
  }
  header.push_back(make_wait(Traffic::ScalarLoad, subtarget));
  header.push_back(machine::make_instr(op::s_branch, {}, {machine::Operand::block(0)}));
  return header;
}

}  // namespace gcnisel::amdgpu
