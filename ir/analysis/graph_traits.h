// Lets Boost.Graph's algorithms run on a Cfg as it is. It is a bidirectional vertex list graph.
#pragma once

#include <utility>

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/property_map/property_map.hpp>

#include "ir/analysis/cfg.h"

namespace gcnisel::ir {

using CfgEdge = std::pair<BlockId, BlockId>;

// Makes the edge between a block and one of its neighbours.
template <bool kIsOutgoing>
struct EdgeAt {
  BlockId block = kNoBlock;
  CfgEdge operator()(BlockId other) const { return kIsOutgoing ? CfgEdge(block, other) : CfgEdge(other, block); }
};

}  // namespace gcnisel::ir

template <>
struct boost::graph_traits<gcnisel::ir::Cfg> {
  struct traversal_category : bidirectional_graph_tag, vertex_list_graph_tag {};
  using directed_category = bidirectional_tag;
  using edge_parallel_category = allow_parallel_edge_tag;
  using vertex_descriptor = gcnisel::ir::BlockId;
  using edge_descriptor = gcnisel::ir::CfgEdge;
  using vertex_iterator = counting_iterator<vertex_descriptor>;
  using out_edge_iterator = transform_iterator<gcnisel::ir::EdgeAt<true>, const vertex_descriptor*>;
  using in_edge_iterator = transform_iterator<gcnisel::ir::EdgeAt<false>, const vertex_descriptor*>;
  using edge_iterator = out_edge_iterator;  // Never used, but filtered_graph names it.
  using vertices_size_type = uint32_t;
  using edges_size_type = size_t;
  using degree_size_type = size_t;

  static vertex_descriptor null_vertex() { return gcnisel::ir::kNoBlock; }
};

template <>
struct boost::property_map<gcnisel::ir::Cfg, boost::vertex_index_t> {
  using type = typed_identity_property_map<gcnisel::ir::BlockId>;
  using const_type = type;
};

namespace gcnisel::ir {

template <bool kIsOutgoing>
auto edges_at(BlockId block, std::span<const BlockId> others) {
  const EdgeAt<kIsOutgoing> edge{block};
  return std::pair(boost::make_transform_iterator(others.data(), edge),
                   boost::make_transform_iterator(others.data() + others.size(), edge));
}

inline auto vertices(const Cfg& cfg) {
  return std::pair(boost::counting_iterator<BlockId>(0), boost::counting_iterator<BlockId>(cfg.num_blocks()));
}
inline uint32_t num_vertices(const Cfg& cfg) { return cfg.num_blocks(); }
inline auto out_edges(BlockId block, const Cfg& cfg) { return edges_at<true>(block, cfg.successors(block)); }
inline auto in_edges(BlockId block, const Cfg& cfg) { return edges_at<false>(block, cfg.predecessors(block)); }
inline size_t out_degree(BlockId block, const Cfg& cfg) { return cfg.successors(block).size(); }
inline size_t in_degree(BlockId block, const Cfg& cfg) { return cfg.predecessors(block).size(); }
inline size_t degree(BlockId block, const Cfg& cfg) { return in_degree(block, cfg) + out_degree(block, cfg); }
inline BlockId source(CfgEdge edge, const Cfg&) { return edge.first; }
inline BlockId target(CfgEdge edge, const Cfg&) { return edge.second; }
inline boost::typed_identity_property_map<BlockId> get(boost::vertex_index_t, const Cfg&) { return {}; }

}  // namespace gcnisel::ir
