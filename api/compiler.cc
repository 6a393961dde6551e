#include "gcnisel/compiler.h"

#include <new>

#include "api/back_end.h"
#include "api/contents.h"
#include "ir/link/link.h"
#include "target/amdgpu/dialect/dialect.h"

#define GCNISEL_TEXT_OF(x) #x
#define GCNISEL_DOTTED(a, b, c) GCNISEL_TEXT_OF(a) "." GCNISEL_TEXT_OF(b) "." GCNISEL_TEXT_OF(c)

namespace gcnisel {

const char* version() noexcept {
  return GCNISEL_DOTTED(GCNISEL_VERSION_MAJOR, GCNISEL_VERSION_MINOR, GCNISEL_VERSION_PATCH);
}

struct Compiler::State {
  absl::StatusOr<Result> compile(const std::shared_ptr<const ir::Module>& module, const Options& options) {
    if (back_end == nullptr) back_end = std::make_unique<BackEnd>();
    if (libraries.empty()) return back_end->compile(*module, options);
    const absl::StatusOr<ir::Module> linked = ir::link({&module, 1}, libraries, amdgpu::dialect());
    return linked.ok() ? back_end->compile(*linked, options) : linked.status();
  }

  std::unique_ptr<BackEnd> back_end;
  std::vector<ir::Library> libraries;
};

Compiler::Compiler() noexcept = default;
Compiler::Compiler(Compiler&&) noexcept = default;
Compiler& Compiler::operator=(Compiler&&) noexcept = default;
Compiler::~Compiler() = default;

std::optional<Diagnostic> Compiler::add_library(std::string contents, std::string name) noexcept try {
  const DefaultFloatEnvironment environment;
  absl::StatusOr<ir::Library> library = ir::Library::read({std::move(name), std::move(contents)}, amdgpu::dialect());
  if (!library.ok()) return error_of(library.status());
  if (state_ == nullptr) state_ = std::make_unique<State>();
  state_->libraries.push_back(*std::move(library));
  return std::nullopt;
} catch (const std::bad_alloc&) {
  return out_of_memory();
}

Result Compiler::compile(const Module& module, const Options& options) noexcept {
  const DefaultFloatEnvironment environment;
  Result failure;
  try {
    if (!module.ok()) {
      failure.diagnostics.push_back(*module.error());
      return failure;
    }
    if (state_ == nullptr) state_ = std::make_unique<State>();
    absl::StatusOr<Result> result = state_->compile({module.contents_, &module.contents_->module}, options);
    if (result.ok()) return *std::move(result);
    failure.diagnostics.push_back(error_of(result.status()));
  } catch (const std::bad_alloc&) {
    // The passes may have stopped half way, and their memory makes room for the diagnostic.
    if (state_ != nullptr) state_->back_end.reset();
    failure.diagnostics.push_back(out_of_memory());
  }
  return failure;
}

std::vector<std::string> gpu_names() noexcept try {
  std::vector<std::string> names;
  for (const amdgpu::Gpu& gpu : amdgpu::all_gpus()) names.emplace_back(gpu.name);
  return names;
} catch (const std::bad_alloc&) {
  return {};
}

}  // namespace gcnisel
