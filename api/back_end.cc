#include "api/back_end.h"

#include <optional>
#include <utility>

#include "api/kernel_reports.h"
#include "driver/one_pass.h"
#include "ir/text/reader.h"
#include "target/amdgpu/dialect/dialect.h"

namespace gcnisel {
namespace {

static_assert(int(FileType::Relocatable) == int(driver::FileType::Relocatable) &&
              int(FileType::CodeObject) == int(driver::FileType::Loadable) &&
              int(FileType::Dot) == int(driver::FileType::Dot));
static_assert(int(Contraction::Fast) == int(ir::Contraction::Fast) &&
              int(Contraction::Off) == int(ir::Contraction::Off));

driver::Options for_driver(const Options& options) {
  return {.file_type = static_cast<driver::FileType>(options.file_type),
          .optimize = options.optimize,
          .contraction = static_cast<ir::Contraction>(options.contraction),
          .threads = options.threads,
          .strip_debug = options.strip_debug,
          .explain = options.explain,
          .count_rules = options.count_rules,
          .time_passes = options.time_passes,
          .verify_each = options.verify_each,
          .stop_after = options.stop_after,
          .disabled_rules = options.disabled_rules,
          .disabled_passes = options.disabled_passes,
          .print_after = options.print_after,
          .print = options.print};
}

std::optional<ir::DenormalMode> mode_of(Denormals denormals) {
  if (denormals == Denormals::Unstated) return std::nullopt;
  const bool flushes = denormals == Denormals::Flush;
  return ir::DenormalMode{.flush_results = flushes, .flush_inputs = flushes};
}

amdgpu::Options for_target(const Options& options) {
  return {.gpu = options.gpu,
          .features = options.features,
          .limits = {.min_waves = options.min_waves, .max_vgprs = options.max_vgprs, .max_sgprs = options.max_sgprs},
          .code_object_version = options.code_object_version,
          .denormals = mode_of(options.denormals),
          .denormals_f32 = mode_of(options.denormals_f32)};
}

}  // namespace

absl::StatusOr<Result> BackEnd::compile(const ir::Module& module, const Options& options) {
  const driver::Options driver_options = for_driver(options);
  if (static_cast<size_t>(options.file_type) >= driver::kNumFileTypes) {
    return absl::InvalidArgumentError("unknown file type");
  }
  target_.set_options(for_target(options));
  absl::StatusOr<driver::Result> made = driver_.compile(module, driver_options);
  if (!made.ok()) return made.status();

  Result result;
  result.output = std::move(made->output);
  result.gpu = target_.subtarget().target_id();
  for (ir::Report& warning : made->warnings) {
    result.diagnostics.push_back(make_diagnostic(Severity::Warning, std::move(warning)));
  }
  if (!driver_options.stops_early()) report_kernels(module, target_.take_functions(), result);
  for (const auto& [rule, count] : made->rules) {
    result.rules.push_back({std::string(rule->name), std::string(rule->file), rule->line, count});
  }
  for (auto& [name, time] : made->times) result.times.push_back({std::move(name), time});
  return result;
}

absl::StatusOr<std::string> BackEnd::run_one_pass(std::string_view name, ir::Source source, const Options& options) {
  target_.set_options(for_target(options));
  return driver::run_one_pass(target_, name, std::move(source),
                              [](ir::Source text) { return ir::read_module(std::move(text), amdgpu::dialect()); });
}

Diagnostic make_diagnostic(Severity severity, ir::Report report) {
  return {severity,      std::move(report.file),    report.line,
          report.column, std::move(report.message), std::move(report.text)};
}

}  // namespace gcnisel
