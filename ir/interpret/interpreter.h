// Runs a kernel's IR, to say what any correct compilation of it must compute.
//
// Work-items run one after another, from barrier to barrier. A run succeeds only if its result is the one possible
// result: undefined behaviour, poison that is stored, frozen or branched on, a data race, and atomics whose order shows
// are all errors. Calls, operations across lanes and inexact float functions are not supported.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/module.h"

namespace gcnisel::ir::interpret {

using Bytes = std::vector<uint8_t>;

// A launch in one dimension.
struct Launch {
  uint32_t groups = 1;
  uint32_t group_size = 1;
  std::vector<Bytes> arguments;  // The bytes of a value, or those that a pointer points to.
};

struct Options {
  uint64_t max_instructions = 10'000'000;  // Of all work-items together.
  bool forgives_flags = false;             // A flag such as nsw that doesn't hold is noted, and gives no poison.
};

struct Outcome {
  std::vector<Bytes> arguments;
  std::vector<ValueId> broken_flags;  // The instructions that were forgiven, each once.
};

// The kernel must be verified. An error points at the instruction.
absl::StatusOr<Outcome> run(const Module& module, const Function& kernel, const Launch& launch,
                            const Options& options = {});

}  // namespace gcnisel::ir::interpret
