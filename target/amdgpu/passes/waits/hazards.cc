#include "target/amdgpu/passes/waits/hazards.h"

#include <algorithm>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;
using Kind = Hazard::Kind;

// Around matrix instructions.
constexpr unsigned kValuExecToMatrix = 4;
constexpr unsigned kValuToMatrixSource = 2;
constexpr unsigned kMatrixResultDelay = 3;  // Beyond its passes, at most.
// On CDNA 1, whose AGPRs are a separate file.
constexpr unsigned kAgprWriteToMatrix = 1;
constexpr unsigned kAgprWriteToRead = 3;
constexpr unsigned kAgprReadToMemory = 2;
constexpr unsigned kAgprMoveToAnyMemory = 1;
constexpr unsigned kMatrixToOverlappingMatrix = 2;

bool any_overlaps(std::span<const Operand> operands, const Operand& other) {
  return std::ranges::any_of(operands, [&](const Operand& operand) { return operand.overlaps(other); });
}

bool writes(const Instr& instr, const Operand& operand) { return any_overlaps(instr.results(), operand); }

bool reads(const Instr& instr, const Operand& operand) {
  return any_overlaps(instr.opcode == op::v_swap_b32 ? instr.results() : instr.sources(), operand);
}

bool reads_implicitly(const Instr& instr, const Operand& operand) {
  const unsigned implicit = info(instr.opcode).implicit_reads;
  return ((implicit & kVccBit) != 0 && operand.overlaps(kVcc)) ||
         ((implicit & kExecBit) != 0 && operand.overlaps(kExec));
}

bool is_matrix(unsigned opcode) { return row(opcode).form == Form::Mfma; }
bool reads_lane(const Instr& instr) {
  return instr.opcode == op::v_readlane_b32 || instr.opcode == op::v_readfirstlane_b32;
}
bool selects_lane(const Instr& instr) {
  return instr.opcode == op::v_readlane_b32 || instr.opcode == op::v_writelane_b32;
}
bool sets_hardware_register(const Instr& instr) {
  return instr.opcode == op::s_setreg_b32 || instr.opcode == op::s_setreg_imm32_b32;
}

Operand hardware_register(const Instr& instr) {
  return Operand::immediate(HardwareField::unpack(instr.source(0).value).id);
}

// LLVM counts packed 16-bit results too. Whether the hardware needs that is not published, so we follow it.
bool writes_part(const Instr& instr) {
  if (instr.encoding == kSdwa) return Sdwa::of(instr.controls).result != Select::Dword;
  const Row& facts = row(instr.opcode);
  return (instr.result().modifiers & kOpSel) != 0 || facts.has(kMixedPrecision) ||
         (facts.form == Form::Vop3p && facts.has(kSourceModifiers) && !facts.has(kDotProduct)) ||
         facts.types[0] == OperandType::PackedB16;
}

// The largest of the distances whose conditions hold.
struct Distance {
  unsigned states = 0;
  void at_least(unsigned wanted, bool condition) { states = std::max(states, condition ? wanted : 0); }
};

}  // namespace

HazardRules::HazardRules(const Subtarget& subtarget) : subtarget_(subtarget), states_(subtarget.wait_states) {
  scalar_lifetime_ = std::max({states_.valu_sgpr_to_smem, states_.valu_sgpr_to_vmem, states_.valu_vcc_to_div_fmas,
                               states_.valu_sgpr_to_lane_select, states_.valu_exec_to_dpp, states_.valu_sgpr_to_valu,
                               states_.valu_exec_to_lane_access});
}

// Most GPUs need wait states after a write of a vector register only before DPP, and few functions have any.
void HazardRules::start(const machine::Function& function) {
  const bool has_matrices = subtarget_.matrix_hazards != MatrixHazards::None;
  const bool has_dpp = subtarget_.has_dpp && std::ranges::any_of(function.blocks(), [](const machine::Block& block) {
                         return std::ranges::any_of(block.instrs, is_dpp);
                       });
  load_lifetime_ = has_dpp ? states_.vgpr_to_dpp : 0;
  vector_lifetime_ = std::max<uint8_t>({load_lifetime_, states_.dot_to_other_use, states_.valu_vgpr_to_readlane,
                                        states_.transcendental_to_valu, states_.partial_write_to_valu,
                                        static_cast<uint8_t>(has_matrices ? kAgprWriteToRead : 0)});
}

