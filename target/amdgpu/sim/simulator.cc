#include "target/amdgpu/sim/simulator.h"

#include <cfenv>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "target/amdgpu/sim/core/compute_unit.h"
#include "target/amdgpu/sim/dispatch.h"

namespace gcnisel::amdgpu::sim {
namespace {

template <typename... Pieces>
absl::Status bad_launch(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

const Kernel* find_kernel(const CodeObject& object, const std::string& name) {
  auto found = std::ranges::find(object.kernels, name, &Kernel::name);
  return found == object.kernels.end() ? nullptr : &*found;
}

absl::Status check_sizes(const Kernel& kernel, const Launch& launch) {
  double group_size = 1, grid_size = 1;  // Products of three words don't fit an integer.
  for (unsigned i = 0; i < 3; ++i) {
    group_size *= launch.group[i];
    grid_size *= launch.grid[i];
  }
  if (grid_size < 1 || grid_size > kMaxGridItems)
    return bad_launch("the grid must have 1 to ", kMaxGridItems, " work-items");
  if (unsigned most = std::min(kernel.max_group_size, Gpu::kMaxGroupSize); group_size < 1 || group_size > most) {
    return bad_launch("a group of '", kernel.name, "' must have 1 to ", most, " work-items");
  }
  if (!kernel.required_group_size.empty() && !std::ranges::equal(kernel.required_group_size, launch.group)) {
    return bad_launch("'", kernel.name, "' needs the group size ", absl::StrJoin(kernel.required_group_size, " x "));
  }
  return absl::OkStatus();
}

bool suits(const Argument& argument, const Parameter& parameter) {
  bool is_local = parameter.kind == "dynamic_shared_pointer";
  switch (argument.kind) {
    case Argument::Kind::Buffer:
    case Argument::Kind::Inside: return parameter.size == 8;
    case Argument::Kind::Value: return parameter.size == argument.bytes.size();
    case Argument::Kind::Local: return is_local;
    case Argument::Kind::Null: return is_local || parameter.size == 8;
  }
  return false;
}

absl::Status check_arguments(const Kernel& kernel, const Launch& launch) {
  size_t expected = std::ranges::count(kernel.parameters, false, &Parameter::is_hidden);
  if (launch.arguments.size() != expected) {
    return bad_launch("'", kernel.name, "' takes ", expected, " arguments, not ", launch.arguments.size());
  }
  uint64_t buffer_bytes = 0;
  size_t index = 0, buffers = 0;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.is_hidden()) continue;
    const Argument& argument = launch.arguments[index];
    if (!suits(argument, parameter)) {
      return bad_launch("argument ", index, " of '", kernel.name, "' must be a ", parameter.kind, " of ",
                        parameter.size, " bytes");
    }
    ++index;
    if (argument.kind != Argument::Kind::Buffer) continue;
    buffer_bytes += std::max<uint64_t>(argument.size, argument.bytes.size());
    ++buffers;
  }
  if (buffers > GlobalMemory::kMaxBuffers)
    return bad_launch("there are more than ", GlobalMemory::kMaxBuffers, " buffers");
  return buffer_bytes <= kMaxBufferBytes ? absl::OkStatus()
                                         : bad_launch("the buffers take more than ", kMaxBufferBytes, " bytes");
}

}  // namespace

absl::Status check_launch(const CodeObject& object, const Launch& launch) {
  const Kernel* kernel = find_kernel(object, launch.kernel);
  if (kernel == nullptr) {
    auto name = [](std::string* out, const Kernel& each) { *out += each.name; };
    return bad_launch("there is no kernel '", launch.kernel,
                      "'; the code object has: ", absl::StrJoin(object.kernels, ", ", name));
  }
  absl::Status status = check_sizes(*kernel, launch);
  status.Update(check_arguments(*kernel, launch));
  if (!status.ok()) return status;
  if (uint64_t bytes = lay_out_lds(*kernel, launch).bytes; bytes > object.gpu.max_lds_bytes) {
    return bad_launch("a group needs ", bytes, " bytes of LDS, and the GPU has ", object.gpu.max_lds_bytes);
  }
  return absl::OkStatus();
}

absl::StatusOr<LaunchResult> run_launch(const CodeObject& object, const Launch& launch, const Options& options) {
  if (absl::Status status = check_launch(object, launch); !status.ok()) return status;
  const Kernel& kernel = *find_kernel(object, launch.kernel);
  if (std::string fault = find_descriptor_fault(kernel.descriptor, kernel.gpu); !fault.empty()) {
    return absl::AbortedError(absl::StrCat(kernel.name, ": ", fault));
  }

  // The caller's rounding mode, flushing or traps must not reach the kernel's arithmetic.
  std::fenv_t callers_environment;
  std::fegetenv(&callers_environment);
  std::fesetenv(FE_DFL_ENV);
  absl::Cleanup restore = [&] { std::fesetenv(&callers_environment); };

  Dispatch dispatch(object, kernel, launch);
  ComputeUnit unit(object, kernel, dispatch.memory(), options.approximation, options.max_instructions, options.trace);
  Group group;
  for (uint64_t index = 0; index < dispatch.num_groups(); ++index) {
    dispatch.start_group(index, group);
    absl::Status status = unit.run(group);
    if (status.ok()) continue;
    const std::string printed = dispatch.take_printed();
    return printed.empty() ? status
                           : absl::AbortedError(absl::StrCat(status.message(), "\nThe kernel had printed:\n", printed));
  }
  return LaunchResult{dispatch.take_buffers(), unit.instructions(), unit.cycles(dispatch.occupancy()),
                      options.lists_opcodes ? unit.executed_opcodes() : std::vector<uint16_t>(),
                      dispatch.take_printed()};
}

}  // namespace gcnisel::amdgpu::sim
