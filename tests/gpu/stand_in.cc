// Stands in for the HIP runtime's library, with the simulator for its device. STAND_IN_GPU is the name of that, and
// STAND_IN_SPOILS names a kernel whose results come back wrong.
#include <elf.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "target/amdgpu/sim/simulator.h"

namespace {

namespace sim = gcnisel::amdgpu::sim;

constexpr int kSuccess = 0, kFailure = 1;

struct Function {
  const sim::CodeObject* module;
  const sim::Kernel* kernel;
};

struct Module {
  sim::CodeObject object;
  std::map<std::string, Function> functions;
};

std::map<void*, sim::Bytes> device_memory;
std::string last_error;

int fail(const absl::Status& status) {
  last_error = std::string(status.message());
  return kFailure;
}

sim::Bytes* buffer_at(const sim::Parameter& parameter, const void* value) {
  if (parameter.kind != "global_buffer") return nullptr;
  const auto found = device_memory.find(*static_cast<void* const*>(value));
  return found == device_memory.end() ? nullptr : &found->second;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* hipGetErrorString(int) { return last_error.c_str(); }
int hipDeviceSynchronize() { return kSuccess; }

int hipGetDeviceProperties(char* properties, int) {
  constexpr size_t kArchitectureOffset = 396;
  const char* name = std::getenv("STAND_IN_GPU");
  if (name == nullptr) return fail(absl::NotFoundError("there is no device"));
  std::memcpy(properties + kArchitectureOffset, name, std::strlen(name) + 1);
  return kSuccess;
}

int hipMalloc(void** address, size_t size) {
  sim::Bytes memory(size);
  *address = memory.data();
  device_memory[*address] = std::move(memory);
  return kSuccess;
}

int hipFree(void* address) {
  return device_memory.erase(address) != 0 ? kSuccess : fail(absl::NotFoundError("address"));
}

int hipMemcpy(void* to, void* from, size_t size, int direction) {
  constexpr int kHostToDevice = 1;
  const auto found = device_memory.find(direction == kHostToDevice ? to : from);
  if (found == device_memory.end() || found->second.size() < size) return fail(absl::NotFoundError("address"));
  std::memcpy(to, from, size);
  return kSuccess;
}

// As in HIP, the image's size comes from its own header.
int hipModuleLoadData(Module** module, const uint8_t* image) {
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  absl::StatusOr<sim::CodeObject> object =
      sim::load_code_object({image, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr)});
  if (!object.ok()) return fail(object.status());
  *module = new Module{*std::move(object), {}};
  return kSuccess;
}

int hipModuleUnload(Module* module) {
  delete module;
  return kSuccess;
}

int hipModuleGetFunction(Function** function, Module* module, const char* name) {
  const auto kernel = std::ranges::find(module->object.kernels, name, &sim::Kernel::name);
  if (kernel == module->object.kernels.end()) return fail(absl::NotFoundError(name));
  *function = &(module->functions[name] = {&module->object, &*kernel});
  return kSuccess;
}

int hipModuleLaunchKernel(Function* function, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned x,
                          unsigned y, unsigned z, unsigned lds_bytes, void*, void** values, void**) {
  sim::Launch launch;
  launch.kernel = function->kernel->name;
  launch.grid = {groups_x * x, groups_y * y, groups_z * z};
  launch.group = {x, y, z};
  launch.dynamic_lds_bytes = lds_bytes;
  std::vector<sim::Bytes*> buffers;
  for (const sim::Parameter& parameter : function->kernel->parameters) {
    if (parameter.is_hidden()) continue;
    const auto* value = static_cast<const uint8_t*>(values[buffers.size()]);
    const sim::Bytes* buffer = buffers.emplace_back(buffer_at(parameter, value));
    launch.arguments.push_back(buffer != nullptr ? sim::Argument::buffer(*buffer)
                                                 : sim::Argument::value({value, value + parameter.size}));
  }
  const absl::StatusOr<sim::LaunchResult> result = sim::run_launch(*function->module, launch);
  if (!result.ok()) return fail(result.status());
  const char* spoiled = std::getenv("STAND_IN_SPOILS");
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i] == nullptr) continue;
    std::ranges::copy(*result->buffers[i], buffers[i]->begin());
    if (spoiled != nullptr && launch.kernel == spoiled) buffers[i]->at(2) ^= 0x40;
  }
  return kSuccess;
}

}  // extern "C"
#pragma GCC visibility pop
