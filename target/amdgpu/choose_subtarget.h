// Works out subtargets from the options, the module's flags and its functions' attributes.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "ir/module.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/options.h"

namespace gcnisel::amdgpu {

// The GPU, and all that holds for the whole code object. It checks the features of each function that gets code.
absl::StatusOr<Subtarget> choose_subtarget(const ir::Module& module, const Options& options,
                                           std::vector<ir::Report>& warnings);

// That subtarget with the choices of one of the module's functions.
Subtarget subtarget_for(const ir::Signature& function, const Subtarget& of_module, const Options& options);

}  // namespace gcnisel::amdgpu
