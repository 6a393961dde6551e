#include "target/amdgpu/passes/registers/timings.h"

#include <algorithm>

#include "target/amdgpu/isa/matrix.h"

namespace gcnisel::amdgpu {
namespace {

using isel::Timing;

constexpr unsigned kCyclesOfSlot = 4;  // As the instruction table counts.

// A slot is one cycle, and the pipeline's stages show.
Timing timing_with_open_pipeline(unsigned opcode, const Gpu& gpu) {
  constexpr uint8_t kVectorDelay = 4, kTranscendentalDelay = 9, kTranscendentalSlots = 4;
  const Row& facts = row(opcode);
  if (facts.unit != Unit::Valu) {
    const auto delay = static_cast<uint8_t>(std::min<unsigned>(info(opcode).latency, UINT8_MAX));
    return {.delay = delay, .flag_delay = delay};
  }
  if (facts.has(kTranscendental))
    return {.delay = kTranscendentalDelay, .flag_delay = kTranscendentalDelay, .side_unit = kTranscendentalSlots};
  const unsigned slots =
      facts.form == Form::Wmma ? kCyclesOfSlot * passes_of(opcode, gpu) : info(opcode).issue_cycles / kCyclesOfSlot;
  return {.issue = static_cast<uint8_t>(slots), .delay = kVectorDelay, .flag_delay = kVectorDelay};
}

// A slot is one wait state, however long the instruction takes.
Timing timing_by_wait_states(unsigned opcode, const Gpu& gpu) {
  constexpr uint8_t kDelayAfterPasses = 3;
  const Row& facts = row(opcode);
  const WaitStates& states = gpu.wait_states;
  if (facts.unit != Unit::Valu) {
    const auto delay = static_cast<uint8_t>(info(opcode).latency / kCyclesOfSlot);
    return {.delay = delay, .flag_delay = delay};
  }
  if (facts.form == Form::Mfma) {
    const uint8_t passes = passes_of(opcode, gpu);
    return {.delay = static_cast<uint8_t>(passes + kDelayAfterPasses),
            .lead = MatrixDistances::kFromValuWrite,
            .side_unit = passes};
  }
  return {.delay = facts.has(kTranscendental)  ? states.transcendental_to_valu
                   : facts.has(kDotProduct)    ? states.dot_to_other_use
                   : facts.form == Form::Vop3p ? states.partial_write_to_valu
                                               : uint8_t{0},
          .flag_delay = states.valu_sgpr_to_valu,
          .lead = opcode == op::v_mov_b32_dpp ? states.vgpr_to_dpp : uint8_t{0}};
}

}  // namespace

std::vector<Timing> timings_for(const Gpu& gpu) {
  if (!gpu.has_open_pipeline && gpu.matrix_hazards == MatrixHazards::None) return {};
  std::vector<Timing> timings(op::kNumOpcodes);
  for (unsigned opcode = machine::kFirstTargetOpcode; opcode < op::kNumOpcodes; ++opcode) {
    Timing& timing = timings[opcode] =
        gpu.has_open_pipeline ? timing_with_open_pipeline(opcode, gpu) : timing_by_wait_states(opcode, gpu);
    timing.passed_on =
        static_cast<int8_t>(timing.side_unit != 0 ? info(opcode).tied_source : info(opcode).merged_source());
  }
  // Most copies are gone after allocation.
  timings[machine::kCopy].issue = timings[machine::kUndefined].issue = 0;
  return timings;
}

}  // namespace gcnisel::amdgpu
