#include "target/amdgpu/target.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/call_resources.h"
#include "target/amdgpu/choose_subtarget.h"
#include "target/amdgpu/emit/emit.h"

namespace gcnisel::amdgpu {
namespace {

// Frontends export the device functions of HIP, and a twin of each OpenCL kernel, only for other parts of the program.
bool is_program_internal(const ir::Signature& signature) {
  return !signature.is_kernel && !signature.is_referenced &&
         (signature.visibility == ir::Visibility::Hidden || signature.name.starts_with("__clang_ocl_kern_imp_"));
}

// A function's code is for one size of wave. That of its callers counts where it is inlined.
absl::Status check_wave_sizes(const ir::Module& module, const ModuleWork& work) {
  if (!work.subtarget.has_wave32) return absl::OkStatus();
  const auto size_of = [&](ir::FunctionId id) {
    return subtarget_for(module.functions[id].signature, work.subtarget, work.options).wave_size();
  };
  for (ir::FunctionId caller = 0; caller < module.functions.size(); ++caller) {
    for (const ir::FunctionId callee : work.calls->plan().graph().callees(caller)) {
      if (!work.calls->gets_code(callee) || !work.calls->is_called(callee) || size_of(caller) == size_of(callee))
        continue;
      const ir::Signature& signature = module.functions[caller].signature;
      return module.error_at(
          signature, absl::StrCat("'", signature.name, "' has waves of ", size_of(caller), " lanes, and calls '",
                                  module.functions[callee].signature.name, "', which has waves of ", size_of(callee)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<const ir::Function*>> Target::begin_module(const ir::Module& module,
                                                                      const driver::Options& options,
                                                                      std::vector<ir::Report>& warnings) {
  const absl::StatusOr<Subtarget> subtarget = choose_subtarget(module, work_.options, warnings);
  if (!subtarget.ok()) return subtarget.status();
  module_ = &module;
  std::vector<bool> roots;
  for (const ir::Function& function : module.functions) {
    const bool is_unreachable =
        options.file_type == driver::FileType::Loadable && is_program_internal(function.signature);
    roots.push_back(ir::is_emitted(function) && !is_unreachable);
  }
  work_.calls.emplace(module, *subtarget, std::move(roots));
  work_.ids.clear();
  std::vector<const ir::Function*> sources;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    if (!work_.calls->gets_code(id)) continue;
    work_.ids.push_back(id);
    sources.push_back(&module.functions[id]);
  }
  work_.subtarget = *subtarget;
  if (absl::Status status = check_wave_sizes(module, work_); !status.ok()) return status;
  work_.file_type = options.file_type;
  work_.has_kernel =
      std::ranges::any_of(sources, [](const ir::Function* source) { return source->signature.is_kernel; });
  work_.functions.assign(sources.size(), {});
  return sources;
}

absl::StatusOr<std::string> Target::finish_module(std::vector<ir::Report>& warnings) {
  std::vector<FunctionCode>& functions = work_.functions;
  for (size_t i = 0; i < functions.size(); ++i) {
    const ir::Signature& signature = module_->functions[work_.ids[i]].signature;
    if (functions[i].signature != nullptr || is_program_internal(signature)) continue;
    warnings.push_back(module_->source.report(
        signature.location, "warning",
        "'" + signature.name + "' uses an LDS variable, so it is only inlined and gets no symbol"));
  }
  add_resources_of_callees(*module_, *work_.calls, work_.ids, functions);
  std::erase_if(functions, [](const FunctionCode& code) { return code.signature == nullptr; });

  switch (work_.file_type) {
    case driver::FileType::Relocatable: return emit_relocatable(*module_, functions, work_.subtarget);
    case driver::FileType::Loadable: return emit_code_object(*module_, functions, work_.subtarget);
    default: return emit_assembly(*module_, functions, work_.subtarget);
  }
}

}  // namespace gcnisel::amdgpu
