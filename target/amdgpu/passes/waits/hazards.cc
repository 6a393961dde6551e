#include "target/amdgpu/passes/waits/hazards.h"

#include <algorithm>

#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;
using Kind = Hazard::Kind;

// On CDNA 1, whose AGPRs are a separate file.
constexpr unsigned kAgprWriteToAddend = 1;
constexpr unsigned kAgprWriteToOtherUse = 3;
constexpr unsigned kAgprReadToMemory = 2;
constexpr unsigned kAgprMoveToAnyMemory = 1;

bool writes(const Instr& instr, const Operand& operand) { return any_overlaps(instr.results(), operand); }

bool reads(const Instr& instr, const Operand& operand) { return any_overlaps(operands_read_by(instr), operand); }

bool touches(const Instr& instr, const Operand& operand) { return reads(instr, operand) || writes(instr, operand); }

bool reads_implicitly(const Instr& instr, const Operand& operand) {
  const unsigned implicit = info(instr.opcode).implicit_reads;
  return ((implicit & kVccBit) != 0 && operand.overlaps(kVcc)) ||
         ((implicit & kExecBit) != 0 && operand.overlaps(kExec));
}

bool is_matrix(unsigned opcode) { return row(opcode).form == Form::Mfma; }
bool is_vector_access(const Instr& instr) {
  return row(instr.opcode).unit == Unit::Vmem || row(instr.opcode).unit == Unit::Ds;
}
bool swaps_lanes(const Instr& instr) {
  return instr.opcode == op::v_permlane16_swap_b32 || instr.opcode == op::v_permlane32_swap_b32;
}
bool reads_lane(const Instr& instr) {
  return instr.opcode == op::v_readlane_b32 || instr.opcode == op::v_readfirstlane_b32;
}
bool selects_lane(const Instr& instr) {
  return instr.opcode == op::v_readlane_b32 || instr.opcode == op::v_writelane_b32;
}
// Besides DPP.
bool waits_for_plain_writes(const Instr& instr) {
  return is_matrix(instr.opcode) || reads_lane(instr) || swaps_lanes(instr) || instr.opcode == op::s_swappc_b64;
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
  if (facts.has(kConverts)) return conversion(instr.opcode).result_bits() < 32;
  return (instr.result().modifiers & kOpSel) != 0 || (facts.form == Form::Vop3p && facts.has(kSourceModifiers)) ||
         facts.types[0] == OperandType::PackedB16;
}

Exposure exposure_of_opcode(uint16_t opcode) {
  const Instr instr{.opcode = opcode};
  const unsigned implicit = info(opcode).implicit_reads;
  switch (row(opcode).unit) {
    case Unit::Salu:
    case Unit::Control: {
      const bool is_exposed = (implicit & kM0Bit) != 0 || sends_m0(opcode) || sets_hardware_register(instr) ||
                              opcode == op::s_getreg_b32 || leaves_function(instr);
      return is_exposed ? Exposure::Any : Exposure::None;
    }
    case Unit::Valu: {
      const bool is_exposed = waits_for_plain_writes(instr) || selects_lane(instr) || (implicit & kVccBit) != 0 ||
                              opcode == op::v_accvgpr_write_b32;
      return is_exposed ? Exposure::Any : Exposure::PlainVector;
    }
    default: return Exposure::Any;
  }
}

void add(std::vector<Hazard>& hazards, Kind kind, const Operand& operand, const Instr& cause, unsigned lifetime,
         unsigned plain_lifetime, MatrixTiming timing = {}) {
  if (lifetime == 0) return;
  Hazard& hazard = hazards.emplace_back();
  hazard.operand = operand;
  hazard.kind = kind;
  hazard.timing = timing;
  hazard.opcode = cause.opcode;
  hazard.lifetime = static_cast<uint8_t>(lifetime);
  hazard.plain_lifetime = static_cast<uint8_t>(std::min(lifetime, plain_lifetime));
}
constexpr unsigned kWholeLifetime = ~0u;

// A caller expects plain arithmetic to have just written the results, and reads no scalar register that it must save
// itself.
bool surprises_caller(const Hazard& hazard) {
  switch (hazard.kind) {
    case Kind::ValuWritesScalar:
      return !hazard.operand.overlaps(kVcc) && convention::is_callee_saved(kScalar, hazard.operand.value);
    case Kind::ValuWritesVector:
    case Kind::ValuWritesPart: return row(hazard.opcode).has(kDotProduct);
    case Kind::LoadWritesVector:
    case Kind::SaluWritesScalar: return false;
    default: return true;
  }
}

