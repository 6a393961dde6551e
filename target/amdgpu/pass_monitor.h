// Watches the passes of one function: behind -time-passes, -print-after, -verify-each, -stop-after and -explain.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "gcnisel/options.h"
#include "gcnisel/result.h"
#include "ir/prepare/prepare.h"
#include "target/amdgpu/pipeline.h"

namespace gcnisel::amdgpu {

void add_time(std::vector<PassTime>& times, std::string_view name, std::chrono::nanoseconds time);

// Printing and verifying don't count as a pass's time.
class PassMonitor final : public PassObserver, public ir::PassObserver {
 public:
  static bool is_wanted(const Options& options) {
    return options.verify_each || options.time_passes || options.explain || !options.print_after.empty() ||
           stops_early(options);
  }
  static bool stops_early(const Options& options) {
    return !options.stop_after.empty() || options.file_type == FileType::Dot;
  }

  PassMonitor(const ir::Module& module, const ir::Signature& function, const Subtarget& subtarget,
              const Options& options, dag::Trace* trace, std::vector<PassTime>& times);

  absl::Status after_pass(std::string_view name, const ir::Function& function) override;
  absl::Status after_pass(std::string_view name, const dag::Graph& graph) override;
  absl::Status after_pass(std::string_view name, machine::Function& function, machine::Stage stage) override;

  // Books the time since the last pass under this name.
  void lap(std::string_view name);

  // The function as the pass to stop after has left it. The monitor has then ended the compilation with an error.
  std::optional<std::string> last_form;

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status inspect(std::string_view name, absl::FunctionRef<std::string()> print,
                       absl::FunctionRef<absl::Status()> verify);

  const ir::Module& module_;
  const ir::Signature& function_;
  const Subtarget& subtarget_;
  const Options& options_;
  dag::Trace* trace_;
  std::vector<PassTime>& times_;
  std::string_view last_pass_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace gcnisel::amdgpu
