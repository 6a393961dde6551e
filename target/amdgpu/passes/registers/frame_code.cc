#include "target/amdgpu/passes/registers/frame_code.h"

#include <algorithm>

#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/abi/kernel_entry.h"

namespace gcnisel::amdgpu {

using convention::kFrameSize;
using convention::kStackPointer;
using machine::Operand;

namespace {

constexpr uint8_t kSpillObject = 0xff;
// The first lanes of a vector slot hold a scalar each. The next ones of the register in between keep exec.
constexpr unsigned kScalarsInSlot = 30;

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

void FrameCode::begin(const machine::Function& function, bool is_kernel, const RegisterUse& use, FunctionInfo& info) {
  use_ = &use;
  info_ = &info;
  is_kernel_ = is_kernel;
  needs_stack_ = function.needs_stack;
  saved_vgprs_ = is_kernel ? isel::RegisterSet() : callee_saved_vgprs(use);
  const size_t num_saved = is_kernel ? 0 : saved_vgprs_.size() + use.lane_vgprs.size();
  first_slot_of_scalars_ = static_cast<uint32_t>(info.spilled_vgprs + num_saved);
  const size_t num_for_scalars = (use.scalar_slots_in_memory + kScalarsInSlot - 1) / kScalarsInSlot;
  first_slot_offset_ = info.frame.add(Frame::kSlotBytes * (first_slot_of_scalars_ + num_for_scalars));
  info.scratch_bytes = needs_stack_ ? info.frame.aligned_bytes() : info.frame.bytes();
  info.inputs.scratch = info.scratch_bytes != 0 || needs_stack_;
  if (needs_stack_ || !is_kernel) info.num_sgprs = std::max(info.num_sgprs, kStackPointer.value + 1);
  if (info.frame.grows && !is_kernel) info.num_sgprs = std::max(info.num_sgprs, kFrameSize.value + 1);
}

Operand FrameCode::in_stack_units(uint32_t bytes) const {
  return Operand::immediate(bytes << convention::stack_shift(subtarget_));
}

Operand FrameCode::frame_size() const {
  return info_->frame.grows ? kFrameSize : in_stack_units(info_->frame.aligned_bytes());
}

void FrameCode::prologue() {
  const Operand fixed_size = in_stack_units(info_->frame.aligned_bytes());
  if (is_kernel_) {
    set_up_scratch();
    if (needs_stack_) emit(op::s_mov_b32, {kStackPointer}, {fixed_size});
    return;
  }
  save_or_restore(true);
  if (!info_->frame.grows) return;
  access_scalar_slot(true, kFrameSize, use_->banks[kScalar].spill_slots);
  emit(op::s_mov_b32, {kFrameSize}, {fixed_size});
}

void FrameCode::epilogue() {
  if (info_->frame.grows) access_scalar_slot(false, kFrameSize, use_->banks[kScalar].spill_slots);
  save_or_restore(false);
}

void FrameCode::call(const Operand& callee) {
  if (!callee.is_none()) emit(op::p_global_address, {convention::kReturnAddress}, {callee});
  if (!is_kernel_) emit(op::s_add_i32, {kStackPointer}, {kStackPointer, frame_size()});
  emit(op::s_swappc_b64, {convention::kReturnAddress}, {convention::kReturnAddress});
  if (!is_kernel_) emit(op::s_sub_i32, {kStackPointer}, {kStackPointer, frame_size()});
}

void FrameCode::read_stack_top(const Operand& result) {
  if (!is_kernel_) emit(op::s_add_i32, {result}, {kStackPointer, frame_size()});
  emit(op::s_lshr_b32, {result},
       {is_kernel_ ? kStackPointer : result, Operand::immediate(convention::stack_shift(subtarget_))});
}

void FrameCode::write_stack_top(const Operand& address) {
  emit(op::s_lshl_b32, {is_kernel_ ? kStackPointer : kFrameSize},
       {address, Operand::immediate(convention::stack_shift(subtarget_))});
  if (!is_kernel_) emit(op::s_sub_i32, {kFrameSize}, {kFrameSize, kStackPointer});
}

void FrameCode::access_scalar_slot(bool is_store, const Operand& reg, uint32_t slot) {
  if (slot >= use_->scalar_slots_in_lanes)
    return access_scalar_in_memory(is_store, reg, slot - use_->scalar_slots_in_lanes);
  const Operand lanes = vgpr(use_->lane_vgprs[slot / subtarget_.wave_size()]);
  const Operand lane = Operand::immediate(slot % subtarget_.wave_size());
  is_store ? emit(op::v_writelane_b32, {lanes}, {reg, lane, lanes}) : emit(op::v_readlane_b32, {reg}, {lanes, lane});
}

// Only a lane can reach private memory, and any of them may be off. So one is turned on alone, for just this access.
void FrameCode::access_scalar_in_memory(bool is_store, const Operand& reg, uint32_t index) {
  const LaneMask& mask = subtarget_.mask;
  const Operand between = vgpr(use_->lane_vgprs[use_->scalar_slots_in_lanes / mask.lanes()]);
  const Operand spare = sgpr(use_->spare_sgpr);
  info_->num_sgprs = std::max(info_->num_sgprs, use_->spare_sgpr + 1);
  const auto write_lane = [&](unsigned lane, const Operand& from) {
    emit(op::v_writelane_b32, {between}, {from, Operand::immediate(lane), between});
  };
  const auto read_lane = [&](const Operand& to, unsigned lane) {
    emit(op::v_readlane_b32, {to}, {between, Operand::immediate(lane)});
  };

  const unsigned lane = index % kScalarsInSlot;
  if (is_store) write_lane(lane, reg);
  for (unsigned word = 0; word < mask.words; ++word) write_lane(kScalarsInSlot + word, mask.exec.part(word));
  emit(mask.move, {mask.exec}, {Operand::immediate(1u << lane)});
  access_vector_slot(is_store, between, first_slot_of_scalars_ + index / kScalarsInSlot);
  for (unsigned word = 0; word < mask.words; ++word) {
    read_lane(spare, kScalarsInSlot + word);
    emit(op::s_mov_b32, {mask.exec.part(word)}, {spare});
  }
  if (!is_store) read_lane(reg, lane);
}

// The spare register, pointing so many bytes into the frame. A sum would overwrite scc, so that is carried in the
// address's lowest bit, which is otherwise zero.
Operand FrameCode::far_base(uint32_t offset) {
  info_->num_sgprs = std::max(info_->num_sgprs, use_->spare_sgpr + 1);
  const Operand base = sgpr(use_->spare_sgpr);
  const Operand lowest_bit = Operand::immediate(0);
  if (is_kernel_) {
    emit(op::s_mov_b32, {base}, {in_stack_units(offset)});
  } else {
    emit(op::s_addc_u32, {base}, {kStackPointer, in_stack_units(offset)});
    emit(op::s_bitcmp1_b32, {}, {base, lowest_bit});
    emit(op::s_bitset0_b32, {base}, {lowest_bit, base});
  }
  return base;
}

// Lets the last instruction take one more word, if it reaches the register and the slot before these.
bool FrameCode::widen_last_access(bool is_store, const Operand& reg, const Operand& base, uint32_t offset) {
  constexpr std::array<uint16_t, 4> kLoads = {op::scratch_load_dword, op::scratch_load_dwordx2,
                                              op::scratch_load_dwordx3, op::scratch_load_dwordx4};
  constexpr std::array<uint16_t, 4> kStores = {op::scratch_store_dword, op::scratch_store_dwordx2,
                                               op::scratch_store_dwordx3, op::scratch_store_dwordx4};
  const std::array<uint16_t, 4>& opcodes = is_store ? kStores : kLoads;
  if (out_.empty() || out_.back().object != kSpillObject) return false;
  machine::Instr& last = out_.back();
  Operand& data = last.operands[is_store ? 1 : 0];
  if (data.words == 0 || data.words == opcodes.size() || last.opcode != opcodes[data.words - 1]) return false;
  if (!last.source(0).is_none() || last.sources().back() != base || data.value + data.words != reg.value ||
      last.offset + Frame::kSlotBytes * data.words != offset || data.value % subtarget_.vgpr_tuple_alignment != 0)
    return false;
  last.opcode = opcodes[data.words++];
  return true;
}

void FrameCode::access_vector_slot(bool is_store, const Operand& reg, uint32_t slot) {
  const bool is_buffer = !subtarget_.uses_scratch_instructions;
  const auto reach = static_cast<uint32_t>((is_buffer ? subtarget_.buffer_offsets : subtarget_.global_offsets).max);
  const uint32_t offset = first_slot_offset_ + Frame::kSlotBytes * slot;
  const Operand near_base = !is_kernel_ ? kStackPointer : is_buffer ? Operand::immediate(0) : Operand{};
  const Operand base = offset > reach ? far_base(offset & ~reach) : near_base;
  if (widen_last_access(is_store, reg, base, offset & reach)) return;
  if (is_buffer) {
    is_store ? emit(op::buffer_store_dword, {}, {reg, {}, convention::kScratchDescriptor, base})
             : emit(op::buffer_load_dword, {reg}, {{}, convention::kScratchDescriptor, base});
  } else {
    is_store ? emit(op::scratch_store_dword, {}, {{}, reg, base}) : emit(op::scratch_load_dword, {reg}, {{}, base});
  }
  out_.back().offset = static_cast<int32_t>(offset & reach);
  out_.back().memory = machine::kPrivateMemory;
  out_.back().object = kSpillObject;
}

void FrameCode::set_up_scratch() {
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
  } else if (!init.is_none() && subtarget_.flat_scratch_setup == FlatScratchSetup::HardwareRegister) {
    add_wave_offset(init, init);
    emit(op::s_setreg_b32, {},
         {Operand::immediate(HardwareField{HardwareField::kFlatScratchLow}.pack()), init.part(0)});
    emit(op::s_setreg_b32, {},
         {Operand::immediate(HardwareField{HardwareField::kFlatScratchHigh}.pack()), init.part(1)});
  } else if (!init.is_none()) {
    emit(op::s_mov_b32, {kFlatScratch.part(0)}, {init.part(1)});
    emit(op::s_add_i32, {init.part(0)}, {init.part(0), entry.scratch_wave_offset});
    emit(op::s_lshr_b32, {kFlatScratch.part(1)}, {init.part(0), Operand::immediate(8)});
  }
  add_wave_offset(entry.scratch_descriptor, entry.scratch_descriptor);
}

// Spilled scalars lie in lanes that may be inactive, and there every register is the caller's.
void FrameCode::save_or_restore(bool saves) {
  uint32_t slot = info_->spilled_vgprs;
  saved_vgprs_.for_each([&](unsigned number) { access_vector_slot(saves, vgpr(number), slot++); });
  if (use_->lane_vgprs.empty()) return;
  const LaneMask& mask = subtarget_.mask;
  info_->uses_vcc = true;
  emit(mask.save_and_widen_exec, {mask.vcc}, {Operand::immediate(~0u)});
  for (const unsigned number : use_->lane_vgprs) access_vector_slot(saves, vgpr(number), slot++);
  emit(mask.move, {mask.exec}, {mask.vcc});
}

}  // namespace gcnisel::amdgpu