// The largest of the distances whose conditions hold.
struct Distance {
  unsigned states = 0;
  void at_least(unsigned wanted, bool condition = true) { states = std::max(states, condition ? wanted : 0); }
};

}  // namespace

HazardRules::HazardRules(const Subtarget& subtarget)
    : subtarget_(subtarget),
      states_(subtarget.wait_states),
      matrix_family_(subtarget.generic_version != 0 ? subtarget.family_matrix_hazards : subtarget.matrix_hazards) {
  scalar_lifetime_ = std::max({states_.valu_sgpr_to_smem, states_.valu_sgpr_to_vmem, states_.valu_vcc_to_div_fmas,
                               states_.valu_sgpr_to_lane_select, states_.valu_exec_to_dpp, states_.valu_sgpr_to_valu,
                               states_.valu_exec_to_lane_access});
  for (uint16_t opcode = 0; opcode < op::kNumOpcodes; ++opcode) exposures_[opcode] = exposure_of_opcode(opcode);
}

// Only a few kinds of instruction must wait for a plain write of a vector register, and most functions have none.
void HazardRules::start(const machine::Function& function) {
  bool has_dpp = false, has_waiter = false;
  for (const machine::Block& block : function.blocks()) {
    for (const Instr& instr : block.instrs) {
      if (exposure_of(instr) != Exposure::Any) continue;
      has_dpp |= is_dpp(instr);
      has_waiter |= waits_for_plain_writes(instr);
    }
  }
  const bool has_matrices = subtarget_.matrix_hazards != MatrixHazards::None;
  load_lifetime_ = has_dpp ? states_.vgpr_to_dpp : 0;
  vector_lifetime_ = std::max<uint8_t>({load_lifetime_, states_.dot_to_other_use, states_.valu_vgpr_to_readlane,
                                        states_.transcendental_to_valu, states_.partial_write_to_valu,
                                        static_cast<uint8_t>(has_matrices ? kAgprWriteToOtherUse : 0)});
  follows_plain_writes_ = vector_lifetime_ != 0 && (has_dpp || matrix_family_ == MatrixHazards::Cdna1 || has_waiter);
}

void HazardRules::add_hazards_of(const Instr& instr, std::vector<Hazard>& hazards) const {
  const Unit unit = row(instr.opcode).unit;
  if (is_matrix(instr.opcode)) {
    add_hazards_of_product(instr, hazards);
  } else if (unit == Unit::Valu) {
    add_hazards_of_valu(instr, hazards);
  } else if (is_vector_access(instr)) {
    add_hazards_of_access(instr, hazards);
  } else if (instr.opcode == op::s_swappc_b64) {
    add_hazards_of_callee(hazards);
  } else if (sets_hardware_register(instr)) {
    add(hazards, Kind::SetsHardwareRegister, hardware_register(instr), instr,
        std::max(states_.setreg_to_getreg, states_.setreg_to_setreg), 0);
  } else if (unit == Unit::Salu && instr.num_results != 0) {
    add(hazards, Kind::SaluWritesScalar, instr.result(), instr,
        std::max(states_.salu_sgpr_to_buffer_smem,
                 instr.result() == kM0 ? std::max(states_.salu_m0_to_movrel, states_.salu_m0_to_message) : uint8_t{0}),
        0);
  }
}

void HazardRules::add_hazards_of_valu(const Instr& instr, std::vector<Hazard>& hazards) const {
  for (const Operand& result : instr.results()) {
    if (result.bank == kScalar) {
      add(hazards, Kind::ValuWritesScalar, result, instr, scalar_lifetime_, states_.valu_sgpr_to_valu);
    } else if (vector_lifetime_ != 0) {
      const bool is_part = states_.partial_write_to_valu != 0 && writes_part(instr);
      if (!follows_plain_writes_ && !is_part && !row(instr.opcode).has(kTranscendental | kDotProduct)) continue;
      add(hazards, is_part ? Kind::ValuWritesPart : Kind::ValuWritesVector, result, instr, vector_lifetime_,
          plain_lifetime_of_write(instr, is_part));
    }
  }
  if ((info(instr.opcode).implicit_writes & kExecBit) != 0)
    add(hazards, Kind::ValuWritesScalar, kExec, instr, scalar_lifetime_, states_.valu_sgpr_to_valu);
}

