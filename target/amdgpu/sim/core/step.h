// An instruction made ready to run: decoded once, with the registers that it touches and its routine.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "target/amdgpu/isa/decoder.h"
#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/sim/meanings/routines.h"

namespace gcnisel::amdgpu::sim {

// Why the kernel cannot go on. Empty when all is well.
using Fault = std::optional<std::string>;

// One number for each register of every bank.
inline constexpr unsigned kRegistersPerBank = 256;
inline constexpr unsigned kNumRegisters = 3 * kRegistersPerBank;

// One register that an instruction reads or writes.
struct Touch {
  static constexpr int8_t kImplicit = -1;

  uint16_t reg = 0;
  int8_t index = kImplicit;  // Among the sources, or among the results.

  machine::Bank bank() const { return reg / kRegistersPerBank; }
  bool is_in(const machine::Operand& operand) const { return operand.overlaps(this->operand()); }
  machine::Operand operand() const { return machine::Operand::physical(bank(), reg % kRegistersPerBank); }
  std::string name() const;
};

// An instruction's time, in the cycles of cycle_model.h.
struct Cost {
  unsigned issue = 0;
  unsigned side_unit = 0;  // For which it keeps the matrix unit busy, or RDNA's unit for transcendentals.
  unsigned latency = 0;    // From the end of its issue until an instruction that reads a result can start.
};

struct Step : DecodedInstr {
  Step(const DecodedInstr& decoded, const Subtarget& gpu);

  const Row* facts;
  std::vector<Touch> reads;  // Without the implicit exec, scc and mode, which no load can write.
  std::vector<Touch> writes;
  LaneRoutine lane_routine = nullptr;
  ScalarRoutine scalar_routine = nullptr;
  bool is_relative_move = false;  // s_movrel and v_movrel
  std::unique_ptr<Step> second;   // Of a pair that issues together.
  bool is_second_of_pair = false;
  Denormals denormals;
  MatrixTiming timing;  // Of a matrix product.
  Cost cost;
  unsigned wait_states;  // That it puts between its neighbours.

  uint64_t constant(unsigned source) const { return constants[instr.num_results + source]; }
  bool is(Unit unit) const { return facts->unit == unit; }
  bool is_matrix_product() const { return facts->form == Form::Mfma; }
  bool stores() const { return info(instr.opcode).has(machine::kStores); }
  std::string text(const Gpu& gpu) const;
};

}  // namespace gcnisel::amdgpu::sim
