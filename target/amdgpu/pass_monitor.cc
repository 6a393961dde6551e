#include "target/amdgpu/pass_monitor.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "dag/dot.h"
#include "dag/inspect.h"
#include "dag/trace.h"
#include "ir/text/printer.h"
#include "ir/verifier.h"
#include "target/amdgpu/machine_text.h"

namespace gcnisel::amdgpu {

void add_time(std::vector<PassTime>& times, std::string_view name, std::chrono::nanoseconds time) {
  const auto found = std::ranges::find(times, name, &PassTime::name);
  if (found == times.end()) return times.push_back({std::string(name), time});
  found->time += time;
}

PassMonitor::PassMonitor(const ir::Module& module, const ir::Signature& function, const Subtarget& subtarget,
                         const Options& options, dag::Trace* trace, std::vector<PassTime>& times)
    : module_(module), function_(function), subtarget_(subtarget), options_(options), trace_(trace), times_(times) {
  last_pass_ = options.stop_after;
  if (last_pass_.empty() && options.file_type == FileType::Dot) last_pass_ = Pipeline::pass_names(kDagPass).back();
}

void PassMonitor::lap(std::string_view name) {
  if (!options_.time_passes) return;
  add_time(times_, name, Clock::now() - start_);
  start_ = Clock::now();
}

absl::Status PassMonitor::after_pass(std::string_view name, const ir::Function& function) {
  // A pass on IR runs only where a function needs it, so the last one stands in for one that never came.
  const std::span<const std::string_view> ir_passes = ir::Preparer::pass_names();
  if (name == ir::Preparer::kLayOut && std::ranges::count(ir_passes, last_pass_) != 0) last_pass_ = name;
  return inspect(
      name, [&] { return ir::print(module_, function); }, [&] { return ir::verify(module_, function); });
}

absl::Status PassMonitor::after_pass(std::string_view name, const dag::Graph& graph) {
  return inspect(
      name, [&] { return options_.file_type == FileType::Dot ? dag::to_dot(graph) : dag::print(graph); },
      [&] { return dag::verify(graph); });
}

absl::Status PassMonitor::after_pass(std::string_view name, machine::Function& function, machine::Stage stage) {
  if (options_.explain) {
    const dag::Trace::Origin this_pass = trace_->origin_in_pass(name);
    for (machine::Block& block : function.blocks()) {
      for (machine::Instr& instr : block.instrs) {
        if (instr.origin == dag::Trace::kNoOrigin) instr.origin = this_pass;
      }
    }
  }
  return inspect(
      name, [&] { return print_machine_function(function, subtarget_); },
      [&] { return verify_machine_function(function, stage, subtarget_); });
}

absl::Status PassMonitor::inspect(std::string_view name, absl::FunctionRef<std::string()> print,
                                  absl::FunctionRef<absl::Status()> verify) {
  lap(name);
  const auto heading = [&] { return absl::StrCat("; after ", std::string(name), ": ", function_.name, "\n"); };
  const auto is_meant = [&](const std::string& wanted) { return wanted == name || wanted == "all"; };
  if (options_.print && std::ranges::any_of(options_.print_after, is_meant)) options_.print(heading() + print() + "\n");
  if (const absl::Status status = options_.verify_each ? verify() : absl::OkStatus(); !status.ok()) {
    return module_.error_at(function_, absl::StrCat("internal error: '", function_.name, "' is malformed after ",
                                                    std::string(name), "\nnote: ", status.message()));
  }
  if (name == last_pass_) {
    last_form = options_.file_type == FileType::Dot ? print() : heading() + print() + "\n";
    return absl::CancelledError();
  }
  start_ = Clock::now();
  return absl::OkStatus();
}

}  // namespace gcnisel::amdgpu
