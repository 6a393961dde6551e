// Preloaded kernel arguments. From gfx90a on, the firmware can put the first words of the argument segment into user
// SGPRs, which saves each wave a scalar load and the wait for it. A frontend asks for that with `inreg`.
//
// Firmware that does so starts the kernel kPreloadHeaderBytes after its entry point. Older firmware ignores the request
// and starts at the entry point, where a header loads the same registers.
#pragma once

#include <cstdint>
#include <vector>

#include "target/amdgpu/abi/kernel_entry.h"

namespace gcnisel::amdgpu {

inline constexpr uint32_t kPreloadHeaderBytes = 256;

// How many words to preload: those of the leading `inreg` arguments that fit beside the inputs, of which `at_most`
// names every one that the kernel may come to need.
unsigned count_preloaded_words(const ir::Signature& kernel, const ArgumentLayout& layout, const KernelInputs& at_most,
                               const Subtarget& subtarget);

// It ends with a branch, whose target is left to the emitter.
std::vector<machine::Instr> preload_header(const KernelInputs& inputs, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
