#include <utility>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/sim/core/units.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Instr;

uint64_t source(const Step& step, const Wave& wave, unsigned i) {
  return step.instr.source(i).is_register() ? wave.scalar(step.instr.source(i)) : step.constant(i);
}

void run_arithmetic(const Step& step, Wave& wave) {
  const Instr& instr = step.instr;
  const machine::InstrInfo& facts = info(instr.opcode);
  bool saves_exec = facts.implicit_writes & kExecBit;
  ScalarCall call;
  for (unsigned i = 0; i < instr.num_sources(); ++i) call.sources[i] = source(step, wave, i);
  const machine::Operand exec = kExec.part(0, facts.operands[0].words);
  call.sources[instr.num_sources()] = wave.scalar(saves_exec ? exec : kScc);
  step.scalar_routine(call);
  if (instr.num_results != 0) wave.set_scalar(instr.result(), saves_exec ? wave.scalar(exec) : call.result);
  if (saves_exec) wave.set_scalar(exec, call.result);
  if (facts.implicit_writes & kSccBit) wave.set_scalar(kScc, saves_exec ? wave.scalar(exec) != 0 : call.flag);
}

bool is_taken(unsigned opcode, const Wave& wave) {
  switch (opcode) {
    case op::s_cbranch_scc0: return wave.scalar(kScc) == 0;
    case op::s_cbranch_scc1: return wave.scalar(kScc) != 0;
    case op::s_cbranch_vccz: return wave.vcc() == 0;
    case op::s_cbranch_vccnz: return wave.vcc() != 0;
    case op::s_cbranch_execz: return wave.exec() == 0;
    case op::s_cbranch_execnz: return wave.exec() != 0;
    default: return true;
  }
}

void set_bits(uint64_t& bits, Field field, uint64_t value) { bits = (bits & ~field(~uint64_t{0})) | field(value); }

void set_mode_bits(Wave& wave, Field field, uint64_t value) {
  uint64_t mode = wave.scalar(kMode);
  set_bits(mode, field, value);
  wave.set_scalar(kMode, mode);
}

// A wave may wait only for a barrier that it has signalled itself. The work between the two is not overlapped.
Fault use_split_barrier(const Step& step, Wave& wave) {
  const bool signals = step.instr.opcode == op::s_barrier_signal;
  if (static_cast<int16_t>(source(step, wave, 0)) != -1) return "only the work-group's barrier is simulated";
  if (std::exchange(wave.has_signalled, signals) == signals)
    return "s_barrier_signal and s_barrier_wait must alternate";
  if (!signals) wave.state = Wave::State::AtBarrier;
  return {};
}

Fault access_hardware_register(const Step& step, Wave& wave, const Gpu& gpu) {
  HardwareField field = HardwareField::unpack(step.constant(0));
  const bool is_high = field.id == HardwareField::kFlatScratchHigh;
  if ((is_high || field.id == HardwareField::kFlatScratchLow) && field.width == 32 && step.instr.num_results == 0 &&
      gpu.flat_scratch_setup == FlatScratchSetup::HardwareRegister) {
    set_bits(wave.hidden_flat_scratch, {static_cast<uint8_t>(is_high ? 32 : 0), 32}, source(step, wave, 1));
    return {};
  }
  if (field.id != HardwareField::kModeRegister) return "only the MODE hardware register is simulated";
  const Field bits{field.offset, field.width};
  if (step.instr.opcode == op::s_getreg_b32) {
    wave.set_scalar(step.instr.result(), bits.in(wave.scalar(kMode)));
  } else {
    set_mode_bits(wave, bits, source(step, wave, 1));
  }
  return {};
}

std::string describe_trap(uint64_t id, const Wave& wave, const Gpu& gpu) {
  constexpr uint64_t kAbort = 2;
  const bool is_lost = id == kAbort && gpu.trap_needs_queue && wave.scalar(sgpr(0, 2)) != wave.queue_address;
  return absl::StrCat("the kernel raised trap ", id, is_lost ? " without the queue's address in s[0:1]" : "");
}

}  // namespace

Fault run_scalar(const Step& step, Wave& wave, const Gpu& gpu) {
  const Instr& instr = step.instr;
  if (step.scalar_routine != nullptr) {
    run_arithmetic(step, wave);
    return {};
  }
  if (step.facts->types[0] == OperandType::Label) {
    if (is_taken(instr.opcode, wave)) wave.pc += int64_t{4} * static_cast<int32_t>(instr.source(0).value);
    return {};
  }
  if (step.facts->has(kHint | kWaitsOnCounters)) return {};
  switch (instr.opcode) {
    case op::s_getpc_b64:
    case op::s_setpc_b64:
    case op::s_swappc_b64: {
      uint64_t next = CodeObject::kLoadAddress + wave.pc;
      if (instr.num_sources() != 0) wave.pc = source(step, wave, 0) - CodeObject::kLoadAddress;
      if (instr.num_results != 0) wave.set_scalar(instr.result(), next);
      return {};
    }
    case op::s_getreg_b32:
    case op::s_setreg_b32:
    case op::s_setreg_imm32_b32: return access_hardware_register(step, wave, gpu);
    case op::s_set_gpr_idx_on:
      wave.set_scalar(kM0,
                      (wave.scalar(kM0) & ~0xf0ffu) | (source(step, wave, 0) & 0xff) | (step.constant(1) & 15) << 12);
      wave.sgprs[kMode.value] |= Mode::kIndexingBit;
      return {};
    case op::s_set_gpr_idx_off: wave.sgprs[kMode.value] &= ~Mode::kIndexingBit; return {};
    case op::s_barrier: wave.state = Wave::State::AtBarrier; return {};
    case op::s_barrier_signal:
    case op::s_barrier_wait: return use_split_barrier(step, wave);
    case op::s_round_mode: set_mode_bits(wave, {0, 4}, step.constant(0)); return {};
    case op::s_denorm_mode: set_mode_bits(wave, {4, 4}, step.constant(0)); return {};
    case op::s_endpgm: wave.state = Wave::State::Ended; return {};
    case op::s_trap: return describe_trap(step.constant(0), wave, gpu);
    case op::s_nop:
    case op::s_sleep:
    case op::s_setprio:
    case op::s_wakeup:
    case op::s_sendmsg:  // No host listens.
    case op::s_ttracedata:
    case op::s_ttracedata_imm:
    case op::s_incperflevel:
    case op::s_decperflevel:
    case op::s_icache_inv: return {};
    default: return "the instruction is not simulated";
  }
}

}  // namespace gcnisel::amdgpu::sim
