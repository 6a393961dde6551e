// Turns the generic opcodes into instructions, lays out the spill slots, and adds the prologue and the epilogue.
//
// Needs:    physical registers.
// Promises: no generic opcode, and scc is kept. `info` has the function's registers and scratch memory.
// Cost:     one walk.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "isel/machine/function.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/passes/registers/registers.h"

namespace gcnisel::amdgpu {

class MoveLowering {
 public:
  explicit MoveLowering(const Subtarget& subtarget) : subtarget_(subtarget) {}

  absl::Status run(machine::Function& function, bool is_kernel, const RegisterUse& use, FunctionInfo& info);

 private:
  using Operand = machine::Operand;

  void lower(const machine::Instr& instr);
  void copy(Operand to, Operand from);
  bool widen_last_move(const Operand& to, const Operand& from);
  void swap(const Operand& a, const Operand& b);
  void spill(const machine::Instr& instr);
  void access_slot(bool is_store, const Operand& reg, uint32_t slot);
  void set_up_scratch();
  void save_or_restore(bool saves);
  void emit(uint16_t opcode, std::initializer_list<Operand> results, std::initializer_list<Operand> sources) {
    out_.push_back(machine::make_instr(opcode, results, sources));
  }

  const Subtarget& subtarget_;
  const RegisterUse* use_ = nullptr;
  FunctionInfo* info_ = nullptr;
  bool is_kernel_ = false;
  bool is_out_of_reach_ = false;
  uint32_t first_slot_offset_ = 0;
  std::vector<machine::Instr> out_;
};

}  // namespace gcnisel::amdgpu
