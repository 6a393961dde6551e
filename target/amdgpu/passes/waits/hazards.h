// The pairs of instructions that the hardware doesn't keep apart by itself.
//
// An instruction leaves Hazards behind it, each on one register. A later instruction asks each of them for its
// distance, and waits for whatever part of that has not yet passed:
//
//   v_cmp_eq_u32 vcc, v0, v1    leaves ValuWritesScalar on vcc
//   v_mov_b32 v2, 0             one wait state has passed
//   v_div_fmas_f32 ...          reads vcc, at a distance of 4: three more wait states
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isel/machine/function.h"
#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

// Something that an instruction did, and that a later one may have to wait for.
struct Hazard {
  enum class Kind : uint8_t {
    ValuWritesScalar,
    SaluWritesScalar,
    ValuWritesVector,
    ValuWritesPart,  // Of a vector register.
    LoadWritesVector,
    WideStoreReads,
    MatrixWrites,
    MatrixReadsAddend,
    SetsHardwareRegister,  // `operand` is its id.
  };

  machine::Operand operand;
  Kind kind = Kind::ValuWritesScalar;
  MatrixTiming timing;  // Of a matrix product.
  uint16_t opcode = 0;
  uint8_t lifetime = 0;        // After so many wait states it can delay nothing,
  uint8_t plain_lifetime = 0;  // and after so many no instruction of Exposure::PlainVector.
  int32_t time = 0;            // Of its cause, on the clock of whoever holds it.
};

// Which hazards an instruction can wait for at all. Most instructions need no look at most hazards.
enum class Exposure : uint8_t {
  None,         // Scalar arithmetic, waits and branches.
  PlainVector,  // Vector arithmetic within a lane.
  Any,
};

class HazardRules {
 public:
  explicit HazardRules(const Subtarget& subtarget);

  // Before each function.
  void start(const machine::Function& function);

  // Their times count from the instruction.
  void add_hazards_of(const machine::Instr& instr, std::vector<Hazard>& hazards) const;

  Exposure exposure_of(const machine::Instr& instr) const {
    return is_dpp(instr) ? Exposure::Any : exposures_[instr.opcode];
  }

  // The wait states that must lie between the hazard's cause and `instr`.
  unsigned distance(const Hazard& hazard, const machine::Instr& instr) const;

 private:
  void add_hazards_of_valu(const machine::Instr& instr, std::vector<Hazard>& hazards) const;
  unsigned plain_lifetime_of_write(const machine::Instr& instr, bool is_part) const;
  void add_hazards_of_callee(std::vector<Hazard>& hazards) const;
  void add_hazards_of_product(const machine::Instr& instr, std::vector<Hazard>& hazards) const;
  void add_hazards_of_access(const machine::Instr& instr, std::vector<Hazard>& hazards) const;

  unsigned after_salu_write(const Hazard& hazard, const machine::Instr& instr) const;
  unsigned after_scalar_write(const Hazard& hazard, const machine::Instr& instr) const;
  unsigned after_vector_write(const Hazard& hazard, const machine::Instr& instr) const;
  unsigned after_vector_write_for_matrices(const Hazard& hazard, const machine::Instr& instr) const;
  unsigned after_product(const Hazard& hazard, const machine::Instr& instr) const;

  const Subtarget& subtarget_;
  const WaitStates& states_;
  const MatrixHazards matrix_family_;
  uint8_t scalar_lifetime_;
  uint8_t vector_lifetime_ = 0;
  uint8_t load_lifetime_ = 0;
  bool follows_plain_writes_ = false;
  std::array<Exposure, op::kNumOpcodes> exposures_;
};

}  // namespace gcnisel::amdgpu