unsigned HazardRules::plain_lifetime_of_write(const Instr& instr, bool is_part) const {
  if (matrix_family_ == MatrixHazards::Cdna1 || row(instr.opcode).has(kDotProduct)) return kWholeLifetime;
  return std::max(is_part ? states_.partial_write_to_valu : 0,
                  row(instr.opcode).has(kTranscendental) ? states_.transcendental_to_valu : 0);
}

// A function may return straight after it has written its results. On CDNA 1, it may have read them from accumulators.
void HazardRules::add_hazards_of_callee(std::vector<Hazard>& hazards) const {
  constexpr uint8_t kAgeAfterReturn = 1;
  if (vector_lifetime_ <= kAgeAfterReturn) return;
  const uint16_t writer = matrix_family_ == MatrixHazards::Cdna1 ? op::v_accvgpr_read_b32 : op::v_mov_b32;
  add(hazards, Kind::ValuWritesVector, vgpr(0, convention::kVectorResults), {.opcode = writer}, vector_lifetime_, 0);
  hazards.back().time = -kAgeAfterReturn;
}

void HazardRules::add_hazards_of_product(const Instr& instr, std::vector<Hazard>& hazards) const {
  const MatrixTiming timing = MatrixTiming::of(instr, subtarget_);
  const MatrixDistances distances(matrix_family_, timing);
  add(hazards, Kind::MatrixWrites, instr.result(), instr,
      std::max(distances.to_valu_read(), distances.to_memory_read()), kWholeLifetime, timing);
  if (const Operand& addend = instr.source(addend_of(instr.opcode)); addend != instr.result())
    add(hazards, Kind::MatrixReadsAddend, addend, instr, distances.to_overwrite_of_addend(), kWholeLifetime, timing);
}

void HazardRules::add_hazards_of_access(const Instr& instr, std::vector<Hazard>& hazards) const {
  if (instr.num_results != 0) add(hazards, Kind::LoadWritesVector, instr.result(), instr, load_lifetime_, 0);
  if (row(instr.opcode).unit == Unit::Ds || !info(instr.opcode).has(machine::kStores)) return;
  const VmemOperands operands = vmem_operands(instr);
  const bool starts_late = row(instr.opcode).form == Form::Mubuf && operands.scalar_address.is_register();
  if (operands.data.words > 2 && states_.wide_store_to_data_write != 0)
    add(hazards, Kind::WideStoreReads, operands.data, instr, states_.wide_store_to_data_write - starts_late,
        kWholeLifetime);
}

unsigned HazardRules::distance(const Hazard& hazard, const Instr& instr) const {
  // Any instruction may follow a call or a return, which is one wait state itself.
  if (instr.opcode == op::s_swappc_b64 || (instr.opcode == op::s_setpc_b64 && surprises_caller(hazard)))
    return hazard.lifetime - 1u;
  switch (hazard.kind) {
    case Kind::ValuWritesScalar: return after_scalar_write(hazard, instr);
    case Kind::SaluWritesScalar: return after_salu_write(hazard, instr);
    case Kind::ValuWritesVector:
    case Kind::ValuWritesPart: return after_vector_write(hazard, instr);
    case Kind::MatrixWrites: return after_product(hazard, instr);
    // These have one distance, which is their lifetime.
    case Kind::MatrixReadsAddend:
      return !is_matrix(instr.opcode) && writes(instr, hazard.operand) ? hazard.lifetime : 0;
    case Kind::LoadWritesVector: return is_dpp(instr) && touches(instr, hazard.operand) ? hazard.lifetime : 0;
    case Kind::WideStoreReads:
      return row(instr.opcode).unit == Unit::Valu && writes(instr, hazard.operand) ? hazard.lifetime : 0;
    case Kind::SetsHardwareRegister:
      if (instr.opcode != op::s_getreg_b32 && !sets_hardware_register(instr)) return 0;
      if (hardware_register(instr) != hazard.operand) return 0;
      return sets_hardware_register(instr) ? states_.setreg_to_setreg : states_.setreg_to_getreg;
  }
  return 0;
}

