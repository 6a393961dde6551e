#include "gcnisel/simulator.h"

#include <algorithm>
#include <new>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/sim/simulator.h"

namespace gcnisel {
namespace {

namespace sim = amdgpu::sim;

using Kind = LaunchArgument::Kind;

uintptr_t start_of(const LaunchArgument& argument) { return reinterpret_cast<uintptr_t>(argument.memory.data()); }

// Buffers that overlap share one piece of memory, as they would on a GPU. The lowest grows to hold the others, which
// point into it, and all keep their alignment.
void join_overlapping(const KernelLaunch& launch, std::vector<sim::Argument>& arguments) {
  std::vector<uint32_t> by_address;
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    if (launch.arguments[i].kind == Kind::Buffer) by_address.push_back(i);
  }
  std::ranges::stable_sort(by_address, {}, [&](uint32_t i) { return start_of(launch.arguments[i]); });
  for (size_t first = 0, next = 1; next < by_address.size(); ++next) {
    sim::Argument &whole = arguments[by_address[first]], &part = arguments[by_address[next]];
    const uintptr_t start = start_of(launch.arguments[by_address[first]]);
    const uintptr_t offset = start_of(launch.arguments[by_address[next]]) - start;
    if (offset >= whole.bytes.size()) {
      first = next;
      continue;
    }
    whole.bytes.resize(std::max(whole.bytes.size(), offset + part.bytes.size()));
    std::ranges::copy(part.bytes, whole.bytes.data() + offset);
    whole.skew = static_cast<uint8_t>(start);
    part = sim::Argument::inside(by_address[first], offset);
  }
}

absl::StatusOr<sim::Launch> to_internal(const KernelLaunch& launch) {
  sim::Launch result;
  result.kernel = launch.kernel;
  result.grid = launch.grid;
  result.group = launch.group;
  result.dimensions = launch.grid[2] > 1 ? 3 : launch.grid[1] > 1 ? 2 : 1;
  result.dynamic_lds_bytes = launch.dynamic_lds_bytes;
  for (const LaunchArgument& argument : launch.arguments) {
    const auto bytes = argument.kind == Kind::Buffer ? std::span<const std::byte>(argument.memory) : argument.bytes;
    if (bytes.size() > sim::kMaxBufferBytes) {
      return absl::InvalidArgumentError(absl::StrCat("an argument takes more than ", sim::kMaxBufferBytes, " bytes"));
    }
    const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
    sim::Bytes copy(first, first + bytes.size());
    result.arguments.push_back(argument.kind == Kind::Buffer  ? sim::Argument::buffer(std::move(copy))
                               : argument.kind == Kind::Value ? sim::Argument::value(std::move(copy))
                               : argument.kind == Kind::Local ? sim::Argument::local(argument.local_bytes)
                                                              : sim::Argument{});
  }
  join_overlapping(launch, result.arguments);
  return result;
}

absl::StatusOr<sim::LaunchResult> run(std::string_view code_object, const KernelLaunch& launch) {
  const absl::StatusOr<sim::CodeObject> object =
      sim::load_code_object({reinterpret_cast<const uint8_t*>(code_object.data()), code_object.size()});
  if (!object.ok()) return object.status();
  const absl::StatusOr<sim::Launch> internal = to_internal(launch);
  if (!internal.ok()) return internal.status();
  sim::Options options;
  options.max_instructions = launch.max_instructions;
  return sim::run_launch(*object, *internal, options);
}

}  // namespace

Simulation simulate(std::string_view code_object, const KernelLaunch& launch) noexcept try {
  const absl::StatusOr<sim::LaunchResult> result = run(code_object, launch);
  if (!result.ok()) return {std::string(result.status().message())};
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    if (const std::optional<sim::Bytes>& buffer = result->buffers[i]) {
      std::ranges::copy(std::as_bytes(std::span(*buffer)), launch.arguments[i].memory.data());
    }
  }
  return {"", result->instructions, result->cycles, result->printed};
} catch (const std::bad_alloc&) {
  return {"out of memory"};
}

}  // namespace gcnisel
