// The instructions that build and use a function's frame: its prologue and epilogue, spill slots and calls.
//
// In a kernel the stack pointer is the stack's top, and the frame lies at fixed addresses. In any other function it
// stays at the frame's base, and is moved past the frame only for the length of a call, so no frame pointer is needed:
//
//   s_add_i32 s32, s32, FRAME_SIZE
//   s_swappc_b64 s[30:31], s[30:31]
//   s_sub_i32 s32, s32, FRAME_SIZE
//
// If the frame grows, FRAME_SIZE is the register convention::kFrameSize.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "isel/machine/function.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/passes/registers/register_use.h"

namespace gcnisel::amdgpu {

// It appends to `out`.
class FrameCode {
 public:
  FrameCode(const Subtarget& subtarget, std::vector<machine::Instr>& out) : subtarget_(subtarget), out_(out) {}

  // Completes the frame with the slots of spilled and saved registers. `info` has the count of the first.
  void begin(const machine::Function& function, bool is_kernel, const RegisterUse& use, FunctionInfo& info);

  void prologue();
  void epilogue();
  void call(const machine::Operand& callee);  // None if its address is where the return address goes.
  void read_stack_top(const machine::Operand& result);
  void write_stack_top(const machine::Operand& address);
  // These keep scc.
  void access_vector_slot(bool is_store, const machine::Operand& reg, uint32_t slot);
  void access_scalar_slot(bool is_store, const machine::Operand& reg, uint32_t slot);

 private:
  using Operand = machine::Operand;

  void set_up_scratch();
  void save_or_restore(bool saves);
  void access_scalar_in_memory(bool is_store, const Operand& reg, uint32_t index);
  Operand far_base(uint32_t offset);
  bool widen_last_access(bool is_store, const Operand& reg, const Operand& base, uint32_t offset);
  Operand frame_size() const;
  Operand in_stack_units(uint32_t bytes) const;
  void emit(uint16_t opcode, std::initializer_list<Operand> results, std::initializer_list<Operand> sources) {
    out_.push_back(machine::make_instr(opcode, results, sources));
  }

  const Subtarget& subtarget_;
  std::vector<machine::Instr>& out_;
  const RegisterUse* use_ = nullptr;
  FunctionInfo* info_ = nullptr;
  bool is_kernel_ = false;
  bool needs_stack_ = false;
  isel::RegisterSet saved_vgprs_;
  uint32_t first_slot_offset_ = 0;
  uint32_t first_slot_of_scalars_ = 0;
};

}  // namespace gcnisel::amdgpu
