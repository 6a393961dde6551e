// Runs a kernel of a code object on the host, more strictly than a GPU would. docs/simulator.md lists the checks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gcnisel/version.h"

namespace gcnisel {

struct LaunchArgument {
  enum class Kind : uint8_t { Buffer, Value, Local, Null };

  // Global memory that starts with these elements. They receive its contents if the launch succeeds. Buffers may
  // overlap.
  template <std::ranges::contiguous_range Elements>
  static LaunchArgument buffer(Elements& elements) {
    return {Kind::Buffer, std::as_writable_bytes(std::span(elements))};
  }
  template <typename T>
  static LaunchArgument value(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return {Kind::Value, {}, {bytes.begin(), bytes.end()}};
  }
  // For a pointer to LDS: so many bytes for each work-group.
  static LaunchArgument local(uint32_t bytes) { return {Kind::Local, {}, {}, bytes}; }
  static LaunchArgument null() { return {}; }

  Kind kind = Kind::Null;
  std::span<std::byte> memory = {};
  std::vector<std::byte> bytes = {};
  uint32_t local_bytes = 0;
};

struct KernelLaunch {
  std::string kernel;
  std::array<uint32_t, 3> grid = {1, 1, 1};  // In work-items.
  std::array<uint32_t, 3> group = {1, 1, 1};
  std::vector<LaunchArgument> arguments = {};
  uint32_t dynamic_lds_bytes = 0;
  uint64_t max_instructions = 200'000'000;  // Of all waves together.
};

struct Simulation {
  bool ok() const { return error.empty(); }

  std::string error;  // A bad code object or launch, or the rule of the hardware that the kernel broke.
  uint64_t instructions = 0;
  uint64_t cycles = 0;       // Of a model.
  std::string printed = {};  // By buffered printf.
};

// Launches may run on several threads at once.
GCNISEL_API Simulation simulate(std::string_view code_object, const KernelLaunch& launch) noexcept;

}  // namespace gcnisel
