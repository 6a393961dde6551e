// What the runtime and the command processor do: lay out a launch's memory, and give each wave its state at entry.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "target/amdgpu/sim/code_object.h"
#include "target/amdgpu/sim/core/global_memory.h"
#include "target/amdgpu/sim/core/wave.h"
#include "target/amdgpu/sim/launch.h"

namespace gcnisel::amdgpu::sim {

struct LdsLayout {
  std::vector<uint64_t> addresses;  // By argument.
  uint64_t bytes = 0;
};

// Needs an argument for each parameter.
LdsLayout lay_out_lds(const Kernel& kernel, const Launch& launch);

// Empty if a wave can be started from the descriptor.
std::string find_descriptor_fault(const KernelDescriptor& descriptor, const Subtarget& gpu);

// Needs a launch that check_launch accepts, and a descriptor without fault.
class Dispatch {
 public:
  Dispatch(const CodeObject& object, const Kernel& kernel, const Launch& launch);

  GlobalMemory& memory() { return memory_; }
  uint64_t num_groups() const { return uint64_t{groups_[0]} * groups_[1] * groups_[2]; }
  unsigned occupancy() const;

  void start_group(uint64_t index, Group& group);
  std::vector<std::optional<Bytes>> take_buffers();
  std::string take_printed();

 private:
  using Triple = std::array<uint32_t, 3>;

  void add_buffers();
  uint64_t address_of(size_t index, const Parameter& parameter) const;
  Bytes make_arguments();
  uint32_t scratch_bytes() const;  // For each work-item.
  Bytes make_packet() const;
  std::optional<uint64_t> hidden_value(std::string_view kind) const;
  void set_up_sgprs(Wave& wave, const Triple& group_id, unsigned num_waves) const;
  void set_up_item_ids(Wave& wave, const Triple& size) const;
  void fill_with_noise(void* data, size_t bytes);

  const Subtarget& gpu_;
  const Kernel& kernel_;
  const Launch& launch_;
  const std::vector<std::string>& printf_formats_;
  const LdsLayout lds_;
  Triple groups_{};
  GlobalMemory memory_;
  std::vector<uint64_t> buffer_addresses_;  // By argument; 0 where it is no buffer.
  Bytes arguments_;
  uint64_t arguments_address_ = 0;
  uint64_t packet_address_ = 0;
  uint64_t queue_address_ = 0;
  uint64_t printf_address_ = 0;
  std::minstd_rand random_;
  std::vector<uint32_t> noise_;
};

}  // namespace gcnisel::amdgpu::sim
