#include "target/amdgpu/sim/checks/forwarding.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace gcnisel::amdgpu::sim {
namespace {

// The fields of s_waitcnt_depctr, each of which waits if it is 0.
constexpr Field kSaluSgprWrites{0, 1}, kValuVccWrites{1, 1}, kValuSgprWrites{9, 3}, kValuVgprWrites{12, 4};

bool is_ordinary_sgpr(const Touch& touch) { return touch.bank() == kScalar && touch.reg < kM0.value; }

bool touches_exec(const Touch& touch) { return touch.is_in(kExec); }

bool is_read_as_mask(const Step& step, const Touch& read) {
  return read.index == Touch::kImplicit || source_type(step.instr.opcode, read.index) == OperandType::Mask;
}

// A bit for each half of a VGPR that the operand covers.
uint8_t halves_of(const Step& step, unsigned operand) {
  if (!is_16_bit(step.facts->types[operand])) return 3;
  return (step.instr.operands[operand].modifiers & kOpSel) != 0 ? 2 : 1;
}

bool has_literal(const Step& step, const Gpu& gpu) {
  for (unsigned i = 0; i < step.instr.num_sources(); ++i) {
    const machine::Operand& source = step.instr.source(i);
    if (source.is_immediate() && !is_inline_constant(source_type(step.instr.opcode, i), source, gpu)) return true;
  }
  return false;
}

}  // namespace

Fault ForwardingCheck::check_and_record(const Step& step) {
  if (!gpu_->has_permute_and_product_hazards) return {};
  if (step.is(Unit::Valu)) {
    if (Fault fault = check_transcendentals(step)) return fault;
    if (Fault fault = check_writes_around_exec(step)) return fault;
    if (Fault fault = check_neighbour(step)) return fault;
  }
  if (Fault fault = check_scalars(step)) return fault;
  if (step.instr.opcode == op::s_waitcnt_depctr) wait(step.constant(0));
  record_scalars(step);
  record_vectors(step);
  return {};
}

const ForwardingCheck::Write* ForwardingCheck::unsettled_write(const Step& step, const Touch& read) const {
  if (read.bank() != kVector) return nullptr;
  const Write& write = writes_[read.reg % kRegistersPerBank];
  const unsigned operand = step.facts->has(kExchanges) ? read.index : step.instr.num_results + read.index;
  return write.time.valus > settled_valus_ && (write.halves & halves_of(step, operand)) != 0 ? &write : nullptr;
}

Fault ForwardingCheck::check_transcendentals(const Step& step) const {
  if (!gpu_->has_transcendental_use_hazard) return {};
  for (const Touch& read : step.reads) {
    const Write* write = unsettled_write(step, read);
    if (write != nullptr && write->is_transcendental && now_.valus - write->time.valus <= 5 &&
        now_.transcendentals - write->time.transcendentals <= 1) {
      return absl::StrCat(read.name(), " is read before its transcendental instruction has been waited for");
    }
  }
  return {};
}

Fault ForwardingCheck::check_writes_around_exec(const Step& step) const {
  if (!has_wave64_faults()) return {};
  for (const Touch& second : step.reads) {
    const Write* later = unsettled_write(step, second);
    if (later == nullptr || now_.valus - later->time.valus > 4) continue;
    for (const Touch& first : step.reads) {
      const Write* earlier = unsettled_write(step, first);
      if (earlier != nullptr && earlier->time.exec_writes < later->time.exec_writes &&
          later->time.exec_writes == now_.exec_writes && later->time.valus - earlier->time.valus <= 2) {
        return absl::StrCat(first.name(), " and ", second.name(),
                            " are read too soon after exec changed between their writes");
      }
    }
  }
  return {};
}

Fault ForwardingCheck::check_neighbour(const Step& step) const {
  const machine::Instr& instr = step.instr;
  if (has_compared_to_exec_ && (step.facts->has(kPermutesRow) || instr.opcode == op::v_permlane64_b32))
    return "a vector instruction must lie between v_cmpx and a permute";
  for (unsigned i = 0; step.facts->form == Form::Wmma && i < addend_of(instr.opcode); ++i) {
    if (instr.source(i).overlaps(product_))
      return "a vector instruction must lie between a product and its use as a factor";
  }
  return {};
}

