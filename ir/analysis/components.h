// The strongly connected components of a CFG or a call graph, by Boost.Graph.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "ir/analysis/cfg.h"

namespace gcnisel::ir {

inline constexpr uint32_t kNoRegion = ~uint32_t{0};

// Numbers the components from 0, and returns how many there are. Both spans are by block. Only the edges within one
// region count, and a block in kNoRegion has none.
uint32_t find_components(const Cfg& cfg, std::span<const uint32_t> regions, std::span<uint32_t> components);

// The same for any graph, with `components` by vertex. No edge leads to a component with a higher number.
uint32_t find_components(std::span<const std::pair<uint32_t, uint32_t>> edges, std::span<uint32_t> components);

}  // namespace gcnisel::ir
