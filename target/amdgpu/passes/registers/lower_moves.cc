#include "target/amdgpu/passes/registers/lower_moves.h"

#include <algorithm>

namespace gcnisel::amdgpu {

using machine::Instr;
using machine::Operand;

namespace {

bool is_lowered_here(const Instr& instr) {
  switch (instr.opcode) {
    case op::p_boundary:
    case op::p_group:
    case op::p_cvt_f16_f32_high:
    case op::p_stack_top:
    case op::p_set_stack_top:
    case op::p_wait_at:
    case op::p_gather: return true;
    default: return machine::is_generic(instr.opcode);
  }
}

void count_registers(const RegisterUse& use, FunctionInfo& info) {
  const bool has_accumulators = use.banks[kAccumulator].used.end() != 0;
  info.num_sgprs = use.banks[kScalar].used.end();
  info.num_agprs = use.banks[kAccumulator].used.end() + use.accumulator_slots;
  info.num_vgprs = use.lane_vgprs.empty() && !has_accumulators ? use.banks[kVector].used.end()
                                                               : use.spare_vgpr + 2 * has_accumulators;
  info.spilled_sgprs = use.banks[kScalar].spill_slots;
  info.spilled_vgprs = use.banks[kVector].spill_slots - use.accumulator_slots + use.banks[kAccumulator].spill_slots;
}

}  // namespace

void MoveLowering::run(machine::Function& function, bool is_kernel, const RegisterUse& use, FunctionInfo& info) {
  use_ = &use;
  info_ = &info;
  count_registers(use, info);
  frame_.begin(function, is_kernel, use, info);

  for (const machine::BlockId id : function.forward()) {
    std::vector<Instr>& instrs = function.block(id).instrs;
    out_.clear();
    if (id == 0) frame_.prologue();
    auto unwritten = instrs.begin();
    for (auto instr = instrs.begin(); instr != instrs.end(); ++instr) {
      info.uses_vcc |= instr->num_results != 0 && instr->result(instr->num_results - 1) == subtarget_.mask.vcc;
      if (!is_lowered_here(*instr) && instr->opcode != op::s_setpc_b64) continue;
      out_.reserve(instrs.size() + instrs.size() / 4);  // What the later passes add fits too.
      out_.insert(out_.end(), std::exchange(unwritten, instr), instr);
      if (instr->opcode == op::s_setpc_b64) {
        frame_.epilogue();
        continue;
      }
      const size_t first = out_.size();
      lower(*unwritten++);
      for (Instr& made : std::span(out_).subspan(first)) made.origin = instr->origin;
    }
    if (unwritten == instrs.begin() && out_.empty()) continue;
    out_.insert(out_.end(), unwritten, instrs.end());
    function.block(id).take_instrs(out_);
  }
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
    case machine::kCall: return frame_.call(instr.source(0));
    case op::p_stack_top: return frame_.read_stack_top(instr.result());
    case op::p_set_stack_top: return frame_.write_stack_top(instr.source(0));
    case op::p_wait_at: return copy(vgpr(use_->lane_vgprs.back()), instr.source(0));
    case op::p_gather: return gather_lanes(instr.source(0), instr.source(1));
    case op::p_cvt_f16_f32_high:
      emit(op::v_cvt_f16_f32, {instr.result()}, {instr.source(0)});
      out_.back().encoding = kSdwa;
      out_.back().controls = Sdwa{.result = Select::Word1, .unused = UnusedBits::Preserve}.controls();
      return;
    default: return;  // The others only told the allocator or the scheduler something.
  }
}

void MoveLowering::gather_lanes(const Operand& number, const Operand& among) {
  const LaneMask& mask = subtarget_.mask;
  info_->uses_vcc = true;
  emit(mask.move, {mask.exec}, {among});
  emit(op::v_cmp_eq_u32, {mask.vcc}, {number, vgpr(use_->lane_vgprs.back())});
  out_.back().encoding = kE32;
  emit(mask.move, {mask.exec}, {mask.vcc});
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
  if (reg.bank == kVector) return frame_.access_vector_slot(is_store, reg, slot - use_->accumulator_slots);
  if (reg.bank == kAccumulator) {
    const Operand spare = vgpr(use_->spare_vgpr);
    if (is_store) copy(spare, reg);
    frame_.access_vector_slot(is_store, spare, use_->banks[kVector].spill_slots - use_->accumulator_slots + slot);
    if (!is_store) copy(reg, spare);
    return;
  }
  frame_.access_scalar_slot(is_store, reg, slot);
}

}  // namespace gcnisel::amdgpu