void HazardRules::add_hazards_of(const Instr& instr, std::vector<Hazard>& hazards) const {
  const auto add = [&](Kind kind, const Operand& operand, unsigned lifetime) {
    if (lifetime != 0) hazards.push_back({operand, kind, instr.opcode, 0, static_cast<uint8_t>(lifetime)});
  };
  const Row& facts = row(instr.opcode);
  if (is_matrix(instr.opcode)) {
    add(Kind::MatrixWrites, instr.result(), subtarget_.matrix_passes(instr.opcode) + kMatrixResultDelay);
  } else if (facts.unit == Unit::Valu) {
    for (const Operand& result : instr.results()) {
      if (result.bank == kScalar) {
        add(Kind::ValuWritesScalar, result, scalar_lifetime_);
      } else {
        const bool is_part = states_.partial_write_to_valu != 0 && writes_part(instr);
        add(is_part ? Kind::ValuWritesPart : Kind::ValuWritesVector, result, vector_lifetime_);
      }
    }
    if ((info(instr.opcode).implicit_writes & kExecBit) != 0) add(Kind::ValuWritesScalar, kExec, scalar_lifetime_);
  } else if (sets_hardware_register(instr)) {
    add(Kind::SetsHardwareRegister, hardware_register(instr),
        std::max(states_.setreg_to_getreg, states_.setreg_to_setreg));
  } else if (facts.unit == Unit::Salu && instr.num_results != 0) {
    add(Kind::SaluWritesScalar, instr.result(),
        std::max(states_.salu_sgpr_to_buffer_smem, instr.result() == kM0 ? states_.salu_m0_to_movrel : uint8_t{0}));
  } else if (facts.unit == Unit::Vmem || facts.unit == Unit::Ds) {
    if (instr.num_results != 0) add(Kind::LoadWritesVector, instr.result(), load_lifetime_);
    if (facts.unit == Unit::Ds || !info(instr.opcode).has(machine::kStores)) return;
    const Operand data = vmem_operands(instr).data;
    const bool is_exempt = facts.form == Form::Mubuf && vmem_operands(instr).scalar_address.is_register();
    if (data.words > 2 && !is_exempt) add(Kind::WideStoreReads, data, states_.wide_store_to_data_write);
  }
}

unsigned HazardRules::distance(const Hazard& hazard, const Instr& instr) const {
  Distance distance;
  switch (hazard.kind) {
    case Kind::ValuWritesScalar: return after_scalar_write(hazard, instr);
    case Kind::ValuWritesVector:
    case Kind::ValuWritesPart: return after_vector_write(hazard, instr);
    case Kind::MatrixWrites: return after_matrix(hazard, instr);
    case Kind::SaluWritesScalar:
      distance.at_least(states_.salu_sgpr_to_buffer_smem,
                        row(instr.opcode).has(kBufferResource) && reads(instr, hazard.operand));
      distance.at_least(states_.salu_m0_to_movrel, hazard.operand == kM0 && row(instr.opcode).form == Form::Sop1 &&
                                                       (info(instr.opcode).implicit_reads & kM0Bit) != 0);
      break;
    case Kind::LoadWritesVector:
      distance.at_least(states_.vgpr_to_dpp,
                        is_dpp(instr) && (reads(instr, hazard.operand) || writes(instr, hazard.operand)));
      break;
    case Kind::WideStoreReads:
      distance.at_least(states_.wide_store_to_data_write,
                        row(instr.opcode).unit == Unit::Valu && writes(instr, hazard.operand));
      break;
    case Kind::SetsHardwareRegister:
      if (instr.opcode != op::s_getreg_b32 && !sets_hardware_register(instr)) break;
      distance.at_least(sets_hardware_register(instr) ? states_.setreg_to_setreg : states_.setreg_to_getreg,
                        hardware_register(instr) == hazard.operand);
      break;
  }
  return distance.states;
}

