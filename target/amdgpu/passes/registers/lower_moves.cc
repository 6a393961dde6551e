#include "target/amdgpu/passes/registers/lower_moves.h"

#include <algorithm>

#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/abi/kernel_entry.h"

namespace gcnisel::amdgpu {

using machine::Instr;
using machine::Operand;

namespace {

constexpr uint8_t kSpillObject = 0xff;

// The vector registers of a function that is no kernel whose values in its active lanes the caller relies on.
isel::RegisterSet callee_saved_vgprs(const RegisterUse& use) {
  isel::RegisterSet changed = use.banks[kVector].used;
  if (use.banks[kAccumulator].used.end() != 0) changed = changed | isel::RegisterSet::range(use.spare_vgpr, 2);
  isel::RegisterSet saved;
  changed.for_each([&](unsigned number) {
    if (convention::is_callee_saved(kVector, number)) saved.insert(number);
  });
  return saved;
}

}  // namespace

absl::Status MoveLowering::run(machine::Function& function, bool is_kernel, const RegisterUse& use,
                               FunctionInfo& info) {
  use_ = &use;
  info_ = &info;
  is_kernel_ = is_kernel;
  is_out_of_reach_ = false;
  const bool has_accumulators = use.banks[kAccumulator].used.end() != 0;
  info.num_sgprs = std::max(use.banks[kScalar].used.end(), is_kernel ? 0 : convention::kStackPointer.value + 1);
  info.num_agprs = use.banks[kAccumulator].used.end() + use.accumulator_slots;
  info.num_vgprs = use.num_lane_vgprs == 0 && !has_accumulators ? use.banks[kVector].used.end()
                                                                : use.spare_vgpr + 2 * has_accumulators;
  info.spilled_sgprs = use.banks[kScalar].spill_slots;
  info.spilled_vgprs = use.banks[kVector].spill_slots - use.accumulator_slots + use.banks[kAccumulator].spill_slots;
  first_slot_offset_ = info.scratch_bytes;
  info.scratch_bytes +=
      4 * (info.spilled_vgprs + (is_kernel ? 0 : callee_saved_vgprs(use).size() + use.num_lane_vgprs));
  info.inputs.scratch = info.scratch_bytes != 0;

  for (const machine::BlockId id : function.forward()) {
    std::vector<Instr>& instrs = function.block(id).instrs;
    const auto needs_lowering = [&](const Instr& instr) {
      info.uses_vcc |= instr.num_results != 0 && instr.result(instr.num_results - 1) == subtarget_.mask.vcc;
      return instr.opcode < machine::kFirstTargetOpcode || instr.opcode == op::s_setpc_b64;
    };
    if (std::ranges::count_if(instrs, needs_lowering) == 0 && id != 0) continue;
    out_.clear();
    if (id == 0) is_kernel ? set_up_scratch() : save_or_restore(true);
    for (const Instr& instr : instrs) {
      if (instr.opcode == op::s_setpc_b64) save_or_restore(false);
      if (instr.opcode < machine::kFirstTargetOpcode) {
        const size_t first = out_.size();
        lower(instr);
        for (Instr& made : std::span(out_).subspan(first)) made.origin = instr.origin;
        continue;
      }
      out_.push_back(instr);
    }
    function.block(id).take_instrs(out_);
  }
  if (is_out_of_reach_)
    return absl::ResourceExhaustedError(
        "a function that is no kernel can spill only within the first 4 KiB of its frame");
  return absl::OkStatus();
}

void MoveLowering::lower(const Instr& instr) {
  switch (instr.opcode) {
    case machine::kCopy: {
      const Operand& to = instr.result();
      const Operand& from = instr.source(0);
      const bool goes_down = !from.overlaps(to) || to.value < from.value;
      for (unsigned step = 0; step < to.words; ++step) {
        const unsigned i = goes_down ? step : to.words - 1 - step;
        copy(to.part(i), from.part(i));
      }
      return;
    }
    case machine::kJump: return emit(op::s_branch, {}, {instr.source(0)});
    case machine::kSwap: return swap(instr.result(0), instr.result(1));
    case machine::kSpill:
    case machine::kReload: return spill(instr);
    default: return;  // The others only told the allocator of a register.
  }
}

// Joins a move of an odd register with that of the one below.
bool MoveLowering::widen_last_move(const Operand& to, const Operand& from) {
  const uint16_t narrow = to.bank == kScalar ? op::s_mov_b32 : op::v_mov_b32;
  const uint16_t wide = to.bank == kScalar ? op::s_mov_b64 : op::v_mov_b64;
  if (out_.empty() || out_.back().opcode != narrow || out_.back().encoding != kGeneral || to.value % 2 == 0 ||
      !subtarget_.has(wide)) {
    return false;
  }
  Instr& last = out_.back();
  const Operand low = last.source(0);
  if (last.result().value + 1 != to.value) return false;
  const bool is_pair = low.is_physical() ? low.value % 2 == 0 && from == low.part(1) && !from.overlaps(last.result())
                                         : from == low.part(1) && is_inline_constant(OperandType::I64, low, subtarget_);
  if (!is_pair) return false;
  last = machine::make_instr(wide, {last.result().part(0, 2)}, {low.is_physical() ? low.part(0, 2) : low});
  return true;
}

void MoveLowering::copy(Operand to, Operand from) {
  if (to == from) return;
  if (from.is_register(kAccumulator) && to.bank == kVector) return emit(op::v_accvgpr_read_b32, {to}, {from});
  const bool is_literal = from.is_immediate() && !is_inline_constant(OperandType::B32, from, subtarget_);
  if (to.bank == kAccumulator) {
    if (from.is_register(kAccumulator) && subtarget_.has(op::v_accvgpr_mov_b32))
      return emit(op::v_accvgpr_mov_b32, {to}, {from});
    if (from.is_register(kAccumulator) || is_literal) {
      copy(vgpr(use_->spare_vgpr), from);
      from = vgpr(use_->spare_vgpr);
    }
    return emit(op::v_accvgpr_write_b32, {to}, {from});
  }
  if (widen_last_move(to, from)) return;
  emit(to.bank == kScalar ? op::s_mov_b32 : op::v_mov_b32, {to}, {from});
  if (to.bank == kVector && is_literal) out_.back().encoding = kE32;
}

void MoveLowering::swap(const Operand& a, const Operand& b) {
  if (a.bank == kVector && subtarget_.has(op::v_swap_b32)) return emit(op::v_swap_b32, {a, b}, {});
  if (a.bank == kVector) {
    for (const Operand& to : {a, b, a}) emit(op::v_xor_b32, {to}, {a, b});
  } else if (a.bank == kScalar) {
    info_->num_sgprs = std::max(info_->num_sgprs, use_->spare_sgpr + 1);
    const Operand spare = sgpr(use_->spare_sgpr);
    for (const auto& [to, from] : {std::pair(spare, a), std::pair(a, b), std::pair(b, spare)})
      emit(op::s_mov_b32, {to}, {from});
  } else {
    const Operand spare = vgpr(use_->spare_vgpr);
    const Operand other = vgpr(use_->spare_vgpr + 1);
    copy(spare, a);
    copy(other, b);
    copy(a, other);
    copy(b, spare);
  }
}

void MoveLowering::spill(const Instr& instr) {
  const bool is_store = instr.opcode == machine::kSpill;
  const Operand& reg = instr.operands[0];
  const auto slot = static_cast<uint32_t>(instr.offset);
  if (reg.bank == kVector && slot < use_->accumulator_slots) {
    const Operand home = agpr(use_->banks[kAccumulator].used.end() + slot);
    return is_store ? copy(home, reg) : copy(reg, home);
  }
  if (reg.bank == kVector) return access_slot(is_store, reg, slot - use_->accumulator_slots);
  if (reg.bank == kAccumulator) {
    const Operand spare = vgpr(use_->spare_vgpr);
    if (is_store) copy(spare, reg);
    access_slot(is_store, spare, use_->banks[kVector].spill_slots - use_->accumulator_slots + slot);
    if (!is_store) copy(reg, spare);
    return;
  }
  const Operand lanes = vgpr(use_->first_lane_vgpr + slot / subtarget_.wave_size());
  const Operand lane = Operand::immediate(slot % subtarget_.wave_size());
  is_store ? emit(op::v_writelane_b32, {lanes}, {reg, lane, lanes}) : emit(op::v_readlane_b32, {reg}, {lanes, lane});
}

void MoveLowering::access_slot(bool is_store, const Operand& reg, uint32_t slot) {
  const bool is_buffer = !subtarget_.uses_scratch_instructions;
  const auto reach = static_cast<uint32_t>((is_buffer ? subtarget_.buffer_offsets : subtarget_.global_offsets).max);
  uint32_t offset = first_slot_offset_ + 4 * slot;
  Operand base = !is_kernel_ ? convention::kStackPointer : is_buffer ? Operand::immediate(0) : Operand{};
  if (offset > reach) {
    is_out_of_reach_ |= !is_kernel_;
    info_->num_sgprs = std::max(info_->num_sgprs, use_->spare_sgpr + 1);
    base = sgpr(use_->spare_sgpr);
    emit(op::s_mov_b32, {base}, {Operand::immediate((offset & ~reach) * (is_buffer ? subtarget_.wave_size() : 1))});
    offset &= reach;
  }
  if (is_buffer) {
    is_store ? emit(op::buffer_store_dword, {}, {reg, {}, convention::kScratchDescriptor, base})
             : emit(op::buffer_load_dword, {reg}, {{}, convention::kScratchDescriptor, base});
  } else {
    is_store ? emit(op::scratch_store_dword, {}, {{}, reg, base}) : emit(op::scratch_load_dword, {reg}, {{}, base});
  }
  out_.back().offset = static_cast<int32_t>(offset);
  out_.back().memory = machine::kPrivateMemory;
  out_.back().object = kSpillObject;
}

void MoveLowering::set_up_scratch() {
  const EntryRegisters entry = entry_registers(info_->inputs, subtarget_);
  if (entry.scratch_wave_offset.is_none()) return;
  const auto add_wave_offset = [&](const Operand& to, const Operand& from) {
    emit(op::s_add_u32, {to.part(0)}, {from.part(0), entry.scratch_wave_offset});
    emit(op::s_addc_u32, {to.part(1)}, {from.part(1), Operand::immediate(0)});
  };
  const Operand& init = entry.flat_scratch_init;
  info_->uses_flat_scratch = !init.is_none();
  if (!init.is_none() && subtarget_.flat_scratch_setup == FlatScratchSetup::Pointer) {
    add_wave_offset(kFlatScratch, init);
  } else if (!init.is_none()) {
    emit(op::s_mov_b32, {kFlatScratch.part(0)}, {init.part(1)});
    emit(op::s_add_i32, {init.part(0)}, {init.part(0), entry.scratch_wave_offset});
    emit(op::s_lshr_b32, {kFlatScratch.part(1)}, {init.part(0), Operand::immediate(8)});
  }
  add_wave_offset(entry.scratch_descriptor, entry.scratch_descriptor);
}

// Spilled scalars lie in lanes that may be inactive, and there every register is the caller's.
void MoveLowering::save_or_restore(bool saves) {
  uint32_t slot = info_->spilled_vgprs;
  callee_saved_vgprs(*use_).for_each([&](unsigned number) { access_slot(saves, vgpr(number), slot++); });
  if (use_->num_lane_vgprs == 0) return;
  info_->uses_vcc = true;
  emit(subtarget_.mask.save_and_widen_exec, {subtarget_.mask.vcc}, {Operand::immediate(~0u)});
  for (unsigned i = 0; i < use_->num_lane_vgprs; ++i) access_slot(saves, vgpr(use_->first_lane_vgpr + i), slot++);
  emit(subtarget_.mask.move, {subtarget_.mask.exec}, {subtarget_.mask.vcc});
}

}  // namespace gcnisel::amdgpu
