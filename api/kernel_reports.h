// What a compilation tells its user about each kernel.
#pragma once

#include <span>

#include "gcnisel/result.h"
#include "target/amdgpu/emit/function_code.h"

namespace gcnisel {

// Adds a KernelInfo for each kernel, and a warning for each limit that was asked for and not kept.
void report_kernels(const ir::Module& module, std::span<const amdgpu::FunctionCode> functions, Result& result);

}  // namespace gcnisel
