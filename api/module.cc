#include "gcnisel/module.h"

#include <new>

#include "api/back_end.h"
#include "api/contents.h"
#include "ir/bitcode/reader.h"
#include "ir/link/link.h"
#include "ir/text/printer.h"
#include "ir/text/reader.h"
#include "target/amdgpu/dialect/dialect.h"

namespace gcnisel {

Diagnostic error_of(const absl::Status& status) { return make_diagnostic(Severity::Error, ir::report_of(status)); }

// Strings this short lie within the object.
Diagnostic out_of_memory() noexcept { return {Severity::Error, "", 0, 0, "out of memory", "out of memory"}; }

Module Module::parse(std::string text, std::string name, unsigned threads) noexcept try {
  const DefaultFloatEnvironment environment;
  ir::Source source{std::move(name), std::move(text)};
  return Module(Contents::of(source.is_bitcode() ? ir::read_bitcode(std::move(source), amdgpu::dialect())
                                                 : ir::read_module(std::move(source), amdgpu::dialect(), threads)));
} catch (const std::bad_alloc&) {
  return Module(nullptr);
}

Module Module::link(const std::vector<Module>& modules) noexcept try {
  const DefaultFloatEnvironment environment;
  std::vector<std::shared_ptr<const ir::Module>> inputs;
  for (const Module& module : modules) {
    if (!module.ok() || modules.size() == 1) return module;
    inputs.emplace_back(module.contents_, &module.contents_->module);
  }
  return Module(Contents::of(ir::link(inputs, {}, amdgpu::dialect())));
} catch (const std::bad_alloc&) {
  return Module(nullptr);
}

std::shared_ptr<const Module::Contents> Module::Contents::of(absl::StatusOr<ir::Module> module) {
  return std::make_shared<Contents>(module.ok() ? Contents{*std::move(module), std::nullopt}
                                                : Contents{{}, error_of(module.status())});
}

const Diagnostic* Module::error() const noexcept {
  static const Diagnostic kNoContents = out_of_memory();
  if (contents_ == nullptr) return &kNoContents;
  return contents_->error ? &*contents_->error : nullptr;
}

std::string Module::text() const noexcept try {
  const DefaultFloatEnvironment environment;
  return ok() ? ir::print(contents_->module) : "";
} catch (const std::bad_alloc&) {
  return {};
}

}  // namespace gcnisel
