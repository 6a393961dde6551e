// The C interface to the simulator.
#include <memory>
#include <new>

#include "gcnisel/gcnisel.h"
#include "gcnisel/simulator.h"

struct gcnisel_launch {
  gcnisel::KernelLaunch launch;
  const char* misuse = nullptr;  // What was wrong with a call that described it.
  gcnisel::Simulation last_run;
};

namespace {

using gcnisel::LaunchArgument;

constexpr const char* kNoMemory = "out of memory";

template <typename Make>
void add_argument(gcnisel_launch* launch, bool lacks_data, Make make) try {
  if (launch == nullptr) return;
  if (lacks_data) {
    launch->misuse = "an argument's data is a null pointer";
  } else {
    launch->launch.arguments.push_back(make());
  }
} catch (const std::bad_alloc&) {
  launch->misuse = kNoMemory;
}

}  // namespace

gcnisel_launch* gcnisel_launch_create(const char* kernel, const uint32_t grid[3], const uint32_t group[3]) try {
  auto made = std::make_unique<gcnisel_launch>();
  if (kernel == nullptr || grid == nullptr || group == nullptr) {
    made->misuse = "the kernel's name, the grid or the group is a null pointer";
  } else {
    made->launch = {kernel, {grid[0], grid[1], grid[2]}, {group[0], group[1], group[2]}};
  }
  return made.release();
} catch (const std::bad_alloc&) {
  return nullptr;
}

void gcnisel_launch_destroy(gcnisel_launch* launch) { delete launch; }

void gcnisel_launch_add_buffer(gcnisel_launch* launch, void* data, size_t size) {
  add_argument(launch, data == nullptr && size != 0, [&] {
    const std::span bytes(static_cast<std::byte*>(data), size);
    return data == nullptr ? LaunchArgument::null() : LaunchArgument::buffer(bytes);
  });
}

void gcnisel_launch_add_value(gcnisel_launch* launch, const void* data, size_t size) {
  add_argument(launch, data == nullptr && size != 0, [&] {
    const auto* first = static_cast<const std::byte*>(data);
    return LaunchArgument{LaunchArgument::Kind::Value, {}, {first, first + size}};
  });
}

void gcnisel_launch_add_local(gcnisel_launch* launch, uint32_t size) {
  add_argument(launch, false, [&] { return LaunchArgument::local(size); });
}

void gcnisel_launch_set_dynamic_lds(gcnisel_launch* launch, uint32_t size) {
  if (launch != nullptr) launch->launch.dynamic_lds_bytes = size;
}

void gcnisel_launch_set_max_instructions(gcnisel_launch* launch, uint64_t count) {
  if (launch != nullptr) launch->launch.max_instructions = count;
}

const char* gcnisel_launch_run(gcnisel_launch* launch, const void* code_object, size_t size) {
  if (launch == nullptr) return kNoMemory;
  if (launch->misuse != nullptr) return launch->misuse;
  launch->last_run =
      gcnisel::simulate({static_cast<const char*>(code_object), code_object == nullptr ? 0 : size}, launch->launch);
  return launch->last_run.ok() ? nullptr : launch->last_run.error.c_str();
}

uint64_t gcnisel_launch_instructions(const gcnisel_launch* launch) {
  return launch == nullptr ? 0 : launch->last_run.instructions;
}

uint64_t gcnisel_launch_cycles(const gcnisel_launch* launch) { return launch == nullptr ? 0 : launch->last_run.cycles; }
