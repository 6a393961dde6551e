// Runs a kernel's IR, to say what any correct compilation of it must compute.
//
// Work-items run one after another, up to each barrier or operation across lanes, which all of a group or of a wave
// must reach together. A run succeeds only if its result is the one possible result: undefined behaviour, poison that
// is stored, frozen or branched on, a data race, atomics whose order shows and inexact float functions are all errors.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/interpret/target.h"
#include "ir/module.h"

namespace gcnisel::ir::interpret {

using Bytes = std::vector<uint8_t>;
using Triple = std::array<uint32_t, 3>;

struct Launch {
  Triple grid = {1, 1, 1};  // In work-items.
  Triple group = {1, 1, 1};
  std::vector<Bytes> arguments;  // The bytes of a value, or those that a pointer points to. None make it null.
  uint32_t dynamic_lds_bytes = 0;
  std::vector<Bytes> runtime_objects = {};  // What the target's intrinsics may point to.

  uint64_t num_items() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
};

struct Options {
  uint64_t max_instructions = 10'000'000;  // Of all work-items together.
  // A flag such as nsw that doesn't hold, and a denormal whose flushing would show, are noted and give no poison.
  bool forgives_flags = false;
  // Where several results are right, gives one of them. Undefined behaviour other than a race is still an error.
  bool picks_a_result = false;
};

struct Outcome {
  struct Instruction {
    FunctionId function;
    ValueId value;
  };

  std::vector<Bytes> arguments;
  // What was forgiven:
  std::vector<Instruction> broken_flags;  // Each once.
  bool depends_on_flushing = false;
};

// The module must be verified. An error points at the instruction.
absl::StatusOr<Outcome> run(const Module& module, FunctionId kernel, const Launch& launch, const Target& target,
                            const Options& options = {});

}  // namespace gcnisel::ir::interpret
