#include "target/amdgpu/sim/checks/wait_states.h"

#include "absl/strings/str_cat.h"
#include "target/amdgpu/isa/printer.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Instr;

constexpr int kDotAddend = 2;  // The source that a dot product accumulates.

bool is_addend(const Step& step, const Touch& read) {
  return step.is_matrix_product() && read.index == static_cast<int>(addend_of(step.instr.opcode));
}

bool accesses_one_lane(unsigned opcode) {
  return opcode == op::v_readlane_b32 || opcode == op::v_readfirstlane_b32 || opcode == op::v_writelane_b32;
}

bool swaps_lanes(unsigned opcode) { return opcode == op::v_permlane16_swap_b32 || opcode == op::v_permlane32_swap_b32; }

bool writes_part(const Instr& instr) {
  if (instr.encoding == kSdwa) return Sdwa::of(instr.controls).result != Select::Dword;
  if (!row(instr.opcode).has(kConverts)) return instr.result().modifiers & kOpSel;
  return (instr.controls & kResultByte) != 0 ||
         (conversion(instr.opcode).to == Element::Fp4 && row(instr.opcode).has(kStochastic));
}

}  // namespace

unsigned WaitStateCheck::before_scalar_read(const Event& write, const Step& step, const Touch& read) const {
  const WaitStates& states = gpu_->wait_states;
  unsigned opcode = step.instr.opcode;
  if (row(write.opcode).unit == Unit::Salu) {
    if (sends_m0(opcode)) return states.salu_m0_to_message;
    if (step.facts->has(kBufferResource)) return states.salu_sgpr_to_buffer_smem;
    const bool reads_m0_early = (step.is_relative_move && step.is(Unit::Salu)) || step.facts->has(kLoadsToLds);
    return reads_m0_early && read.is_in(kM0) ? states.salu_m0_to_movrel : 0;
  }
  if (row(write.opcode).unit != Unit::Valu) return 0;
  if (step.is(Unit::Smem)) return states.valu_sgpr_to_smem;
  if (step.is(Unit::Vmem)) return states.valu_sgpr_to_vmem;
  if (!step.is(Unit::Valu)) return 0;
  if (read.index == Touch::kImplicit && read.is_in(kExec)) {
    if (step.instr.encoding == kDpp) return states.valu_exec_to_dpp;
    bool uses_matrix_unit =
        step.is_matrix_product() || (opcode == op::v_accvgpr_write_b32 && gpu_->matrix_hazards == MatrixHazards::Cdna1);
    if (uses_matrix_unit) return MatrixDistances::kFromExecWrite;
    return accesses_one_lane(opcode) || swaps_lanes(opcode) ? states.valu_exec_to_lane_access : 0;
  }
  if (read.index == Touch::kImplicit && read.is_in(kVcc)) return states.valu_vcc_to_div_fmas;
  return accesses_one_lane(opcode) && read.index == 1 ? states.valu_sgpr_to_lane_select : states.valu_sgpr_to_valu;
}

unsigned WaitStateCheck::before_matrix_result_use(const Event& write, const Step& step, const Touch& touch,
                                                  bool is_read) const {
  const MatrixDistances distances(gpu_->matrix_hazards, write.timing);
  if (!is_read) return step.is_matrix_product() ? 0 : distances.to_overwrite();
  if (!step.is_matrix_product()) return step.is(Unit::Valu) ? distances.to_valu_read() : distances.to_memory_read();
  if (!is_addend(step, touch)) return distances.to_factor();
  const machine::Operand& addend = step.instr.source(touch.index);
  return distances.to_addend(step.timing, addend.value == write.first_reg % kRegistersPerBank &&
                                              addend.words == info(write.opcode).operands[0].words);
}

