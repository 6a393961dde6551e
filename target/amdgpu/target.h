// The AMD GPU back end, as the driver sees it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "driver/target.h"
#include "target/amdgpu/emit/function_code.h"
#include "target/amdgpu/options.h"
#include "target/amdgpu/pipeline.h"

namespace gcnisel::amdgpu {

class Target final : public driver::Target {
 public:
  // For the next modules.
  void set_options(Options options) { work_.options = std::move(options); }

  std::vector<driver::Pass> passes() const override { return all_passes(); }
  std::vector<const dag::RuleInfo*> rules() const override { return all_rules(); }
  std::unique_ptr<driver::Pipeline> make_pipeline() override { return amdgpu::make_pipeline(work_); }
  absl::StatusOr<std::vector<const ir::Function*>> begin_module(const ir::Module& module,
                                                                const driver::Options& options,
                                                                std::vector<ir::Report>& warnings) override;
  absl::StatusOr<std::string> finish_module(std::vector<ir::Report>& warnings) override;

  // Of the last module. Taking its functions frees their code.
  const Subtarget& subtarget() const { return work_.subtarget; }
  std::vector<FunctionCode> take_functions() { return std::move(work_.functions); }

 private:
  const ir::Module* module_ = nullptr;
  ModuleWork work_;
};

}  // namespace gcnisel::amdgpu
