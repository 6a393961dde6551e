// Makes a LaneRoutine of a meaning, a lambda on one lane's values whose parameter types say how to read the sources.
#pragma once

#include <bit>
#include <tuple>
#include <type_traits>
#include <utility>

#include "target/amdgpu/sim/meanings/bits.h"
#include "target/amdgpu/sim/meanings/routines.h"

namespace gcnisel::amdgpu::sim {

template <typename Result, typename Meaning, typename... Parameters>
std::tuple<Parameters...> parameters_of(Result (Meaning::*)(Parameters...) const);

template <typename Meaning>
using ParametersOf = decltype(parameters_of(&Meaning::operator()));

// A FloatContext parameter, which comes last, takes no source.
template <typename T>
T read_lane(const Lanes* source, unsigned lane, const FloatContext& context) {
  if constexpr (std::is_same_v<T, FloatContext>) {
    return context;
  } else if constexpr (std::is_same_v<T, bool>) {
    return source[0][lane] != 0;
  } else if constexpr (sizeof(T) == 2) {
    return std::bit_cast<T>(static_cast<uint16_t>(source[0][lane]));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(source[0][lane]);
  } else {
    return std::bit_cast<T>(uint64_t{source[1][lane]} << 32 | source[0][lane]);
  }
}

template <typename T>
void write_lane(T value, Lanes* result, Lanes* flags, unsigned lane) {
  if constexpr (requires { value.flag; }) {
    write_lane(value.value, result, flags, lane);
    write_lane(value.flag, result, flags, lane);
  } else if constexpr (std::is_same_v<T, bool>) {
    flags[0][lane] = value;
  } else if constexpr (sizeof(T) == 2) {
    result[0][lane] = std::bit_cast<uint16_t>(value);
  } else if constexpr (sizeof(T) == 4) {
    result[0][lane] = std::bit_cast<uint32_t>(value);
  } else {
    result[0][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
    result[1][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value) >> 32);
  }
}

// `call` is a copy and the outputs are __restrict, so that the compiler can use the host's vector instructions.
template <typename Meaning, size_t... kIndices>
void run_on_lanes(LaneCall call, Lanes* __restrict result, Lanes* __restrict flags, std::index_sequence<kIndices...>) {
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
    write_lane(Meaning{}(read_lane<std::tuple_element_t<kIndices, ParametersOf<Meaning>>>(call.sources[kIndices], lane,
                                                                                          call.context)...),
               result, flags, lane);
  }
}

template <typename Meaning>
LaneRoutine on_lanes(Meaning) {
  return [](const LaneCall& call) {
    run_on_lanes<Meaning>(call, call.result, call.flags,
                          std::make_index_sequence<std::tuple_size_v<ParametersOf<Meaning>>>());
  };
}

}  // namespace gcnisel::amdgpu::sim
