// LLVM's AMDGPU calling convention, which every function that is no kernel follows.
#pragma once

#include <cstdint>

#include "target/amdgpu/abi/frame.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu::convention {

// A kernel has it there too, wherever private memory goes through buffer instructions.
inline constexpr machine::Operand kScratchDescriptor = sgpr(0, 4);

inline constexpr machine::Operand kDispatchPointer = sgpr(4, 2);
inline constexpr machine::Operand kQueuePointer = sgpr(6, 2);
inline constexpr machine::Operand kHiddenArguments = sgpr(8, 2);
inline constexpr machine::Operand kDispatchId = sgpr(10, 2);
inline constexpr unsigned kFirstGroupId = 12;
inline constexpr unsigned kFirstScalarArgument = 16;
inline constexpr machine::Operand kReturnAddress = sgpr(30, 2);
inline constexpr machine::Operand kStackPointer = sgpr(32);  // See stack_shift.
// LLVM's frame pointer. A function of ours whose frame grows keeps there how far the stack's top is from its base.
inline constexpr machine::Operand kFrameSize = sgpr(33);

inline constexpr machine::Operand kItemIds = vgpr(31);  // The arguments are in those below.
inline constexpr unsigned kVectorResults = 32;

// From some register on, runs of eight alternate. Older LLVMs save all scalar registers from s32 on, and our callees
// change none of those but kFrameSize, so they suit callers of either kind.
constexpr bool is_callee_saved(machine::Bank bank, unsigned number) {
  if (bank == kVector) return number >= 40 && number % 16 >= 8;
  return number >= 32 && (bank != kScalar || number % 16 < 8 || number >= 96);
}

// With buffer instructions the stack pointer counts the bytes of a whole wave, and is a private address shifted left
// by this.
unsigned stack_shift(const Subtarget& subtarget);

// Gives each word of a function's arguments its place, in their order. The caller and the callee both ask it.
class ArgumentPlaces {
 public:
  struct Place {
    machine::Operand reg;  // None for a word on the stack.
    uint32_t offset = 0;   // In the callee's frame.
  };

  // The arguments on the stack are the start of `frame`.
  ArgumentPlaces(const Subtarget& subtarget, Frame& frame);

  Place next_word(bool is_uniform);
  // For the copy of a `byval` argument. Returns its offset.
  uint32_t next_object(uint64_t size, uint32_t alignment);

 private:
  Frame& frame_;
  unsigned next_scalar_;
  unsigned next_vector_ = 0;
};

}  // namespace gcnisel::amdgpu::convention
