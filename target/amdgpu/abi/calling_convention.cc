#include "target/amdgpu/abi/calling_convention.h"

#include <algorithm>
#include <bit>

namespace gcnisel::amdgpu::convention {

unsigned stack_shift(const Subtarget& subtarget) {
  return subtarget.uses_scratch_instructions ? 0 : std::countr_zero(subtarget.wave_size());
}

// Without a scratch descriptor, its registers are free for arguments too.
ArgumentPlaces::ArgumentPlaces(const Subtarget& subtarget, Frame& frame)
    : frame_(frame), next_scalar_(subtarget.uses_scratch_instructions ? 0 : kFirstScalarArgument) {}

ArgumentPlaces::Place ArgumentPlaces::next_word(bool is_uniform) {
  if (next_scalar_ == kScratchDescriptor.words) next_scalar_ = kFirstScalarArgument;
  if (is_uniform && next_scalar_ < kReturnAddress.value) return {sgpr(next_scalar_++)};
  if (next_vector_ < kItemIds.value) return {vgpr(next_vector_++)};
  return {{}, frame_.add(Frame::kSlotBytes)};
}

uint32_t ArgumentPlaces::next_object(uint64_t size, uint32_t alignment) {
  return frame_.add(ir::align_up(std::max<uint64_t>(size, 1), Frame::kSlotBytes), alignment);
}

}  // namespace gcnisel::amdgpu::convention
