// Machine functions of this target as text, and their verifier.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/source.h"
#include "isel/machine/text/verifier.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

struct MachineTextFunction {
  std::string heading;  // `kernel NAME` or `function NAME`
  ir::Location location = ir::kNoLocation;
  bool is_kernel = false;
  machine::Function function;
};

absl::StatusOr<std::vector<MachineTextFunction>> read_machine_text(const ir::Source& source,
                                                                   const Subtarget& subtarget);

// Its blocks, without a heading.
std::string print_machine_function(const machine::Function& function, const Subtarget& subtarget);

absl::Status verify_machine_function(const machine::Function& function, machine::Stage stage,
                                     const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
