#include "target/amdgpu/sim/meanings/integers.h"

#include "target/amdgpu/sim/meanings/lane_loop.h"

namespace gcnisel::amdgpu::sim {
namespace {

using Meanings = IntegerMeanings<MachineIntegers>;

template <typename Meaning, size_t... kIndices>
void run_on_scalars(ScalarCall& call, std::index_sequence<kIndices...>) {
  auto value = Meaning{}(static_cast<std::tuple_element_t<kIndices, ParametersOf<Meaning>>>(call.sources[kIndices])...);
  if constexpr (requires { value.flag; }) {
    call.result = value.value;
    call.flag = value.flag;
  } else if constexpr (std::is_same_v<decltype(value), bool>) {
    call.flag = value;
  } else {
    call.result = value;
  }
}

}  // namespace

ScalarRoutine scalar_routine(unsigned opcode) {
  ScalarRoutine routine = nullptr;
  Meanings::scalar(opcode, [&]<typename Meaning>(Meaning) {
    routine = [](ScalarCall& call) {
      run_on_scalars<Meaning>(call, std::make_index_sequence<std::tuple_size_v<ParametersOf<Meaning>>>());
    };
  });
  return routine;
}

LaneRoutine integer_routine(unsigned opcode, bool clamp) {
  LaneRoutine routine = nullptr;
  Meanings::vector(opcode, clamp, [&](auto meaning) { routine = on_lanes(meaning); });
  return routine;
}

}  // namespace gcnisel::amdgpu::sim
