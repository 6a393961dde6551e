#include "tools/reports.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"

namespace gcnisel::tools {

std::string stats_as_text(const Result& result) {
  std::string text;
  for (const KernelInfo& kernel : result.kernels) {
    absl::StrAppendFormat(&text, R"(kernel %s on %s
  instructions  %d
  VGPRs         %d, of them %d accumulators; %d spilled
  SGPRs         %d; %d spilled
  LDS           %d bytes
  scratch       %d bytes for each work-item
  occupancy     %d waves, limited by %s
)",
                          kernel.name, result.gpu, kernel.instructions, kernel.vgprs, kernel.agprs,
                          kernel.spilled_vgprs, kernel.sgprs, kernel.spilled_sgprs, kernel.lds_bytes,
                          kernel.scratch_bytes, kernel.occupancy, name_of(kernel.occupancy_limit));
  }
  text += "rules that fired\n";
  for (const RuleCount& rule : result.rules) {
    absl::StrAppendFormat(&text, "%8d  %s (%s:%d)\n", rule.count, rule.name, rule.file, rule.line);
  }
  return text;
}

std::string stats_as_json(const Result& result) {
  using Json = nlohmann::ordered_json;
  Json kernels = Json::array(), rules = Json::array();
  for (const KernelInfo& kernel : result.kernels) {
    kernels.push_back({{"name", kernel.name},
                       {"instructions", kernel.instructions},
                       {"vgprs", kernel.vgprs},
                       {"agprs", kernel.agprs},
                       {"sgprs", kernel.sgprs},
                       {"spilled_vgprs", kernel.spilled_vgprs},
                       {"spilled_sgprs", kernel.spilled_sgprs},
                       {"lds_bytes", kernel.lds_bytes},
                       {"scratch_bytes", kernel.scratch_bytes},
                       {"occupancy", kernel.occupancy},
                       {"occupancy_limit", name_of(kernel.occupancy_limit)}});
  }
  for (const RuleCount& rule : result.rules) {
    rules.push_back({{"name", rule.name}, {"file", rule.file}, {"line", rule.line}, {"count", rule.count}});
  }
  const Json document = {{"gpu", result.gpu}, {"kernels", kernels}, {"rules", rules}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gcnisel::tools
