#include "target/amdgpu/passes/registers/budget.h"

#include <algorithm>

namespace gcnisel::amdgpu {
namespace {

// Below these, a limit would not hold one instruction's operands, a function's arguments, or the registers that the
// calling convention fixes along with a few that a callee preserves.
constexpr unsigned kFewestVgprsOfKernel = 12;
constexpr unsigned kFewestVgprsOfFunction = 40;
constexpr unsigned kFewestVgprsOfCaller = 48;
constexpr unsigned kFewestSgprs = 24;
constexpr unsigned kFewestSgprsOfCaller = 40;

}  // namespace

RegisterBudget::RegisterBudget(const Subtarget& subtarget, const ir::Signature& signature, bool needs_stack)
    : subtarget_(subtarget),
      is_kernel_(signature.is_kernel),
      fewest_vgprs_(needs_stack           ? kFewestVgprsOfCaller
                    : signature.is_kernel ? kFewestVgprsOfKernel
                                          : kFewestVgprsOfFunction),
      fewest_sgprs_(needs_stack ? kFewestSgprsOfCaller : kFewestSgprs) {
  const unsigned group_size = std::min(signature.attributes.max_work_group_size, Gpu::kMaxGroupSize);
  const unsigned wanted = std::max(subtarget.min_waves_for_group(group_size), subtarget.limits.min_waves);
  least_waves_ = std::min<unsigned>(subtarget.max_waves, wanted);
}

unsigned RegisterBudget::vgprs() const {
  const unsigned asked = subtarget_.limits.max_vgprs;
  return std::max(asked != 0 ? std::min(most_vgprs(), asked) : most_vgprs(), fewest_vgprs_);
}

unsigned RegisterBudget::sgprs() const {
  const unsigned extras = subtarget_.extra_sgprs(true, true);
  unsigned limit =
      std::min<unsigned>(subtarget_.addressable_sgprs, subtarget_.max_sgprs_for_waves(least_waves_) - extras);
  if (subtarget_.fixed_sgpr_count != 0) limit = std::min(limit, subtarget_.fixed_sgpr_count - extras);
  const unsigned asked = subtarget_.limits.max_sgprs;
  return asked != 0 ? std::min(limit, std::max(asked, fewest_sgprs_ + extras) - extras) : limit;
}

// Sixteen aligned registers and the address don't fit beside those that a function's convention fixes, nor a tight
// limit.
unsigned RegisterBudget::widest_scalar_load() const {
  constexpr unsigned kFewSgprs = 48;
  const unsigned asked = subtarget_.limits.max_sgprs;
  return is_kernel_ && (asked == 0 || asked >= kFewSgprs) ? 16 : 8;
}

unsigned RegisterBudget::same_occupancy_as(unsigned vgprs) const {
  return subtarget_.max_vgprs_for_waves(subtarget_.waves_with_vgprs(std::min<unsigned>(vgprs, subtarget_.vgpr_file)));
}

}  // namespace gcnisel::amdgpu
