#include "ir/analysis/components.h"

#include <boost/graph/filtered_graph.hpp>
#include <boost/graph/strong_components.hpp>

#include "ir/analysis/graph_traits.h"

namespace gcnisel::ir {
namespace {

struct WithinRegion {
  bool operator()(CfgEdge edge) const {
    return regions[edge.first] == regions[edge.second] && regions[edge.first] != kNoRegion;
  }

  std::span<const uint32_t> regions;
};

}  // namespace

uint32_t find_components(const Cfg& cfg, std::span<const uint32_t> regions, std::span<uint32_t> components) {
  const boost::filtered_graph<Cfg, WithinRegion> graph(cfg, {regions});
  return boost::strong_components(graph, components.data());
}

}  // namespace gcnisel::ir
