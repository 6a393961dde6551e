// Where a kernel finds its arguments, and which registers hold what when it starts.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/function.h"
#include "isel/machine/instr.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

// Far beyond what any runtime passes, and within reach of a scalar load's offset from gfx700 on.
inline constexpr uint64_t kMaxArgumentBytes = 1 << 19;

inline constexpr unsigned kMaxUserSgprs = 16;

// Offsets into the block of hidden arguments, from code object version 5 on. Those that come in threes are for x, y and
// z.
namespace hidden {
inline constexpr uint32_t kBlockCounts = 0;     // 3 x 4 bytes
inline constexpr uint32_t kGroupSizes = 12;     // 3 x 2 bytes
inline constexpr uint32_t kRemainders = 18;     // 3 x 2 bytes
inline constexpr uint32_t kGlobalOffsets = 40;  // 3 x 8 bytes
inline constexpr uint32_t kGridDimensions = 64;
inline constexpr uint32_t kDynamicLdsSize = 120;
inline constexpr uint32_t kPrivateBase = 192;
inline constexpr uint32_t kSharedBase = 196;
inline constexpr uint32_t kQueuePointer = 200;
inline constexpr uint32_t kSize = 256;
}  // namespace hidden

// Before version 5, a GPU without aperture registers finds the apertures in the queue's descriptor.
namespace queue {
inline constexpr uint32_t kSharedBase = 0x40;
inline constexpr uint32_t kPrivateBase = 0x44;
}  // namespace queue

struct ArgumentLayout {
  struct Slot {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  std::vector<Slot> slots;  // By parameter. That of a byref parameter holds the object itself.
  uint64_t explicit_bytes = 0;
  uint32_t alignment = 4;

  uint64_t hidden_offset() const { return ir::align_up(explicit_bytes, 8); }
};

ArgumentLayout lay_out_arguments(const ir::Signature& kernel, const ir::TypeTable& types);

// For FunctionInfo::hidden_slots_read. The function is prepared.
uint32_t find_hidden_slots_read(const ir::Function& kernel);

// Physical SGPRs. An input that was not asked for, or that the GPU doesn't have, is None.
struct EntryRegisters {
  machine::Operand scratch_descriptor;
  machine::Operand dispatch_pointer;
  machine::Operand queue_pointer;
  machine::Operand argument_pointer;
  machine::Operand dispatch_id;
  machine::Operand flat_scratch_init;
  machine::Operand preloaded;
  std::array<machine::Operand, 3> group_id;
  machine::Operand scratch_wave_offset;
  unsigned num_user_sgprs = 0;
  unsigned num_sgprs = 0;
};

EntryRegisters entry_registers(const KernelInputs& inputs, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
