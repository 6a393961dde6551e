// The observer behind -time-passes, -print-after and -verify-each.
#pragma once

#include <chrono>
#include <vector>

#include "ir/prepare/prepare.h"
#include "target/amdgpu/compiler.h"
#include "target/amdgpu/pass_observer.h"

namespace gcnisel::amdgpu {

void add_time(std::vector<PassTime>& times, PassTime time);

// Watches the passes of one function. Printing and verifying don't count as a pass's time.
class PassMonitor final : public PassObserver, public ir::PassObserver {
 public:
  static bool is_wanted(const CompileOptions& options) {
    return options.verify_each || options.time_passes || !options.print_after.empty();
  }

  PassMonitor(const ir::Module& module, const ir::Signature& function, const CompileOptions& options,
              std::vector<PassTime>& times)
      : module_(module), function_(function), options_(options), times_(times) {}

  absl::Status after_pass(std::string_view name, const ir::Function& function) override;
  absl::Status after_pass(std::string_view name, absl::FunctionRef<std::string()> print,
                          absl::FunctionRef<absl::Status()> verify) override;

  // Books the time since the last pass under this name.
  void lap(std::string_view name);

 private:
  using Clock = std::chrono::steady_clock;

  const ir::Module& module_;
  const ir::Signature& function_;
  const CompileOptions& options_;
  std::vector<PassTime>& times_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace gcnisel::amdgpu
