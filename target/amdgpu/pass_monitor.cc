#include "target/amdgpu/pass_monitor.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ir/text/printer.h"
#include "ir/verifier.h"

namespace gcnisel::amdgpu {

void add_time(std::vector<PassTime>& times, PassTime time) {
  const auto found = std::ranges::find(times, time.name, &PassTime::name);
  if (found == times.end()) return times.push_back(time);
  found->time += time.time;
}

void PassMonitor::lap(std::string_view name) {
  if (options_.time_passes) add_time(times_, {name, Clock::now() - start_});
  start_ = Clock::now();
}

absl::Status PassMonitor::after_pass(std::string_view name, const ir::Function& function) {
  return after_pass(
      name, [&] { return ir::print(module_, function); }, [&] { return ir::verify(module_, function); });
}

absl::Status PassMonitor::after_pass(std::string_view name, absl::FunctionRef<std::string()> print,
                                     absl::FunctionRef<absl::Status()> verify) {
  lap(name);
  const auto is_meant = [&](const std::string& wanted) { return wanted == name || wanted == "all"; };
  if (options_.print && std::ranges::any_of(options_.print_after, is_meant)) {
    options_.print(absl::StrCat("; after ", std::string(name), ": ", function_.name, "\n", print(), "\n"));
  }
  if (const absl::Status status = options_.verify_each ? verify() : absl::OkStatus(); !status.ok()) {
    return module_.error_at(function_, absl::StrCat("internal error: '", function_.name, "' is malformed after ",
                                                    std::string(name), "\nnote: ", status.message()));
  }
  start_ = Clock::now();
  return absl::OkStatus();
}

}  // namespace gcnisel::amdgpu
