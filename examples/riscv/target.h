// RV32IM as the driver sees it: the table of passes, and the joining of functions and variables.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/target.h"
#include "ir/prepare/call_plan.h"

namespace gcnisel::riscv {

class Target final : public driver::Target {
 public:
  std::vector<driver::Pass> passes() const override;
  std::vector<const dag::RuleInfo*> rules() const override;
  std::unique_ptr<driver::Pipeline> make_pipeline() override;
  absl::StatusOr<std::vector<const ir::Function*>> begin_module(const ir::Module& module,
                                                                const driver::Options& options,
                                                                std::vector<ir::Report>& warnings) override;
  absl::StatusOr<std::string> finish_module(std::vector<ir::Report>& warnings) override;

 private:
  const ir::Module* module_ = nullptr;
  std::optional<ir::CallPlan> calls_;
  std::vector<std::string> functions_;  // Their assembly.
};

}  // namespace gcnisel::riscv
