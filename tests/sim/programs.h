// Makes code objects with LLVM's tools, so that the simulator is tested on bytes that are not our own.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "target/amdgpu/sim/simulator.h"

namespace gcnisel::amdgpu::sim {

inline constexpr const char* kMainGpus[] = {"gfx600", "gfx700", "gfx803", "gfx900",
                                            "gfx906", "gfx908", "gfx90a", "gfx942"};

// A kernel `k` with one buffer argument, 256 bytes of LDS, 16 of scratch, and v0-v31, s0-s23 and any a0-a31 to use.
// Before `body`, it loads the buffer's address into s[4:5]. Its other SGPRs at entry are in:
//   s[0:3] the scratch descriptor; s[6:7] flat scratch init; s8 the group's id; s9 the wave's scratch offset.
// Lines of `body` that start with .amdhsa_ go into the descriptor.
Bytes assemble_kernel(const std::string& gpu, const std::string& body);

Bytes compile_with_llc(const std::string& gpu, const std::string& ir);

// Fails the test if it doesn't load.
CodeObject load(const Bytes& file);

// The lines of a file in tests/sim, without blank ones and comments.
std::vector<std::string> read_cases(const std::string& name);

Launch one_dimensional(std::string kernel, uint32_t grid, uint32_t group, std::vector<Argument> arguments);

template <typename T>
Argument buffer_of(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return Argument::buffer(Bytes(first, first + values.size() * sizeof(T)));
}

template <typename T>
std::vector<T> values_in(const LaunchResult& result, size_t argument) {
  const Bytes& bytes = result.buffers.at(argument).value();
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

}  // namespace gcnisel::amdgpu::sim
