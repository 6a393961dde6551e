// The layout of a function's private memory, which only this class decides.
//
// The stack grows up. From its base, a frame holds the arguments that came on the stack, the allocas, and the slots of
// spilled and saved registers. Above it lie the allocas of variable size, and then the next callee's frame, whose
// arguments the caller writes. A kernel's base is address 0, and any other function's is the stack pointer at its
// entry.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ir/type.h"

namespace gcnisel::amdgpu {

// Beyond every GPU's limits on memory, which are checked on the finished kernel. It only keeps sums from wrapping.
inline constexpr uint64_t kFarTooManyBytes = 1 << 30;

class Frame {
 public:
  static constexpr uint32_t kAlignment = 16;  // Of the base.
  static constexpr uint32_t kSlotBytes = 4;

  // Returns the offset of room for so many bytes.
  uint32_t add(uint64_t size, uint32_t alignment = kSlotBytes) {
    const uint64_t offset = std::min(ir::align_up(end_, std::max(alignment, kSlotBytes)), kFarTooManyBytes);
    end_ = static_cast<uint32_t>(std::min(offset + size, kFarTooManyBytes));
    return static_cast<uint32_t>(offset);
  }

  bool is_empty() const { return end_ == 0 && !grows; }
  uint32_t bytes() const { return static_cast<uint32_t>(ir::align_up(end_, kSlotBytes)); }
  // From the base to where a callee's frame may start.
  uint32_t aligned_bytes() const { return static_cast<uint32_t>(ir::align_up(end_, kAlignment)); }

  bool grows = false;  // It has allocas of variable size, or moves the stack's top otherwise.

 private:
  uint32_t end_ = 0;
};

}  // namespace gcnisel::amdgpu
