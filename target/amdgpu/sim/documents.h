// The simulator's structured documents: launch files and results in JSON, and the metadata note in MessagePack.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "target/amdgpu/sim/code_object.h"
#include "target/amdgpu/sim/launch.h"

namespace gcnisel::amdgpu::sim {

absl::StatusOr<std::vector<Launch>> parse_launches(std::string_view json);

// One element of the output's "results".
std::string result_to_json(const absl::StatusOr<LaunchResult>& result);

struct KernelMetadata {
  Kernel kernel;  // Without its descriptor.
  std::string symbol;
  uint32_t lds_bytes = 0;
  uint32_t scratch_bytes = 0;
};

struct Metadata {
  std::vector<KernelMetadata> kernels;
  std::vector<std::string> printf_formats;
};

absl::StatusOr<Metadata> parse_metadata(std::span<const uint8_t> message_pack);

}  // namespace gcnisel::amdgpu::sim