Fault ForwardingCheck::check_scalars(const Step& step) const {
  if (!step.is(Unit::Valu) && !step.is(Unit::Salu)) return {};
  for (const Touch& read : step.reads) {
    if (is_ordinary_sgpr(read) && (stale_from_salu_[read.reg] || (step.is(Unit::Valu) && stale_from_valu_[read.reg])))
      return absl::StrCat(read.name(),
                          " is read before its write has been waited for, though the vector unit has read it");
  }
  return {};
}

void ForwardingCheck::wait(uint64_t counters) {
  const Sgprs vcc = Sgprs(3) << kVcc.value;
  if (kSaluSgprWrites.in(counters) == 0) stale_from_salu_.reset();
  if (kValuVccWrites.in(counters) == 0) stale_from_valu_ &= ~vcc;
  if (kValuSgprWrites.in(counters) == 0) stale_from_valu_ &= vcc;
  if (kValuVgprWrites.in(counters) == 0) settled_valus_ = now_.valus;
}

void ForwardingCheck::record_scalars(const Step& step) {
  if (gpu_->has_sgpr_read_hazard) {
    if (step.is(Unit::Smem) || step.facts->form == Form::Mubuf) stale_from_salu_ = stale_from_valu_ = {};
    for (const Touch& read : step.reads) {
      if (!is_ordinary_sgpr(read)) continue;
      if (step.is(Unit::Valu)) exposed_.set(read.reg).set(read.reg ^ 1);
      // The scalar unit waits by itself for what the vector unit writes.
      if (step.is(Unit::Salu)) wait(~(read.is_in(kVcc) ? kValuVccWrites : kValuSgprWrites)(~0u));
    }
  } else if (has_wave64_faults() && step.is(Unit::Valu)) {
    // Any other scalar value pushes the last mask out.
    const auto is_scalar = [](const Touch& read) { return read.bank() == kScalar; };
    if (std::ranges::any_of(step.reads, is_scalar) || has_literal(step, *gpu_)) exposed_.reset();
    for (const Touch& read : step.reads) {
      if (is_ordinary_sgpr(read) && is_read_as_mask(step, read)) exposed_.set(read.reg);
    }
  }
  for (const Touch& write : step.writes) {
    if (!is_ordinary_sgpr(write) || !exposed_[write.reg]) continue;
    if (step.is(Unit::Salu) && step.instr.opcode != op::s_swappc_b64) stale_from_salu_.set(write.reg);
    if (step.is(Unit::Valu) && gpu_->has_sgpr_read_hazard) stale_from_valu_.set(write.reg);
    if (!gpu_->has_sgpr_read_hazard) exposed_.reset(write.reg);
  }
}

void ForwardingCheck::record_vectors(const Step& step) {
  const unsigned opcode = step.instr.opcode;
  const bool writes_exec = std::ranges::any_of(step.writes, touches_exec);
  if (step.is(Unit::Vmem) || step.is(Unit::Ds)) settled_valus_ = now_.valus;
  if (step.is(Unit::Salu) && writes_exec) ++now_.exec_writes;
  if (opcode == op::s_swappc_b64 || opcode == op::s_setpc_b64) {  // Such a jump outlasts all but the fault of RDNA 4.
    settled_valus_ = now_.valus;
    product_ = {};
    if (!gpu_->has_sgpr_read_hazard) exposed_.reset();
  }
  if (!step.is(Unit::Valu)) return;
  now_.valus += !step.is_second_of_pair;
  now_.transcendentals += step.facts->has(kTranscendental);
  product_ = step.facts->form == Form::Wmma ? step.instr.result() : machine::Operand{};
  if (opcode != op::v_nop) has_compared_to_exec_ = writes_exec;
  for (const Touch& write : step.writes) {
    if (write.bank() == kVector)
      writes_[write.reg % kRegistersPerBank] = {now_, step.facts->has(kTranscendental), halves_of(step, write.index)};
  }
}

}  // namespace gcnisel::amdgpu::sim
