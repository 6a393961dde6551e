// Compiles whole modules for a target, with their functions spread over threads.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/options.h"
#include "driver/pass_list.h"
#include "driver/statistics.h"
#include "driver/target.h"
#include "ir/module.h"

namespace gcnisel::driver {

class PassManager;

struct Result {
  std::string output;
  std::vector<ir::Report> warnings;
  std::vector<RuleCount> rules;  // With Options::count_rules.
  std::vector<PassTime> times;   // With Options::time_passes: summed over functions and threads.
};

// Keeps its storage, so a second compilation is faster. The target must outlive it, and serve no other Driver.
class Driver {
 public:
  explicit Driver(Target& target);
  ~Driver();

  // The module must be verified. The output doesn't depend on the number of threads.
  absl::StatusOr<Result> compile(const ir::Module& module, const Options& options);

 private:
  void collect_statistics(size_t num_threads, const Options& options, Result& result) const;

  Target& target_;
  PassList passes_;
  std::vector<std::unique_ptr<PassManager>> managers_;  // By thread.
};

}  // namespace gcnisel::driver
