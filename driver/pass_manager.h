// Takes one function after another through the passes on IR, on the DAG and on machine code.
//
// Every pass, whatever its form, is disabled, timed, printed, verified and stopped after here. The IR's passes choose
// their own order by what they find, so they report in as to an observer. The target's run in the order of its table.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "dag/trace.h"
#include "driver/explainer.h"
#include "driver/options.h"
#include "driver/pass_list.h"
#include "driver/statistics.h"
#include "driver/target.h"
#include "isel/machine/text/verifier.h"

namespace gcnisel::driver {

// What the threads of one compilation share, and only read.
struct Batch {
  const ir::Module& module;
  const Options& options;
  const PassList& passes;
  std::vector<const dag::RuleInfo*> disabled_rules = {};
  std::optional<Explainer> explainer = {};
};

machine::Stage stage_of(Form machine_code);

// One for each thread.
class PassManager final : private ir::PassObserver {
 public:
  explicit PassManager(Target& target) : pipeline_(target.make_pipeline()) {}

  void begin_module(const Batch& batch);

  // If the options stop early, `last_form` gets the function as their pass has left it, and nothing is emitted.
  absl::Status compile(const ir::Function& function, size_t number, std::string& last_form);

  // Over the module's functions on this thread.
  std::span<const PassTime> times() const { return times_; }
  const dag::Trace* trace() const { return trace_ ? &*trace_ : nullptr; }

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status run_passes(const ir::Function& function, size_t number);
  absl::Status run_target_passes(const Job& job);

  bool is_disabled(std::string_view name) const override;
  absl::Status after_pass(std::string_view name, const ir::Function& function) override;
  absl::Status after_target_pass(const Pass& pass);
  void credit_new_instrs_to(std::string_view pass);
  absl::Status inspect(std::string_view name, absl::FunctionRef<std::string()> print,
                       absl::FunctionRef<absl::Status()> verify);
  // Books the time since the last pass under this name. Printing and verifying don't count.
  void lap(std::string_view name);

  std::unique_ptr<Pipeline> pipeline_;
  ir::Preparer preparer_;
  machine::Function code_;

  const Batch* batch_ = nullptr;
  bool is_watched_ = false;  // If not, the passes run with nothing in between.
  std::vector<PassTime> times_;
  std::optional<dag::Trace> trace_;  // If the options ask about rules.
  dag::Trace line_trace_;            // Otherwise, for a function that gets a line table.

  const ir::Signature* signature_ = nullptr;
  std::string_view last_pass_;
  std::string* last_form_ = nullptr;
  Clock::time_point start_;
};

}  // namespace gcnisel::driver
