// Runs a kernel of a code object, more strictly than hardware would. docs/simulator.md lists the checks.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "absl/status/statusor.h"
#include "target/amdgpu/sim/code_object.h"
#include "target/amdgpu/sim/launch.h"
#include "target/amdgpu/sim/meanings/routines.h"

namespace gcnisel::amdgpu::sim {

struct Options {
  uint64_t max_instructions = 200'000'000;  // Of all waves together.
  Approximation approximation = Approximation::Nearest;
  bool lists_opcodes = false;
  std::function<void(std::string_view)> trace;  // Takes a line for each executed instruction.
};

// Whether the launch suits its kernel and keeps the limits.
absl::Status check_launch(const CodeObject& object, const Launch& launch);

// The error is kInvalidArgument if check_launch fails, and kAborted if the kernel's code or descriptor breaks a rule.
// The object is not changed, so launches may run on several threads at once.
absl::StatusOr<LaunchResult> run_launch(const CodeObject& object, const Launch& launch, const Options& options = {});

}  // namespace gcnisel::amdgpu::sim
