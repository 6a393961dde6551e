// What a user chooses about the target, beyond driver::Options.
#pragma once

#include <optional>
#include <string>

#include "ir/signature.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

struct Options {
  std::string gpu = {};        // A name or a target id.
  std::string features = {};   // Such as "+xnack,-sramecc". These win over a function's own.
  RegisterLimits limits = {};  // Unless 0, each wins over a kernel's own.

  // These hold only where the module or the function states nothing.
  unsigned code_object_version = 0;
  std::optional<ir::DenormalMode> denormals = {};
  std::optional<ir::DenormalMode> denormals_f32 = {};
};

}  // namespace gcnisel::amdgpu
