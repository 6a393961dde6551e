// Each arithmetic instruction's meaning as a routine that the simulator calls: for one scalar, or for a whole wave.
#pragma once

#include <array>
#include <cstdint>

#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu::sim {

// A vector register has room for the largest wave. In a smaller one the other lanes are never enabled.
inline constexpr unsigned kMaxLanes = 64;
using Lanes = std::array<uint32_t, kMaxLanes>;

// Where within its stated error an approximate instruction's result lies.
enum class Approximation : uint8_t { Nearest, Above, Below };

// What a float instruction's result depends on, beside its sources and the host's rounding mode.
struct FloatContext {
  const Gpu* gpu = nullptr;
  bool ieee_mode = true;
  Approximation approximation = Approximation::Nearest;
  uint8_t relation = 0;
};

// A 64-bit source or result is two Lanes in a row, and a mask or flag is 0 or 1 in each lane. No output is a source.
struct LaneCall {
  std::array<const Lanes*, 4> sources{};
  Lanes* result = nullptr;
  Lanes* flags = nullptr;
  FloatContext context;
};

struct ScalarCall {
  std::array<uint64_t, 3> sources{};
  uint64_t result = 0;
  bool flag = false;
};

using LaneRoutine = void (*)(const LaneCall&);
using ScalarRoutine = void (*)(ScalarCall&);

// Each is null for an opcode that is not of its kind.
ScalarRoutine scalar_routine(unsigned opcode);
LaneRoutine integer_routine(unsigned opcode, bool clamp);
LaneRoutine float_routine(unsigned opcode);

// How a float instruction treats denormals.
enum class Denormals : uint8_t { FollowMode, Keep, KeepSources, Flush };

}  // namespace gcnisel::amdgpu::sim
