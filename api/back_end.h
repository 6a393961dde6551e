// The driver and the AMD target, behind the public structs of options and results.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "driver/driver.h"
#include "gcnisel/options.h"
#include "gcnisel/result.h"
#include "ir/module.h"
#include "target/amdgpu/target.h"

namespace gcnisel {

// Keeps its storage, so a second compilation is faster. Separate ones share nothing.
class BackEnd {
 public:
  // The module must be verified. A result holds only warnings.
  absl::StatusOr<Result> compile(const ir::Module& module, const Options& options);

  // From IR or machine text to the same, as the pass needs. Only the options that choose the target count.
  absl::StatusOr<std::string> run_one_pass(std::string_view name, ir::Source source, const Options& options);

 private:
  amdgpu::Target target_;
  driver::Driver driver_{target_};
};

Diagnostic make_diagnostic(Severity severity, ir::Report report);

}  // namespace gcnisel
