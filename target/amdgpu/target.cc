#include "target/amdgpu/target.h"

#include <algorithm>

#include "target/amdgpu/choose_subtarget.h"
#include "target/amdgpu/emit/emit.h"

namespace gcnisel::amdgpu {
namespace {

// Frontends export the device functions of HIP, and a twin of each OpenCL kernel, only for other parts of the program.
bool is_program_internal(const ir::Signature& signature) {
  return !signature.is_kernel && !signature.is_referenced &&
         (signature.visibility == ir::Visibility::Hidden || signature.name.starts_with("__clang_ocl_kern_imp_"));
}

}  // namespace

absl::StatusOr<std::vector<const ir::Function*>> Target::begin_module(const ir::Module& module,
                                                                      const driver::Options& options,
                                                                      std::vector<ir::Report>& warnings) {
  const absl::StatusOr<Subtarget> subtarget = choose_subtarget(module, work_.options, warnings);
  if (!subtarget.ok()) return subtarget.status();
  module_ = &module;
  sources_.clear();
  for (const ir::Function& function : module.functions) {
    const bool is_unreachable =
        options.file_type == driver::FileType::Loadable && is_program_internal(function.signature);
    if (ir::is_emitted(function) && !is_unreachable) sources_.push_back(&function);
  }
  work_.subtarget = *subtarget;
  work_.file_type = options.file_type;
  work_.has_kernel =
      std::ranges::any_of(sources_, [](const ir::Function* source) { return source->signature.is_kernel; });
  work_.functions.assign(sources_.size(), {});
  return sources_;
}

absl::StatusOr<std::string> Target::finish_module(std::vector<ir::Report>& warnings) {
  std::vector<FunctionCode>& functions = work_.functions;
  for (size_t i = 0; i < functions.size(); ++i) {
    const ir::Signature& signature = sources_[i]->signature;
    if (functions[i].signature != nullptr || is_program_internal(signature)) continue;
    warnings.push_back(module_->source.report(
        signature.location, "warning",
        "'" + signature.name + "' uses an LDS variable, so it is only inlined and gets no symbol"));
  }
  std::erase_if(functions, [](const FunctionCode& code) { return code.signature == nullptr; });

  switch (work_.file_type) {
    case driver::FileType::Relocatable: return emit_relocatable(*module_, functions, work_.subtarget);
    case driver::FileType::Loadable: return emit_code_object(*module_, functions, work_.subtarget);
    default: return emit_assembly(*module_, functions, work_.subtarget);
  }
}

}  // namespace gcnisel::amdgpu
