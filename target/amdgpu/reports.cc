#include "target/amdgpu/reports.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/abi/kernel.h"
#include "target/amdgpu/pipeline.h"
#include "target/amdgpu/request.h"

namespace gcnisel::amdgpu {
namespace {

// Where several limits tie, the first is named that a change to the registers would not lift.
OccupancyLimit find_limit(const Kernel& kernel) {
  const Subtarget& subtarget = kernel.subtarget;
  const unsigned waves = kernel.occupancy();
  const unsigned group_size = kernel.signature.attributes.max_work_group_size;
  if (waves == subtarget.max_waves) return OccupancyLimit::Hardware;
  if (waves == subtarget.waves_with_groups(group_size, 0)) return OccupancyLimit::GroupSize;
  if (waves == subtarget.waves_with_groups(group_size, kernel.info.lds_bytes)) return OccupancyLimit::Lds;
  return waves == subtarget.waves_with_vgprs(kernel.total_vgprs()) ? OccupancyLimit::Vgprs : OccupancyLimit::Sgprs;
}

std::vector<std::string> find_missed_limits(const KernelInfo& kernel, const ir::FunctionAttributes& wanted) {
  constexpr const char* kCauses[] = {"the GPU holds no more", "it needs too many VGPRs", "it needs too many SGPRs",
                                     "its LDS allows no more", "its largest work-group size allows no more"};
  std::vector<std::string> messages;
  if (kernel.occupancy < wanted.min_waves_per_eu) {
    messages.push_back(absl::StrCat("has an occupancy of ", kernel.occupancy, ", not ", wanted.min_waves_per_eu, ": ",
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

void report_kernels(const ir::Module& module, std::span<const FunctionCode> functions, const Subtarget& subtarget,
                    const Options& options, Result& result) {
  for (const FunctionCode& code : functions) {
    const ir::Signature& signature = *code.signature;
    if (!signature.is_kernel) continue;
    const Kernel kernel(module, signature, code.info, subtarget);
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
    for (const std::string& message :
         find_missed_limits(result.kernels.back(), limited_attributes(signature, options))) {
      result.diagnostics.push_back(
          warning_at(module, signature, absl::StrCat("kernel '", signature.name, "' ", message)));
    }
  }
}

std::vector<RuleCount> sum_rule_counts(std::span<const dag::Trace* const> traces) {
  std::vector<RuleCount> counts;
  for (const dag::RuleInfo* rule : all_rules()) {
    uint64_t count = 0;
    for (const dag::Trace* trace : traces) count += trace->counts().contains(rule) ? trace->counts().at(rule) : 0;
    if (count != 0) counts.push_back({std::string(rule->name), std::string(rule->file), rule->line, count});
  }
  std::ranges::stable_sort(counts, std::greater(), &RuleCount::count);
  return counts;
}

Explainer::Explainer(const ir::Source& source) : line_starts_{0} {
  for (ir::Location i = 0; i < source.text.size(); ++i) {
    if (source.text[i] == '\n') line_starts_.push_back(i + 1);
  }
}

std::string Explainer::explain(const dag::Trace& trace, dag::Trace::Origin origin) const {
  std::string text;
  const char* separator = "";
  for (const dag::Trace::Step& step : trace.history(origin)) {
    if (step.rule != nullptr) {
      const std::string file(step.rule->file.substr(step.rule->file.rfind('/') + 1));
      absl::StrAppend(&text, std::exchange(separator, ", "), std::string(step.rule->name), " (", file, ":",
                      step.rule->line, ")");
    } else if (!step.pass.empty()) {
      text = absl::StrCat("pass ", std::string(step.pass));
    } else if (step.location != ir::kNoLocation) {
      text = absl::StrCat("line ", std::ranges::upper_bound(line_starts_, step.location) - line_starts_.begin());
      separator = ": ";
    }
  }
  return text;
}

}  // namespace gcnisel::amdgpu
