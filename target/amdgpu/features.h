// The meaning of LLVM's target features, as -mattr and "target-features" list them.
//
// Each is used, harmless or refused. Most say which instructions or faults a chip has, or how to tune for it. Those are
// harmless, since the GPU table knows the chip. One that changes the ABI or what the runtime allows is used or refused.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

struct FeatureChoices {
  std::optional<bool> xnack;
  std::optional<bool> sramecc;
  std::optional<bool> tg_split;
  std::vector<std::string> unknown;  // LLVM 22 has no features of these names.
};

// `list` is such as "+xnack,-sramecc". Of two entries for one feature, the later counts.
absl::StatusOr<FeatureChoices> read_features(const std::string& list, const Gpu& gpu);

// What a list that has passed read_features says of one feature. Each function asks, so this only searches.
std::optional<bool> find_feature(std::string_view list, std::string_view name);

}  // namespace gcnisel::amdgpu
