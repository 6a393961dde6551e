#include "target/amdgpu/sim/core/step.h"

#include "target/amdgpu/isa/printer.h"
#include "target/amdgpu/sim/meanings/floats.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Operand;

void add_touches(std::vector<Touch>& touches, const Operand& operand, int index) {
  if (!operand.is_register() || operand == kNull) return;
  for (unsigned i = 0; i < operand.words; ++i) {
    touches.push_back(
        {static_cast<uint16_t>(operand.bank * kRegistersPerBank + operand.value + i), static_cast<int8_t>(index)});
  }
}

void add_all_touches(std::vector<Touch>& touches, std::span<const Operand> operands, unsigned implicit,
                     const LaneMask& mask) {
  for (size_t i = 0; i < operands.size(); ++i) add_touches(touches, operands[i], static_cast<int>(i));
  for (auto [bit, special] : {std::pair{kVccBit, mask.vcc}, {kM0Bit, kM0}, {kExecBit, mask.exec}}) {
    if (implicit & bit) add_touches(touches, special, Touch::kImplicit);
  }
}

// An RDNA SIMD takes 32 lanes in a cycle, where a GCN one takes 16 and so hides its pipeline. The second half of a wave
// of 64 lanes follows the first, and its reader's does too.
Cost cost_on_rdna(unsigned opcode, const Subtarget& gpu) {
  constexpr unsigned kTableSlot = 4, kVectorStages = 5, kTranscendentalStages = 10, kScalarStages = 2,
                     kScalarFloatStages = 4;
  const Row& facts = row(opcode);
  const unsigned halves = gpu.mask.words;
  if (facts.has(kHint)) return {};
  if (facts.unit == Unit::Ds || facts.unit == Unit::Vmem)
    return {.issue = halves * std::max(facts.access_bytes / 4, 1) * (facts.has(kTwoAddresses) ? 2 : 1)};
  if (facts.unit == Unit::Salu)
    return {.issue = 1, .latency = (row(facts.meaning).unit == Unit::Valu ? kScalarFloatStages : kScalarStages) - 1};
  if (facts.unit != Unit::Valu) return {.issue = 1};
  if (facts.form == Form::Wmma) {
    return {.issue = kTableSlot * passes_of(opcode, gpu), .latency = kVectorStages - 1};
  }
  const unsigned cycles = (facts.has(kDoubleRate) ? gpu.f64_issue_cycles : info(opcode).issue_cycles) / kTableSlot;
  if (facts.has(kTranscendental) && !facts.has(kDoubleRate))
    return {halves, halves * cycles, kTranscendentalStages - halves};
  return {.issue = halves * cycles, .latency = kVectorStages - halves};
}

unsigned issue_cycles_of(unsigned opcode, MatrixTiming timing, const Subtarget& gpu) {
  constexpr unsigned kSlot = 4, kTableF64Cycles = 16;
  const Row& facts = row(opcode);
  if (facts.form == Form::Mfma) return timing.pipe == MatrixTiming::Pipe::Matrix ? kSlot : kSlot * timing.passes;
  if (opcode == op::v_mfma_ld_scale_b32) return 0;
  if (facts.has(kDoubleRate)) return info(opcode).issue_cycles / kTableF64Cycles * gpu.f64_issue_cycles;
  bool is_slow_fma = (opcode == op::v_fma_f32 || opcode == op::v_div_fmas_f32) && !gpu.has_fast_fma_f32;
  if (is_slow_fma) return 4 * kSlot;
  if (facts.unit != Unit::Ds && facts.unit != Unit::Vmem) return info(opcode).issue_cycles;
  return kSlot * std::max(facts.access_bytes / 4, 1) * (facts.has(kTwoAddresses) ? 2 : 1);
}

Cost cost_of(unsigned opcode, MatrixTiming timing, const Subtarget& gpu) {
  constexpr unsigned kCyclesOfPass = 4;
  if (gpu.has_open_pipeline) return cost_on_rdna(opcode, gpu);
  return {.issue = issue_cycles_of(opcode, timing, gpu), .side_unit = kCyclesOfPass * timing.passes};
}

}  // namespace

std::string Touch::name() const {
  std::string text;
  print_register(operand(), text);
  return text;
}

Step::Step(const DecodedInstr& decoded, const Subtarget& gpu)
    : DecodedInstr(decoded),
      facts(&row(instr.opcode)),
      denormals(denormal_rule(facts->meaning, gpu)),
      timing(is_matrix_product() ? MatrixTiming::of(instr, gpu) : MatrixTiming{}),
      cost(cost_of(instr.opcode, timing, gpu)),
      wait_states(instr.opcode == op::s_nop ? constant(0) % gpu.max_nop_states + 1 : 1) {
  unsigned implicit_reads = info(instr.opcode).implicit_reads & ~kExecBit;
  if (is(Unit::Ds) && !gpu.ds_needs_m0 && !facts->has(kOncePerWave)) implicit_reads &= ~kM0Bit;
  add_all_touches(reads, facts->has(kExchanges) ? instr.results() : instr.sources(), implicit_reads, gpu.mask);
  add_all_touches(writes, instr.results(), info(instr.opcode).implicit_writes, gpu.mask);
  if (instr.opcode == op::v_mfma_ld_scale_b32) wait_states = 0;  // It is the first half of the product after it.
  is_relative_move = (implicit_reads & kM0Bit) && instr.num_results == 1 && !is(Unit::Ds);
  if (row(facts->meaning).unit == Unit::Salu) scalar_routine = sim::scalar_routine(facts->meaning);
  if (row(facts->meaning).unit == Unit::Valu && instr.num_sources() != 0) {
    lane_routine = float_routine(facts->meaning);
    if (lane_routine == nullptr) lane_routine = integer_routine(facts->meaning, instr.controls & kClamp);
  }
}

std::string Step::text(const Gpu& gpu) const {
  std::string text;
  print_instr(instr, gpu, text, std::to_string(static_cast<int32_t>(instr.operands[0].value)));
  return second != nullptr ? text + " :: " + second->text(gpu) : text;
}

}  // namespace gcnisel::amdgpu::sim