unsigned HazardRules::after_scalar_write(const Hazard& hazard, const Instr& instr) const {
  const Operand& written = hazard.operand;
  const Unit unit = row(instr.opcode).unit;
  if (unit == Unit::Smem) return reads(instr, written) ? states_.valu_sgpr_to_smem : 0;
  if (unit == Unit::Vmem)
    return reads(instr, written) || reads_implicitly(instr, written) ? states_.valu_sgpr_to_vmem : 0;
  if (unit != Unit::Valu) return 0;

  Distance distance;
  distance.at_least(states_.valu_sgpr_to_valu, states_.valu_sgpr_to_valu != 0 && reads(instr, written));
  distance.at_least(states_.valu_sgpr_to_lane_select, selects_lane(instr) && instr.source(1).overlaps(written));
  if (written.overlaps(kExec)) {
    distance.at_least(states_.valu_exec_to_dpp, is_dpp(instr));
    distance.at_least(states_.valu_exec_to_lane_access, reads_lane(instr) || selects_lane(instr));
    distance.at_least(kValuExecToMatrix, is_matrix(instr.opcode) || instr.opcode == op::v_accvgpr_write_b32);
  } else {
    distance.at_least(states_.valu_vcc_to_div_fmas, reads_implicitly(instr, written));
  }
  return distance.states;
}

unsigned HazardRules::after_vector_write(const Hazard& hazard, const Instr& instr) const {
  const Row& cause = row(hazard.opcode);
  const Row& facts = row(instr.opcode);
  const Operand& written = hazard.operand;
  Distance distance;
  if (subtarget_.matrix_hazards != MatrixHazards::None)
    distance.states = after_vector_write_for_matrices(hazard, instr);
  if (is_dpp(instr)) distance.at_least(states_.vgpr_to_dpp, reads(instr, written) || writes(instr, written));
  if (reads_lane(instr)) distance.at_least(states_.valu_vgpr_to_readlane, reads(instr, written));
  if (facts.unit == Unit::Valu && cause.has(kTranscendental) && !facts.has(kTranscendental)) {
    distance.at_least(states_.transcendental_to_valu, reads(instr, written));
  }
  if (facts.unit == Unit::Valu && hazard.kind == Kind::ValuWritesPart) {
    distance.at_least(states_.partial_write_to_valu, reads(instr, written) || writes(instr, written));
  }
  if (cause.has(kDotProduct)) {
    distance.at_least(states_.dot_to_other_use, instr.opcode == hazard.opcode
                                                    ? any_overlaps(instr.sources().first(2), written)
                                                    : reads(instr, written) || writes(instr, written));
  }
  return distance.states;
}

unsigned HazardRules::after_vector_write_for_matrices(const Hazard& hazard, const Instr& instr) const {
  const bool has_separate_agprs = subtarget_.matrix_hazards == MatrixHazards::Cdna1;
  if (!has_separate_agprs) return is_matrix(instr.opcode) && reads(instr, hazard.operand) ? kValuToMatrixSource : 0;

  const bool is_read = reads(instr, hazard.operand);
  const bool wrote_agpr = hazard.operand.bank == kAccumulator;
  const Unit unit = row(instr.opcode).unit;
  if (unit == Unit::Vmem || unit == Unit::Ds) {
    if (hazard.opcode == op::v_accvgpr_read_b32) return is_read ? kAgprReadToMemory : kAgprMoveToAnyMemory;
    return wrote_agpr ? kAgprMoveToAnyMemory : 0;
  }
  if (!is_read) return 0;
  if (wrote_agpr) return is_matrix(instr.opcode) ? kAgprWriteToMatrix : kAgprWriteToRead;
  return is_matrix(instr.opcode) || instr.opcode == op::v_accvgpr_write_b32 ? kValuToMatrixSource : 0;
}

unsigned HazardRules::after_matrix(const Hazard& hazard, const Instr& instr) const {
  const bool is_read = reads(instr, hazard.operand);
  if (!is_read && !writes(instr, hazard.operand)) return 0;
  const unsigned passes = subtarget_.matrix_passes(hazard.opcode);
  const MatrixHazards family = subtarget_.matrix_hazards;
  // CDNA 3 multiplies f32 matrices in another unit, whose results come one state earlier.
  const bool is_early = family == MatrixHazards::Cdna3 &&
                        (hazard.opcode == op::v_mfma_f32_32x32x2f32 || hazard.opcode == op::v_mfma_f32_16x16x4f32);
  if (is_matrix(instr.opcode)) {
    if (instr.source(2) == hazard.operand) return 0;  // A chain through one accumulator is forwarded.
    if (family == MatrixHazards::Cdna1) return kMatrixToOverlappingMatrix;
    return family == MatrixHazards::Cdna3 && !is_early ? passes + 1 : passes;
  }
  if (family == MatrixHazards::Cdna1) return is_read ? passes + 2 : passes - 1;
  return passes + kMatrixResultDelay - (is_early ? 1 : 0);
}

}  // namespace gcnisel::amdgpu
