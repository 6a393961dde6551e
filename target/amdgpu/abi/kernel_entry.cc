#include "target/amdgpu/abi/kernel_entry.h"

#include <algorithm>

#include "target/amdgpu/isa/operands.h"

#include "target/amdgpu/intrinsics/intrinsics.h"

namespace gcnisel::amdgpu {

ArgumentLayout lay_out_arguments(const ir::Signature& kernel, const ir::TypeTable& types) {
  ArgumentLayout layout;
  layout.slots.reserve(kernel.parameters.size());
  for (const ir::Parameter& parameter : kernel.parameters) {
    const bool in_place = parameter.passing == ir::Passing::ByRef;
    const ir::Type type = in_place ? parameter.pointee : parameter.type;
    const uint32_t alignment = in_place && parameter.alignment != 0 ? parameter.alignment : types.alignment(type);
    const ArgumentLayout::Slot slot{ir::align_up(layout.explicit_bytes, alignment), types.size(type)};
    layout.slots.push_back(slot);
    layout.explicit_bytes = slot.offset + slot.size;
    layout.alignment = std::max(layout.alignment, alignment);
  }
  return layout;
}

uint32_t find_hidden_slots_read(const ir::Function& kernel) {
  constexpr uint32_t kAll = ~0u;
  constexpr int16_t kElsewhere = -1;
  std::vector<int16_t> offsets(kernel.num_values(), kElsewhere);  // Of the pointers into the block.
  std::vector<ir::ValueId> pointer_phis;                          // Only these can come before their operands.
  uint32_t slots = 0;
  for (ir::ValueId id = 0; id < kernel.num_values(); ++id) {
    const ir::Value& value = kernel[id];
    if (ir::is_binary(value.op)) continue;
    if (calls(value, Amdgcn::ImplicitArgPtr)) offsets[id] = 0;
    if (value.op == ir::Op::Phi && value.type.is_pointer()) pointer_phis.push_back(id);
    for (const ir::ValueId operand : kernel.operands(id)) {
      if (offsets[operand] == kElsewhere) continue;
      if (value.op == ir::Op::Gep) {
        const ir::Value& index = kernel[kernel.operand(id, 1)];
        const uint64_t offset = offsets[operand] + index.bits * value.stride;
        if (index.op != ir::Op::Constant || offset >= hidden::kSize) return kAll;
        offsets[id] = static_cast<int16_t>(offset);
        continue;
      }
      if (value.op != ir::Op::Load || value.type.is_aggregate()) return kAll;
      const unsigned end = std::min(offsets[operand] + (value.type.bits() + 7) / 8, hidden::kSize);
      for (unsigned slot = offsets[operand] / 8; slot * 8 < end; ++slot) slots |= 1u << slot;
    }
  }
  const auto is_inside = [&](ir::ValueId pointer) { return offsets[pointer] != kElsewhere; };
  const auto takes_one = [&](ir::ValueId phi) { return std::ranges::any_of(kernel.operands(phi), is_inside); };
  return std::ranges::any_of(pointer_phis, takes_one) ? kAll : slots;
}

EntryRegisters entry_registers(const KernelInputs& inputs, const Subtarget& subtarget) {
  EntryRegisters registers;
  const auto take = [&](bool wanted, unsigned words) {
    if (!wanted) return machine::Operand{};
    registers.num_sgprs += words;
    return sgpr(registers.num_sgprs - words, words);
  };
  const bool code_sets_up_scratch = subtarget.flat_scratch_setup != FlatScratchSetup::Architected;
  registers.scratch_descriptor = take(inputs.scratch_descriptor && code_sets_up_scratch, 4);
  registers.dispatch_pointer = take(inputs.dispatch_pointer, 2);
  registers.queue_pointer = take(inputs.queue_pointer, 2);
  registers.argument_pointer = take(inputs.argument_pointer, 2);
  registers.dispatch_id = take(inputs.dispatch_id, 2);
  registers.flat_scratch_init = take(inputs.flat_scratch_init && code_sets_up_scratch && subtarget.has_flat, 2);
  registers.preloaded = take(inputs.preloaded_words != 0, inputs.preloaded_words);
  if (subtarget.has_user_sgpr_bug && subtarget.wave_size() == 32) {
    const auto num_ids = static_cast<unsigned>(std::ranges::count(inputs.group_id, true));
    registers.num_sgprs = std::max(registers.num_sgprs, kMaxUserSgprs - num_ids);
  }
  registers.num_user_sgprs = registers.num_sgprs;
  for (size_t axis = 0; axis < 3; ++axis) {
    registers.group_id[axis] = take(inputs.group_id[axis] && !subtarget.has_architected_group_ids, 1);
  }
  registers.scratch_wave_offset = take(inputs.scratch && code_sets_up_scratch, 1);
  return registers;
}

}  // namespace gcnisel::amdgpu
