// AMDGPU's part of LLVM's IR: its attributes, metadata and module flags, and the intrinsics that LLVM has retired.
#pragma once

#include "ir/import/dialect.h"

namespace gcnisel::amdgpu {

const ir::Dialect& dialect();

}  // namespace gcnisel::amdgpu
