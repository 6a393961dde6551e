// That an access reaches its address wherever the guards of target/amdgpu/select/offsets.h let it use an offset.
#pragma once

#include <functional>
#include <vector>

#include "prove/claims/described.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::prove {

using LdsGuard = std::function<Truth(const amdgpu::Gpu&, const SymbolicFacts& base, const Symbolic<int64_t>& offset,
                                     unsigned pair_element)>;

// For the address base + offset, on every GPU.
Statement state_lds_offset(const LdsGuard& guard);

std::vector<Claim> address_claims();

}  // namespace gcnisel::prove
