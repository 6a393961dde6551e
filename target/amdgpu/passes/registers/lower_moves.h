// Turns the generic opcodes, and the pseudo instructions for gates, the stack's top and high halves, into instructions.
// It has FrameCode add those that concern the frame.
//
// Needs:    physical registers.
// Promises: no generic opcode, and scc is kept. `info` has the function's registers and scratch memory.
// Cost:     one walk.
#pragma once

#include <vector>

#include "isel/machine/function.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/passes/registers/frame_code.h"

namespace gcnisel::amdgpu {

class MoveLowering {
 public:
  explicit MoveLowering(const Subtarget& subtarget) : subtarget_(subtarget) {}

  void run(machine::Function& function, bool is_kernel, const RegisterUse& use, FunctionInfo& info);

 private:
  using Operand = machine::Operand;

  void lower(const machine::Instr& instr);
  void gather_lanes(const Operand& number, const Operand& among);
  void copy(Operand to, Operand from);
  bool widen_last_move(const Operand& to, const Operand& from);
  void swap(const Operand& a, const Operand& b);
  void spill(const machine::Instr& instr);
  void emit(uint16_t opcode, std::initializer_list<Operand> results, std::initializer_list<Operand> sources) {
    out_.push_back(machine::make_instr(opcode, results, sources));
  }

  const Subtarget& subtarget_;
  const RegisterUse* use_ = nullptr;
  FunctionInfo* info_ = nullptr;
  std::vector<machine::Instr> out_;
  FrameCode frame_{subtarget_, out_};
};

}  // namespace gcnisel::amdgpu