// On gfx908 the moves to and from AGPRs go through the matrix unit too.
unsigned WaitStateCheck::before_matrix_input(const Event& write, const Step& step, const Touch& read) const {
  if (gpu_->matrix_hazards != MatrixHazards::Cdna1)
    return step.is_matrix_product() ? MatrixDistances::kFromValuWrite : 0;
  if (write.opcode == op::v_accvgpr_write_b32) return is_addend(step, read) ? 1 : 3;
  if (write.opcode == op::v_accvgpr_read_b32 && !step.is(Unit::Valu)) return 2;
  return step.is_matrix_product() || step.instr.opcode == op::v_accvgpr_write_b32 ? MatrixDistances::kFromValuWrite : 0;
}

unsigned WaitStateCheck::before_vector_read(const Event& write, const Step& step, const Touch& read) const {
  const WaitStates& states = gpu_->wait_states;
  const Row& writer = row(write.opcode);
  if (writer.form == Form::Mfma) return before_matrix_result_use(write, step, read, true);
  if (writer.unit != Unit::Valu) return step.instr.encoding == kDpp ? states.vgpr_to_dpp : 0;
  unsigned needed = writer.has(kDotProduct) && gpu_->matrix_hazards != MatrixHazards::Cdna1
                        ? 0
                        : before_matrix_input(write, step, read);
  auto need = [&](bool applies, unsigned count) { needed = std::max(needed, applies ? count : 0); };
  need(writer.has(kDotProduct) && !step.is_matrix_product() &&
           !(write.opcode == step.instr.opcode && read.index == kDotAddend),
       states.dot_to_other_use);
  if (!step.is(Unit::Valu)) return needed;
  need(step.instr.encoding == kDpp, states.vgpr_to_dpp);
  need(accesses_one_lane(step.instr.opcode) && read.index == 0, states.valu_vgpr_to_readlane);
  need(writer.has(kTranscendental) && !step.facts->has(kTranscendental), states.transcendental_to_valu);
  need(swaps_lanes(step.instr.opcode), states.valu_to_lane_swap);
  need(write.is_partial, states.partial_write_to_valu);
  return needed;
}

unsigned WaitStateCheck::before_overwrite(const Event& write, const Step& step, const Touch& touch) const {
  const Row& writer = row(write.opcode);
  if (writer.form == Form::Mfma) return before_matrix_result_use(write, step, touch, false);
  if (writer.has(kDotProduct) && write.opcode != step.instr.opcode && !step.is_matrix_product())
    return gpu_->wait_states.dot_to_other_use;
  return write.is_partial && step.is(Unit::Valu) ? gpu_->wait_states.partial_write_to_valu : 0;
}

unsigned WaitStateCheck::before_overwrite_of_source(const Event& read, const Step& step) const {
  if (row(read.opcode).form != Form::Mfma) return step.is(Unit::Valu) ? gpu_->wait_states.wide_store_to_data_write : 0;
  return step.is_matrix_product() ? 0 : MatrixDistances(gpu_->matrix_hazards, read.timing).to_overwrite_of_addend();
}

std::string WaitStateCheck::too_close(const Event& event, unsigned needed, const std::string& subject) const {
  return absl::StrCat(subject, " needs ", needed, needed == 1 ? " wait state" : " wait states", " after ",
                      std::string(mnemonic(event.opcode, *gpu_)), ", and has ", since(event));
}

Fault WaitStateCheck::check_registers(const Step& step) const {
  if (since(valu_exec_write_) < kReach) {
    unsigned needed = before_scalar_read(valu_exec_write_, step, {kExec.value});
    if (since(valu_exec_write_) < needed && !step.is(Unit::Smem))
      return too_close(valu_exec_write_, needed, "running under exec");
  }
  if ((step.instr.opcode == op::v_fma_f64 || step.instr.opcode == op::v_fmac_f64) &&
      since(double_product_) < MatrixDistances::kDoubleToFma) {
    return too_close(double_product_, MatrixDistances::kDoubleToFma, "an f64 multiply-add");
  }
  const unsigned reach = now_ - last_matrix_product_ < kMatrixReach ? kMatrixReach : kReach;
  for (const Touch& read : step.reads) {
    const Event& write = writes_[read.reg];
    if (since(write) >= reach) continue;
    unsigned needed =
        read.bank() == kScalar ? before_scalar_read(write, step, read) : before_vector_read(write, step, read);
    if (since(write) < needed) return too_close(write, needed, "reading " + read.name());
  }
  for (const Touch& touch : step.writes) {
    if (touch.bank() == kScalar) continue;
    const Event& write = writes_[touch.reg];
    const Event& read = late_reads_[touch.reg];
    if (unsigned needed = since(write) < reach ? before_overwrite(write, step, touch) : 0; since(write) < needed) {
      return too_close(write, needed, "overwriting " + touch.name());
    }
    if (unsigned needed = since(read) < reach ? before_overwrite_of_source(read, step) : 0; since(read) < needed) {
      return too_close(read, needed, "overwriting " + touch.name());
    }
  }
  return {};
}

