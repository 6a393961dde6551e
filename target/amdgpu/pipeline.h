// The passes from prepared IR to machine code that is ready to emit, in their order.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "driver/target.h"
#include "target/amdgpu/emit/function_code.h"
#include "target/amdgpu/lower/module_calls.h"
#include "target/amdgpu/options.h"

namespace gcnisel::amdgpu {

// What the pipelines of all threads share. Each writes only the elements of `functions` that are its own.
struct ModuleWork {
  Options options;
  Subtarget subtarget;
  driver::FileType file_type = driver::FileType::Assembly;
  bool has_kernel = false;
  std::optional<ModuleCalls> calls;
  std::vector<ir::FunctionId> ids;      // Of `functions`, in the module.
  std::vector<FunctionCode> functions;  // One that is left out has no signature.
};

std::unique_ptr<driver::Pipeline> make_pipeline(ModuleWork& work);

std::vector<driver::Pass> all_passes();
std::vector<const dag::RuleInfo*> all_rules();

}  // namespace gcnisel::amdgpu