unsigned HazardRules::after_salu_write(const Hazard& hazard, const Instr& instr) const {
  Distance distance;
  distance.at_least(states_.salu_sgpr_to_buffer_smem,
                    row(instr.opcode).has(kBufferResource) && reads(instr, hazard.operand));
  distance.at_least(states_.salu_m0_to_message, hazard.operand == kM0 && sends_m0(instr.opcode));
  distance.at_least(states_.salu_m0_to_movrel,
                    hazard.operand == kM0 &&
                        (row(instr.opcode).form == Form::Sop1 || row(instr.opcode).has(kLoadsToLds)) &&
                        (info(instr.opcode).implicit_reads & kM0Bit) != 0);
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
    distance.at_least(states_.valu_exec_to_lane_access, reads_lane(instr) || selects_lane(instr) || swaps_lanes(instr));
    distance.at_least(MatrixDistances::kFromExecWrite,
                      is_matrix(instr.opcode) || instr.opcode == op::v_accvgpr_write_b32);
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
  if (is_dpp(instr)) distance.at_least(states_.vgpr_to_dpp, touches(instr, written));
  if (swaps_lanes(instr)) distance.at_least(states_.valu_to_lane_swap, reads(instr, written));
  if (reads_lane(instr)) distance.at_least(states_.valu_vgpr_to_readlane, reads(instr, written));
  if (facts.unit == Unit::Valu && cause.has(kTranscendental) && !facts.has(kTranscendental)) {
    // To write a part of a register with SDWA is to read the rest.
    const bool keeps_rest = instr.encoding == kSdwa && writes_part(instr) && writes(instr, written);
    distance.at_least(states_.transcendental_to_valu, reads(instr, written) || keeps_rest);
  }
  if (facts.unit == Unit::Valu && hazard.kind == Kind::ValuWritesPart) {
    distance.at_least(states_.partial_write_to_valu, touches(instr, written));
  }
  if (cause.has(kDotProduct)) {
    distance.at_least(states_.dot_to_other_use, instr.opcode == hazard.opcode
                                                    ? any_overlaps(instr.sources().first(2), written)
                                                    : touches(instr, written));
  }
  return distance.states;
}

unsigned HazardRules::after_vector_write_for_matrices(const Hazard& hazard, const Instr& instr) const {
  const Operand& written = hazard.operand;
  if (matrix_family_ != MatrixHazards::Cdna1)
    return is_matrix(instr.opcode) && reads(instr, written) ? MatrixDistances::kFromValuWrite : 0;

  if (is_vector_access(instr)) {
    if (hazard.opcode == op::v_accvgpr_read_b32)
      return reads(instr, written) ? kAgprReadToMemory : kAgprMoveToAnyMemory;
    return written.bank == kAccumulator ? kAgprMoveToAnyMemory : 0;
  }
  if (written.bank == kVector) {
    const bool uses_matrix_unit = is_matrix(instr.opcode) || instr.opcode == op::v_accvgpr_write_b32;
    return uses_matrix_unit && reads(instr, written) ? MatrixDistances::kFromValuWrite : 0;
  }
  if (!touches(instr, written)) return 0;
  const bool is_only_added = is_matrix(instr.opcode) && !any_overlaps(instr.sources().first(2), written);
  return is_only_added ? kAgprWriteToAddend : kAgprWriteToOtherUse;
}

unsigned HazardRules::after_product(const Hazard& hazard, const Instr& instr) const {
  const Operand& result = hazard.operand;
  const MatrixDistances distances(matrix_family_, hazard.timing);
  Distance distance;
  if (is_matrix(instr.opcode)) {
    for (unsigned i = 0; i < instr.num_sources(); ++i) {
      if (!instr.source(i).overlaps(result)) continue;
      distance.at_least(i == addend_of(instr.opcode)
                            ? distances.to_addend(MatrixTiming::of(instr, subtarget_), instr.source(i) == result)
                            : distances.to_factor());
    }
    return distance.states;
  }
  if (reads(instr, result))
    distance.states = is_vector_access(instr) ? distances.to_memory_read() : distances.to_valu_read();
  if (writes(instr, result)) distance.at_least(distances.to_overwrite());
  if (hazard.timing.pipe == MatrixTiming::Pipe::Double) {
    distance.at_least(MatrixDistances::kDoubleToFma, instr.opcode == op::v_fma_f64 || instr.opcode == op::v_fmac_f64);
    // After an f64 product, CDNA 2 forgets that an access must wait for a vector instruction just before the product.
    distance.at_least(1, matrix_family_ == MatrixHazards::Cdna2 && is_vector_access(instr));
  }
  return distance.states;
}

}  // namespace gcnisel::amdgpu