Fault WaitStateCheck::check_hardware_register(const Step& step) {
  if (source_type(step.instr.opcode, 0) != OperandType::HardwareRegister) return {};
  bool is_read = step.instr.opcode == op::s_getreg_b32;
  unsigned needed = is_read ? gpu_->wait_states.setreg_to_getreg : gpu_->wait_states.setreg_to_setreg;
  if (since(mode_write_) < needed) return too_close(mode_write_, needed, "using the hardware register");
  if (!is_read) mode_write_ = {now_ + 1, step.instr.opcode};
  return {};
}

// With xnack, a page fault replays a whole run of adjacent scalar, or adjacent vector, memory instructions.
Fault WaitStateCheck::check_clause(const Step& step, bool continues) {
  if (!continues) {
    clause_reads_.reset();
    clause_writes_.reset();
  }
  bool follows_load = clause_writes_.any();
  for (const Touch& read : step.reads) clause_reads_.set(read.reg);
  for (const Touch& write : step.writes) clause_writes_.set(write.reg);
  if (!follows_load) return {};
  if (step.stores()) return "with xnack, a store must not directly follow a load";
  std::bitset<kNumRegisters> both = clause_reads_ & clause_writes_;
  if (both.none()) return {};
  Touch first;
  while (!both[first.reg]) ++first.reg;
  return absl::StrCat("with xnack, a run of loads must not both read and write ", first.name());
}

void WaitStateCheck::record(const Step& step) {
  const Instr& instr = step.instr;
  now_ += step.wait_states;
  if (!step.writes.empty()) {
    Event event{now_, instr.opcode, step.writes.front().reg, step.is(Unit::Valu) && writes_part(instr), step.timing};
    for (const Touch& write : step.writes) writes_[write.reg] = event;
    if (step.is(Unit::Valu) && step.writes.back().is_in(kExec)) valu_exec_write_ = event;
  }
  machine::Operand read_late;
  if (step.is_matrix_product()) {
    read_late = instr.source(addend_of(instr.opcode));
    if (step.timing.pipe == MatrixTiming::Pipe::Double) double_product_ = {now_, instr.opcode};
    last_matrix_product_ = now_;
  }
  if (step.is(Unit::Vmem)) {
    VmemOperands operands = vmem_operands(instr);
    bool is_exempt = step.facts->form == Form::Mubuf && operands.scalar_address.is_register();
    if (operands.data.words > 2 && !is_exempt) read_late = operands.data;
  }
  for (unsigned i = 0; i < read_late.words; ++i)
    late_reads_[read_late.bank * kRegistersPerBank + read_late.value + i] = {
        .time = now_, .opcode = instr.opcode, .timing = step.timing};
}

Fault WaitStateCheck::check_and_record(const Step& step) {
  if (Fault fault = check_registers(step)) return fault;
  if (step.facts->form == Form::Sopk) {
    if (Fault fault = check_hardware_register(step)) return fault;
  }
  bool continues_clause = std::exchange(clause_unit_, step.facts->unit) == step.facts->unit;
  if ((step.is(Unit::Smem) || step.is(Unit::Vmem)) && may_be_on(gpu_->xnack)) {
    if (Fault fault = check_clause(step, continues_clause)) return fault;
  }
  record(step);
  return {};
}

}  // namespace gcnisel::amdgpu::sim
