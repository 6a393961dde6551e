// Any text must either be read or get a diagnostic. What is read goes to the verifier, and what that accepts must read
// back the same once it is printed.

#include <cstdio>
#include <cstdlib>

#include "target/amdgpu/machine_text.h"

using namespace gcnisel;
using namespace gcnisel::amdgpu;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size == 0) return 0;
  const Subtarget gpu(all_gpus()[static_cast<uint8_t>(data[size - 1]) % all_gpus().size()]);
  const auto functions = machine::read_functions({"input.mach", std::string(data, size)}, machine_dialect(gpu));
  if (!functions.ok()) return 0;

  for (const machine::TextFunction& each : *functions) {
    bool is_valid = false;
    for (machine::Stage stage : {machine::Stage::Ssa, machine::Stage::Allocated, machine::Stage::Final}) {
      is_valid |= machine::verify(each.function, stage, machine_dialect(gpu)).ok();
    }
    if (!is_valid) continue;
    const std::string text = machine::print(each.function, machine_dialect(gpu));
    const auto again = machine::read_functions({"printed.mach", "kernel k\n" + text}, machine_dialect(gpu));
    if (again.ok() && machine::print(again->front().function, machine_dialect(gpu)) == text) continue;
    std::fprintf(stderr, "this doesn't read back: %s\n%s", again.status().ToString().c_str(), text.c_str());
    std::abort();
  }
  return 0;
}
