#include "driver/pass_manager.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "dag/dot.h"
#include "dag/inspect.h"
#include "ir/text/printer.h"
#include "ir/verifier.h"

namespace gcnisel::driver {

machine::Stage stage_of(Form machine_code) {
  switch (machine_code) {
    case Form::Ssa: return machine::Stage::Ssa;
    case Form::Allocated: return machine::Stage::Allocated;
    default: return machine::Stage::Final;
  }
}

void PassManager::begin_module(const Batch& batch) {
  const Options& options = batch.options;
  batch_ = &batch;
  is_watched_ = options.verify_each || options.time_passes || options.explain || options.stops_early() ||
                !options.print_after.empty() || !options.disabled_passes.empty();
  times_.clear();
  trace_.reset();
  if (options.explain || options.count_rules || !batch.disabled_rules.empty()) trace_.emplace(batch.disabled_rules);
}

absl::Status PassManager::compile(const ir::Function& function, size_t number, std::string& last_form) {
  const Options& options = batch_->options;
  signature_ = &function.signature;
  last_form_ = &last_form;
  last_pass_ = options.stop_after;
  if (last_pass_.empty() && options.file_type == FileType::Dot) {
    last_pass_ = batch_->passes.names_that_give(Form::Dag).back();
  }
  if (options.time_passes) start_ = Clock::now();
  const absl::Status status = run_passes(function, number);
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

absl::Status PassManager::run_passes(const ir::Function& function, size_t number) {
  ir::PrepareOptions& prepare_options = pipeline_->begin_function(function.signature);
  prepare_options.optimize = batch_->options.optimize;
  prepare_options.contraction = batch_->options.contraction;
  prepare_options.observer = is_watched_ ? this : static_cast<ir::PassObserver*>(nullptr);
  if (absl::Status status = preparer_.prepare(batch_->module, function, prepare_options); !status.ok()) return status;
  // A pass on IR runs only where a function needs it, so the last one stands in for one that never came.
  if (!last_pass_.empty() && batch_->passes.find(last_pass_)->gives == Form::Ir) {
    last_pass_ = ir::Preparer::kLayOut;
    return after_pass(last_pass_, preparer_.result().function);
  }
  lap("analyse");

  code_.clear();
  const ir::LineMap& lines = preparer_.result().function.lines;
  const bool wants_lines = !lines.empty() && !batch_->options.strip_debug;
  dag::Trace* trace = trace_ ? &*trace_ : wants_lines ? &line_trace_ : nullptr;
  const Job job{batch_->module, function.signature, &preparer_.result(), code_, trace, number, wants_lines};
  if (!pipeline_->begin_passes(job)) return absl::OkStatus();
  if (absl::Status status = run_target_passes(job); !status.ok()) return status;

  absl::Status status = pipeline_->emit(job, [&](const machine::Instr& instr) {
    return batch_->explainer && trace_ ? batch_->explainer->explain(*trace_, instr.origin, lines) : std::string();
  });
  lap("emit");
  return status;
}

absl::Status PassManager::run_target_passes(const Job& job) {
  const std::span<const Pass> passes = batch_->passes.of_target();
  for (size_t index = 0; index < passes.size(); ++index) {
    if (!is_watched_ || !is_disabled(passes[index].name)) {
      absl::Status status = pipeline_->run_pass(index, job);
      if (!status.ok()) return index == 0 ? status : job.module.error_at(job.signature, std::string(status.message()));
    }
    if (!is_watched_) continue;
    if (absl::Status status = after_target_pass(passes[index]); !status.ok()) return status;
  }
  return absl::OkStatus();
}

bool PassManager::is_disabled(std::string_view name) const {
  return std::ranges::count(batch_->options.disabled_passes, name) != 0;
}

absl::Status PassManager::after_pass(std::string_view name, const ir::Function& function) {
  const ir::Module& module = batch_->module;
  return inspect(
      name, [&] { return ir::print(module, function.resolved()); },
      [&] { return ir::verify(module, function.resolved()); });
}

absl::Status PassManager::after_target_pass(const Pass& pass) {
  if (pass.gives == Form::Dag) {
    const dag::Graph& graph = pipeline_->graph();
    const bool draws = batch_->options.file_type == FileType::Dot;
    return inspect(
        pass.name, [&] { return draws ? dag::to_dot(graph) : dag::print(graph); }, [&] { return dag::verify(graph); });
  }
  credit_new_instrs_to(pass.name);
  return inspect(
      pass.name, [&] { return machine::print(code_, pipeline_->dialect()); },
      [&] { return machine::verify(code_, stage_of(pass.gives), pipeline_->dialect()); });
}

void PassManager::credit_new_instrs_to(std::string_view pass) {
  if (!batch_->options.explain || !trace_) return;
  const dag::Trace::Origin this_pass = trace_->origin_in_pass(pass);
  for (machine::Block& block : code_.blocks()) {
    for (machine::Instr& instr : block.instrs) {
      if (instr.origin == dag::Trace::kNoOrigin) instr.origin = this_pass;
    }
  }
}

// Stopping unwinds the passes as an error would, with the code kCancelled.
absl::Status PassManager::inspect(std::string_view name, absl::FunctionRef<std::string()> print,
                                  absl::FunctionRef<absl::Status()> verify) {
  lap(name);
  const Options& options = batch_->options;
  const auto with_heading = [&] {
    return absl::StrCat("; after ", std::string(name), ": ", signature_->name, "\n", print(), "\n");
  };
  const auto is_meant = [&](const std::string& wanted) { return wanted == name || wanted == "all"; };
  if (options.print && std::ranges::any_of(options.print_after, is_meant)) options.print(with_heading());
  if (const absl::Status status = options.verify_each ? verify() : absl::OkStatus(); !status.ok()) {
    return batch_->module.error_at(
        *signature_, absl::StrCat("internal error: '", signature_->name, "' is malformed after ", std::string(name),
                                  "\nnote: ", status.message()));
  }
  if (name == last_pass_) {
    *last_form_ = options.file_type == FileType::Dot ? print() : with_heading();
    return absl::CancelledError();
  }
  if (options.time_passes) start_ = Clock::now();
  return absl::OkStatus();
}

void PassManager::lap(std::string_view name) {
  if (!batch_->options.time_passes) return;
  add_time(times_, name, Clock::now() - start_);
  start_ = Clock::now();
}

}  // namespace gcnisel::driver
