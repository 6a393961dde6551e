#include "api/kernel_reports.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/back_end.h"
#include "target/amdgpu/abi/kernel.h"

namespace gcnisel {
namespace {

// Where several limits tie, the first is named that a change to the registers would not lift.
OccupancyLimit find_limit(const amdgpu::Kernel& kernel) {
  const amdgpu::Subtarget& subtarget = kernel.subtarget;
  const unsigned waves = kernel.occupancy();
  const unsigned group_size = kernel.signature.attributes.max_work_group_size;
  if (waves == subtarget.max_waves) return OccupancyLimit::Hardware;
  if (waves == subtarget.waves_with_groups(group_size, 0)) return OccupancyLimit::GroupSize;
  if (waves == subtarget.waves_with_groups(group_size, kernel.info.lds_bytes)) return OccupancyLimit::Lds;
  return waves == subtarget.waves_with_vgprs(kernel.total_vgprs()) ? OccupancyLimit::Vgprs : OccupancyLimit::Sgprs;
}

std::vector<std::string> find_missed_limits(const KernelInfo& kernel, const amdgpu::RegisterLimits& wanted) {
  constexpr const char* kCauses[] = {"the GPU holds no more", "it needs too many VGPRs", "it needs too many SGPRs",
                                     "its LDS allows no more", "its largest work-group size allows no more"};
  std::vector<std::string> messages;
  if (kernel.occupancy < wanted.min_waves) {
    messages.push_back(absl::StrCat("has an occupancy of ", kernel.occupancy, ", not ", wanted.min_waves, ": ",
                                    kCauses[static_cast<size_t>(kernel.occupancy_limit)]));
  }
  if (wanted.max_vgprs != 0 && kernel.vgprs > wanted.max_vgprs) {
    messages.push_back(absl::StrCat("needs ", kernel.vgprs, " VGPRs, above the limit of ", wanted.max_vgprs));
  }
  if (wanted.max_sgprs != 0 && kernel.sgprs > wanted.max_sgprs) {
    messages.push_back(absl::StrCat("needs ", kernel.sgprs, " SGPRs, above the limit of ", wanted.max_sgprs));
  }
  return messages;
}

}  // namespace

void report_kernels(const ir::Module& module, std::span<const amdgpu::FunctionCode> functions, Result& result) {
  for (const amdgpu::FunctionCode& code : functions) {
    const ir::Signature& signature = *code.signature;
    if (!signature.is_kernel) continue;
    const amdgpu::Kernel kernel(module, signature, code.info, code.subtarget);
    result.kernels.push_back({.name = signature.name,
                              .vgprs = kernel.total_vgprs(),
                              .agprs = kernel.info.num_agprs,
                              .sgprs = kernel.total_sgprs(),
                              .lds_bytes = kernel.info.lds_bytes,
                              .scratch_bytes = kernel.info.scratch_bytes,
                              .spilled_vgprs = kernel.info.spilled_vgprs,
                              .spilled_sgprs = kernel.info.spilled_sgprs,
                              .instructions = code.num_instrs,
                              .occupancy = kernel.occupancy(),
                              .occupancy_limit = find_limit(kernel)});
    for (const std::string& message : find_missed_limits(result.kernels.back(), code.subtarget.limits)) {
      const std::string text = absl::StrCat("kernel '", signature.name, "' ", message);
      result.diagnostics.push_back(
          make_diagnostic(Severity::Warning, module.source.report(signature.location, "warning", text)));
    }
  }
}

}  // namespace gcnisel
