#include "target/amdgpu/passes/memory/load_halves.h"

#include <algorithm>
#include <vector>

#include "ir/hash_map.h"
#include "isel/passes/use_counts.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

struct HalfLoads {
  uint16_t whole, low, high;
};

constexpr HalfLoads kHalfLoads[] = {
    {op::ds_read_u16, op::ds_read_u16_d16, op::ds_read_u16_d16_hi},
    {op::global_load_ushort, op::global_load_short_d16, op::global_load_short_d16_hi},
    {op::buffer_load_ushort, op::buffer_load_short_d16, op::buffer_load_short_d16_hi},
};

const HalfLoads* half_loads_for(const Instr& instr) {
  const HalfLoads* found = std::ranges::find(kHalfLoads, instr.opcode, &HalfLoads::whole);
  return found != std::end(kHalfLoads) && (instr.memory & machine::kOrderedMemory) == 0 ? found : nullptr;
}

void merge_into(Instr& load, uint16_t opcode, const Operand& other_half) {
  load.opcode = opcode;
  load.operands[load.num_operands++] = other_half;
}

// The packing instruction is left blank, and so is what a first load merges into.
void join_loads(Instr& low, Instr& high, Instr& packing) {
  const HalfLoads& opcodes = *half_loads_for(low);
  if (&low < &high) {
    merge_into(high, opcodes.high, low.result());
  } else {
    merge_into(high, opcodes.high, {});
    merge_into(low, opcodes.low, high.result());
  }
  std::max(&low, &high)->result() = packing.result();
  packing = {};
}

void settle_blanks(machine::Function& function, machine::Block& block) {
  std::vector<Instr> settled;
  settled.reserve(block.instrs.size());
  for (Instr& instr : block.instrs) {
    if (instr.opcode == machine::kUndefined && instr.num_results == 0) continue;
    if (info(instr.opcode).merged_source() >= 0 && instr.sources().back().is_none()) {
      instr.sources().back() = function.new_register(kVector, 1);
      settled.push_back(machine::make_instr(machine::kUndefined, {instr.sources().back()}, {}));
    }
    settled.push_back(instr);
  }
  block.take_instrs(settled);
}

}  // namespace

void load_halves(machine::Function& function, const Subtarget& subtarget) {
  // A load that is replayed after a page fault must not read its own result.
  if (!subtarget.d16_loads_keep_other_half() || may_be_on(subtarget.xnack)) return;
  const auto can_queue = [&](const Instr& instr) {
    return half_loads_for(instr) != nullptr && (row(instr.opcode).unit == Unit::Ds || subtarget.loads_land_in_order);
  };
  std::vector<uint32_t> uses;
  HashMap<machine::Word, Instr*> loads;  // By result, which has one use.
  for (machine::Block& block : function.blocks()) {
    if (std::ranges::none_of(block.instrs, can_queue)) continue;
    if (uses.empty()) uses = isel::count_uses(function, target_info(), kVector);
    loads.clear();
    for (Instr& instr : block.instrs) {
      if (target_info().changes_lanes(instr)) loads.clear();
      if (can_queue(instr) && uses[instr.result().value] == 1) loads[instr.result().value] = &instr;
      if (instr.opcode != op::v_lshl_or_b32 || instr.source(1) != Operand::immediate(16)) continue;
      if (!instr.source(0).is_virtual() || !instr.source(2).is_virtual()) continue;
      const auto high = loads.find(instr.source(0).value), low = loads.find(instr.source(2).value);
      if (high != loads.end() && low != loads.end() && high->second->opcode == low->second->opcode)
        join_loads(*low->second, *high->second, instr);
    }
    settle_blanks(function, block);
  }
}

}  // namespace gcnisel::amdgpu
