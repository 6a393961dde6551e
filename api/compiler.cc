#include "gcnisel/compiler.h"

#include <new>

#include "api/back_end.h"
#include "api/contents.h"

#define GCNISEL_TEXT_OF(x) #x
#define GCNISEL_DOTTED(a, b, c) GCNISEL_TEXT_OF(a) "." GCNISEL_TEXT_OF(b) "." GCNISEL_TEXT_OF(c)

namespace gcnisel {

const char* version() noexcept {
  return GCNISEL_DOTTED(GCNISEL_VERSION_MAJOR, GCNISEL_VERSION_MINOR, GCNISEL_VERSION_PATCH);
}

struct Compiler::State {
  BackEnd back_end;
};

Compiler::Compiler() noexcept = default;
Compiler::Compiler(Compiler&&) noexcept = default;
Compiler& Compiler::operator=(Compiler&&) noexcept = default;
Compiler::~Compiler() = default;

Result Compiler::compile(const Module& module, const Options& options) noexcept {
  const DefaultFloatEnvironment environment;
  Result failure;
  try {
    if (!module.ok()) {
      failure.diagnostics.push_back(*module.error());
      return failure;
    }
    if (state_ == nullptr) state_ = std::make_unique<State>();
    absl::StatusOr<Result> result = state_->back_end.compile(module.contents_->module, options);
    if (result.ok()) return *std::move(result);
    failure.diagnostics.push_back(error_of(result.status()));
  } catch (const std::bad_alloc&) {
    // The passes may have stopped half way, and their memory makes room for the diagnostic.
    state_.reset();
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
