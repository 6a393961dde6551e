#include "target/amdgpu/one_pass.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ir/text/printer.h"
#include "ir/text/reader.h"
#include "target/amdgpu/intrinsics/intrinsics.h"
#include "target/amdgpu/machine_text.h"
#include "target/amdgpu/pipeline.h"
#include "target/amdgpu/request.h"
#include "target/amdgpu/select/atomics.h"

namespace gcnisel::amdgpu {
namespace {

absl::StatusOr<std::string> run_ir_pass(std::string_view name, ir::Source source, const Options& options) {
  absl::StatusOr<ir::Module> module = ir::read_module(std::move(source), intrinsics());
  if (!module.ok()) return module.status();
  const absl::StatusOr<Request> request = make_request(*module, options);
  if (!request.ok()) return request.status();

  ir::PrepareOptions prepare_options;
  prepare_options.atomics = native_atomics(request->subtarget);
  ir::Preparer preparer;
  for (ir::Function& function : module->functions) {
    if (!ir::is_emitted(function)) continue;
    if (absl::Status status = preparer.run_pass(name, *module, function, prepare_options); !status.ok()) return status;
    function = preparer.result().function;
  }
  return ir::print(*module);
}

absl::StatusOr<std::string> run_machine_pass(std::string_view name, const ir::Source& source, const Options& options) {
  const absl::StatusOr<Request> request = make_request({}, options);
  if (!request.ok()) return request.status();
  absl::StatusOr<std::vector<MachineTextFunction>> functions = read_machine_text(source, request->subtarget);
  if (!functions.ok()) return functions.status();

  Pipeline pipeline(request->subtarget);
  std::string out;
  for (auto& [heading, location, is_kernel, function] : *functions) {
    FunctionInfo info;
    const absl::Status status = pipeline.run_pass(name, is_kernel, function, info);
    if (!status.ok()) return source.error(location, std::string(status.message()));
    absl::StrAppend(&out, out.empty() ? "" : "\n", heading, "\n", print_machine_function(function, request->subtarget));
  }
  return out;
}

}  // namespace

absl::StatusOr<std::string> run_one_pass(std::string_view name, ir::Source source, const Options& options) {
  if (std::ranges::count(ir::Preparer::pass_names(), name) != 0) return run_ir_pass(name, std::move(source), options);
  if (std::ranges::count(Pipeline::pass_names(kMachinePass), name) != 0) return run_machine_pass(name, source, options);
  return absl::InvalidArgumentError(absl::StrCat("'", std::string(name), "' is no pass on IR or on machine text"));
}

}  // namespace gcnisel::amdgpu
