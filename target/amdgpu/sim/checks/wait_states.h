// Checks the distances that the hardware leaves to software, along the path that one wave really takes. It shares only
// the GPU table's numbers with the compiler's pass that inserts them.
#pragma once

#include <array>
#include <bitset>

#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/sim/core/step.h"

namespace gcnisel::amdgpu::sim {

class WaitStateCheck {
 public:
  explicit WaitStateCheck(const Subtarget& gpu) : gpu_(&gpu) {}

  // Before each instruction.
  Fault check_and_record(const Step& step);

 private:
  // The most wait states that any rule asks for, and that any but those of matrix products does.
  static constexpr uint32_t kMatrixReach = MatrixDistances::kLongest;
  static constexpr uint32_t kReach = 5;

  // An earlier instruction's use of a register.
  struct Event {
    uint32_t time = 0;
    uint16_t opcode = 0;
    uint16_t first_reg : 10 = 0;  // Of the operand.
    bool is_partial : 1 = false;  // It wrote only a byte or a half.
    MatrixTiming timing{};        // Of a matrix product.
  };

  unsigned since(const Event& event) const { return now_ - event.time; }
  unsigned before_scalar_read(const Event& write, const Step& step, const Touch& read) const;
  unsigned before_vector_read(const Event& write, const Step& step, const Touch& read) const;
  unsigned before_matrix_result_use(const Event& write, const Step& step, const Touch& touch, bool is_read) const;
  unsigned before_matrix_input(const Event& write, const Step& step, const Touch& read) const;
  unsigned before_overwrite(const Event& write, const Step& step, const Touch& touch) const;
  unsigned before_overwrite_of_source(const Event& read, const Step& step) const;
  std::string too_close(const Event& event, unsigned needed, const std::string& subject) const;
  Fault check_registers(const Step& step) const;
  Fault check_hardware_register(const Step& step);
  Fault check_clause(const Step& step, bool continues);
  void record(const Step& step);

  const Subtarget* gpu_;
  uint32_t now_ = kMatrixReach;
  uint32_t last_matrix_product_ = 0;
  std::array<Event, kNumRegisters> writes_{};
  std::array<Event, kNumRegisters> late_reads_{};  // By wide stores and of matrix addends.
  Event valu_exec_write_;
  Event mode_write_;
  Event double_product_;
  Unit clause_unit_ = Unit::None;
  std::bitset<kNumRegisters> clause_reads_;
  std::bitset<kNumRegisters> clause_writes_;
};

}  // namespace gcnisel::amdgpu::sim
