#include "ir/import/whole_module.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "ir/builder/builder.h"

namespace gcnisel::ir {
namespace {

// Unless it is pinned, a constrained operation has become a plain one, which passes may merge with its twin under
// another rounding mode.
absl::Status check_float_modes(const Module& module) {
  Location constrained = kNoLocation, change = kNoLocation;
  for (const Function& function : module.functions) {
    if (function.is_declaration()) continue;
    constrained = std::min(constrained, function.signature.first_constrained_float);
    change = std::min(change, function.signature.first_float_mode_change);
  }
  if (constrained == kNoLocation || change == kNoLocation) return absl::OkStatus();
  return module.source.error(
      std::max(constrained, change),
      "in a module that changes the float mode, constrained operations can only be scalar sums and products");
}

// Constructors run by rising priority, and destructors in the opposite order.
absl::Status add_structor_kernel(Module& module, KernelRole role, std::string_view name) {
  std::vector<Structor> calls;
  std::ranges::copy_if(module.structors, std::back_inserter(calls),
                       [&](const Structor& each) { return each.role == role; });
  if (calls.empty()) return absl::OkStatus();
  if (name.empty()) return module.error_at(calls[0], "global constructors and destructors are not supported");
  // A module that has been through llc's passes has both the list and the kernel.
  const auto has_name = [&](const Function& function) { return function.signature.name == name; };
  if (std::ranges::any_of(module.functions, has_name)) return absl::OkStatus();
  std::ranges::stable_sort(calls, {}, &Structor::priority);
  if (role == KernelRole::Finalizer) std::ranges::reverse(calls);

  Signature kernel;
  kernel.name = name;
  kernel.location = calls[0].location;
  kernel.is_kernel = true;
  kernel.attributes.role = role;
  kernel.attributes.max_work_group_size = 1;
  Builder builder(module);
  builder.begin_body(builder.add_function(std::move(kernel)));
  for (const Structor& call : calls) builder.call(call.function, {});
  builder.ret();
  builder.end_body();
  return builder.status();
}

}  // namespace

absl::Status complete_module(Module& module, const Dialect& dialect) {
  absl::Status status = check_float_modes(module);
  status.Update(add_structor_kernel(module, KernelRole::Initializer, dialect.initializer_name));
  status.Update(add_structor_kernel(module, KernelRole::Finalizer, dialect.finalizer_name));
  return status;
}

}  // namespace gcnisel::ir
