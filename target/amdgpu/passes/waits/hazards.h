// The pairs of instructions that the hardware doesn't keep apart by itself.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isel/machine/function.h"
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
    SetsHardwareRegister,  // `operand` is its id.
  };

  machine::Operand operand;
  Kind kind = Kind::ValuWritesScalar;
  uint16_t opcode = 0;
  uint8_t age = 0;       // The wait states since.
  uint8_t lifetime = 0;  // At this age it can delay nothing.
};

class HazardRules {
 public:
  explicit HazardRules(const Subtarget& subtarget);

  // Before each function.
  void start(const machine::Function& function);

  void add_hazards_of(const machine::Instr& instr, std::vector<Hazard>& hazards) const;

  // The wait states that must lie between the hazard's cause and `instr`.
  unsigned distance(const Hazard& hazard, const machine::Instr& instr) const;

 private:
  unsigned after_scalar_write(const Hazard& hazard, const machine::Instr& instr) const;
  unsigned after_vector_write(const Hazard& hazard, const machine::Instr& instr) const;
  unsigned after_vector_write_for_matrices(const Hazard& hazard, const machine::Instr& instr) const;
  unsigned after_matrix(const Hazard& hazard, const machine::Instr& instr) const;

  const Subtarget& subtarget_;
  const WaitStates& states_;
  uint8_t scalar_lifetime_;
  uint8_t vector_lifetime_ = 0;
  uint8_t load_lifetime_ = 0;
};

}  // namespace gcnisel::amdgpu
