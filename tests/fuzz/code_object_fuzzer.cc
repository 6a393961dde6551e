// Any bytes must either load or get a diagnostic. The first kernel then runs for a moment, which takes its descriptor,
// its metadata and its code through the simulator.

#include <algorithm>

#include "target/amdgpu/sim/simulator.h"

using namespace gcnisel::amdgpu::sim;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr uint32_t kArgumentBytes = 256;
  const absl::StatusOr<CodeObject> object = load_code_object({data, size});
  if (!object.ok() || object->kernels.empty()) return 0;

  const Kernel& kernel = object->kernels.front();
  Launch launch;
  launch.kernel = kernel.name;
  launch.grid[0] = launch.group[0] = 2;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.is_hidden()) continue;
    launch.arguments.push_back(parameter.kind == "global_buffer" ? Argument::zeros(kArgumentBytes)
                               : parameter.kind == "by_value"
                                   ? Argument::value(Bytes(std::min(parameter.size, kArgumentBytes), 1))
                                   : Argument::local(kArgumentBytes));
  }
  Options options;
  options.max_instructions = 100;
  run_launch(*object, launch, options).IgnoreError();
  return 0;
}
