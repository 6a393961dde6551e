#include "ir/analysis/components.h"

#include <numeric>

#include <boost/graph/compressed_sparse_row_graph.hpp>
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
  return boost::strong_components(graph,
                                  boost::make_iterator_property_map(components.begin(), get(boost::vertex_index, cfg)));
}

uint32_t find_components(std::span<const std::pair<uint32_t, uint32_t>> edges, std::span<uint32_t> components) {
  if (edges.empty()) {
    std::iota(components.begin(), components.end(), 0);
    return static_cast<uint32_t>(components.size());
  }
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(),
                                                   components.size());
  return boost::strong_components(
      graph, boost::make_iterator_property_map(components.begin(), get(boost::vertex_index, graph)));
}

}  // namespace gcnisel::ir
