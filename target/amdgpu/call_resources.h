// A kernel's descriptor must cover all the code that it can call, so resources flow up the call graph.
//
// Registers are the most that any function on the way needs, and the stack is the deepest chain of frames. Where that
// has no bound, with recursion, a growing frame or a callee that we can't see, the kernel asks for a dynamic stack.
#pragma once

#include <span>

#include "target/amdgpu/emit/function_code.h"
#include "target/amdgpu/lower/module_calls.h"

namespace gcnisel::amdgpu {

// `ids` are those of `functions` in the module. Only the kernels' FunctionInfo changes.
void add_resources_of_callees(const ir::Module& module, const ModuleCalls& calls, std::span<const ir::FunctionId> ids,
                              std::span<FunctionCode> functions);

}  // namespace gcnisel::amdgpu
