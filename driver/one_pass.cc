#include "driver/one_pass.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "driver/pass_manager.h"
#include "ir/text/printer.h"

namespace gcnisel::driver {
namespace {

absl::StatusOr<std::string> run_ir_pass(Pipeline& pipeline, const Pass& pass, ir::Module& module) {
  ir::Preparer preparer;
  for (ir::Function& function : module.functions) {
    if (!ir::is_emitted(function)) continue;
    absl::Status status = preparer.run_pass(pass.name, module, function, pipeline.begin_function(function.signature));
    if (!status.ok()) return status;
    function = preparer.result().function;
  }
  return ir::print(module);
}

// The module holds only the text.
absl::StatusOr<std::string> run_machine_pass(Pipeline& pipeline, const PassList& passes, const Pass& pass,
                                             const ir::Module& module) {
  ir::Signature signature;
  pipeline.begin_function(signature);
  absl::StatusOr<std::vector<machine::TextFunction>> functions =
      machine::read_functions(module.source, pipeline.dialect());
  if (!functions.ok()) return functions.status();

  std::string out;
  for (auto& [heading, location, is_kernel, code] : *functions) {
    signature.is_kernel = is_kernel;
    pipeline.begin_function(signature);
    absl::Status status = machine::verify(code, stage_of(passes.needs(pass)), pipeline.dialect());
    if (status.ok()) status = pipeline.run_pass(&pass - passes.of_target().data(), {module, signature, nullptr, code});
    if (status.ok()) status = machine::verify(code, stage_of(pass.gives), pipeline.dialect());
    if (!status.ok()) return module.source.error(location, std::string(status.message()));
    absl::StrAppend(&out, out.empty() ? "" : "\n", heading, "\n", machine::print(code, pipeline.dialect()));
  }
  return out;
}

}  // namespace

absl::StatusOr<std::string> run_one_pass(Target& target, std::string_view name, ir::Source source,
                                         ModuleReader read_module) {
  const PassList passes(target);
  const Pass* const pass = passes.find(name);
  if (pass == nullptr || (pass->gives != Form::Ir && !is_machine_code(passes.needs(*pass)))) {
    return absl::InvalidArgumentError(absl::StrCat("'", std::string(name), "' is no pass on IR or on machine text"));
  }
  absl::StatusOr<ir::Module> module = ir::Module();
  if (pass->gives == Form::Ir) {
    module = read_module(std::move(source));
  } else {
    module->source = std::move(source);
  }
  if (!module.ok()) return module.status();

  const Options options;
  std::vector<ir::Report> warnings;
  if (const auto begun = target.begin_module(*module, options, warnings); !begun.ok()) return begun.status();
  const std::unique_ptr<Pipeline> pipeline = target.make_pipeline();
  return pass->gives == Form::Ir ? run_ir_pass(*pipeline, *pass, *module)
                                 : run_machine_pass(*pipeline, passes, *pass, *module);
}

}  // namespace gcnisel::driver
