// The constraints of a statement of inline assembly, such as "=&v,v,n,0,~{vcc}".
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "isel/machine/instr.h"

namespace gcnisel::amdgpu {

struct Constraint {
  bool is_early = false;  // An output that is written before all inputs have been read.
  bool takes_constant = false;
  bool zero_extends = false;  // A constant, unless it is a small integer.
  std::optional<machine::Bank> bank;
  std::optional<machine::Operand> named;  // The register that it must be in.
  std::optional<size_t> tied_to;          // The output whose register an input must be in.
};

struct Constraints {
  std::vector<Constraint> outputs;
  std::vector<Constraint> inputs;
  std::vector<machine::Operand> clobbers;  // As in LLVM, names that are no registers are left out.
};

absl::StatusOr<Constraints> read_constraints(std::string_view text);

// Whether all outputs are in scalar registers.
bool has_uniform_outputs(std::string_view constraints);

}  // namespace gcnisel::amdgpu
