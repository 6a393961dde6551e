// Joins a module's functions and variables into one of the three kinds of output.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "target/amdgpu/emit/function_code.h"

namespace gcnisel::amdgpu {

// From the results of print_function. llvm-mc makes of it what emit_relocatable gives.
absl::StatusOr<std::string> emit_assembly(const ir::Module& module, std::span<const FunctionCode> functions,
                                          const Subtarget& subtarget);

// From the results of encode_function.
absl::StatusOr<std::string> emit_relocatable(const ir::Module& module, std::span<const FunctionCode> functions,
                                             const Subtarget& subtarget);
absl::StatusOr<std::string> emit_code_object(const ir::Module& module, std::span<const FunctionCode> functions,
                                             const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
