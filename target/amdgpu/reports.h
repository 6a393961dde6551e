// What a compilation tells its user besides the code: resources, missed limits, rule counts and explanations.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dag/trace.h"
#include "gcnisel/options.h"
#include "gcnisel/result.h"
#include "target/amdgpu/emit/function_code.h"

namespace gcnisel::amdgpu {

// Adds a KernelInfo for each kernel, and a warning for each limit that was asked for and not kept.
void report_kernels(const ir::Module& module, std::span<const FunctionCode> functions, const Subtarget& subtarget,
                    const Options& options, Result& result);

std::vector<RuleCount> sum_rule_counts(std::span<const dag::Trace* const> traces);

// Puts histories into words, such as "line 12: mad-u64-u32 (combine.rules:8), select-mad (select_vector.rules:40)".
class Explainer {
 public:
  explicit Explainer(const ir::Source& source);
  std::string explain(const dag::Trace& trace, dag::Trace::Origin origin) const;

 private:
  std::vector<ir::Location> line_starts_;
};

}  // namespace gcnisel::amdgpu
