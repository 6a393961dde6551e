#include "target/amdgpu/request.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/prepare/prepare.h"
#include "target/amdgpu/pipeline.h"

namespace gcnisel::amdgpu {
namespace {

constexpr std::string_view kDefaultGpu = "gfx900";

template <typename... Parts>
absl::Status bad_option(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

bool is_among(std::string_view name, const std::vector<std::string_view>& names) {
  return std::ranges::count(names, name) != 0;
}

std::string listed(const std::vector<std::string_view>& names) {
  return absl::StrJoin(names, ", ", [](std::string* out, std::string_view name) { *out += name; });
}

absl::StatusOr<Subtarget> choose_gpu(const ir::Module& module, const Options& options,
                                     std::vector<Diagnostic>& warnings) {
  absl::StatusOr<Subtarget> subtarget = find_subtarget(options.gpu.empty() ? kDefaultGpu : options.gpu);
  bool is_decided = !options.gpu.empty();
  for (const ir::Function& function : module.functions) {
    const std::string& wish = function.signature.attributes.target_cpu;
    if (!subtarget.ok() || !ir::is_emitted(function) || wish.empty() || wish.starts_with("generic")) continue;
    const absl::StatusOr<Subtarget> wished = find_subtarget(wish);
    if (!is_decided) {
      if (!wished.ok()) return module.error_at(function.signature, std::string(wished.status().message()));
      subtarget = wished;
      is_decided = true;
    } else if (!wished.ok() || wished->name != subtarget->name) {
      warnings.push_back(warning_at(
          module, function.signature,
          absl::StrCat("compiling for ", subtarget->target_id(), ", though \"target-cpu\" asks for ", wish)));
      break;
    }
  }
  return subtarget;
}

absl::Status check_pass_name(const std::string& name) {
  return is_among(name, all_pass_names()) ? absl::OkStatus()
                                          : bad_option("unknown pass '", name, "'; -print-after=help lists them");
}

absl::Status check_passes(const Options& options) {
  absl::Status status = options.stop_after.empty() ? absl::OkStatus() : check_pass_name(options.stop_after);
  for (const std::string& name : options.print_after) {
    if (name != "all") status.Update(check_pass_name(name));
  }
  for (const std::string& name : options.disabled_passes) {
    status.Update(check_pass_name(name));
    if (is_among(name, optional_pass_names())) continue;
    status.Update(bad_option("the code would be wrong without '", name, "'\nhelp: the passes that can be disabled are ",
                             listed(optional_pass_names())));
  }
  return status;
}

absl::Status check_file_type(const Options& options) {
  if (options.file_type > FileType::Dot) return bad_option("unknown file type");
  const bool stops = !options.stop_after.empty();
  if (options.explain && (options.file_type != FileType::Assembly || stops)) {
    return bad_option("-explain comments finished assembly, so it goes with no other -filetype and no -stop-after");
  }
  if (!stops || options.file_type == FileType::Assembly) return absl::OkStatus();
  if (options.file_type != FileType::Dot) return bad_option("-stop-after writes text or DOT, not an object");
  if (is_among(options.stop_after, Pipeline::pass_names(kDagPass))) return absl::OkStatus();
  return bad_option("there is no DAG to draw after '", options.stop_after, "'\nhelp: stop after one of ",
                    listed(Pipeline::pass_names(kDagPass)));
}

}  // namespace

absl::StatusOr<Request> make_request(const ir::Module& module, const Options& options) {
  absl::Status status = check_passes(options);
  status.Update(check_file_type(options));
  if (!status.ok()) return status;

  Request request;
  const absl::StatusOr<Subtarget> subtarget = choose_gpu(module, options, request.warnings);
  if (!subtarget.ok()) return subtarget.status();
  request.subtarget = *subtarget;
  request.disabled_passes.assign(options.disabled_passes.begin(), options.disabled_passes.end());
  for (const std::string& name : options.disabled_rules) {
    const size_t before = request.disabled_rules.size();
    std::ranges::copy_if(all_rules(), std::back_inserter(request.disabled_rules),
                         [&](const dag::RuleInfo* rule) { return rule->name == name; });
    if (request.disabled_rules.size() == before) {
      return bad_option("unknown rule '", name, "'; -disable-rule=help lists them");
    }
  }
  return request;
}

ir::FunctionAttributes limited_attributes(const ir::Signature& signature, const Options& options) {
  ir::FunctionAttributes attributes = signature.attributes;
  if (!signature.is_kernel) return attributes;
  if (options.min_waves != 0) attributes.min_waves_per_eu = options.min_waves;
  if (options.max_vgprs != 0) attributes.max_vgprs = options.max_vgprs;
  if (options.max_sgprs != 0) attributes.max_sgprs = options.max_sgprs;
  return attributes;
}

std::vector<std::string_view> all_pass_names() {
  std::vector<std::string_view> names = Pipeline::pass_names(kAnyPass);
  names.insert(names.begin(), ir::Preparer::pass_names().begin(), ir::Preparer::pass_names().end());
  return names;
}

std::vector<std::string_view> optional_pass_names() {
  std::vector<std::string_view> names;
  std::ranges::copy_if(ir::Preparer::pass_names(), std::back_inserter(names), ir::Preparer::is_optimization);
  std::ranges::copy(Pipeline::pass_names(kOptionalPass), std::back_inserter(names));
  return names;
}

Diagnostic make_diagnostic(Severity severity, ir::Report report) {
  return {severity,      std::move(report.file),    report.line,
          report.column, std::move(report.message), std::move(report.text)};
}

Diagnostic warning_at(const ir::Module& module, const ir::Symbol& symbol, std::string_view message) {
  return make_diagnostic(Severity::Warning, module.source.report(symbol.location, "warning", message));
}

}  // namespace gcnisel::amdgpu
