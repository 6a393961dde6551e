// One random program on its two ways: through the interpreter, and through the compiler and the simulator.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "api/back_end.h"
#include "target/amdgpu/isa/subtarget.h"
#include "tools/random_programs/generator.h"
#include "tools/random_programs/isolated.h"

namespace gcnisel::random_programs {

struct Trial {
  Program program;
  Options options;
  amdgpu::Subtarget subtarget;  // The one that the options choose.
  std::vector<ir::interpret::Bytes> expected;
  // What its check has covered.
  std::vector<RuleCount> fired_rules = {};
  std::vector<uint16_t> executed_opcodes = {};
};

Trial draw_trial(uint64_t seed);

// Reads and interprets the program, and sets what it expects. A fresh program loses the flags that don't hold.
absl::StatusOr<ir::Module> interpret(Trial& trial, bool is_fresh);

Finding compile_and_compare(BackEnd& compiler, const ir::Module& module, Trial& trial);

// Writes STEM.ll, and STEM.json with the expected values.
absl::Status save(Trial trial, const std::string& stem);

}  // namespace gcnisel::random_programs
