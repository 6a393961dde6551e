#include "dag/dot.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "dag/inspect.h"

namespace gcnisel::dag {
namespace {

constexpr const char* kHeading =
    R"(  graph [fontname="Helvetica", fontsize=12, labelloc=t, nodesep=0.25, ranksep=0.3]
  node [fontname="Helvetica", fontsize=11, shape=box, style=filled, margin="0.1,0.04", height=0.3]
  edge [fontname="Helvetica", fontsize=9, arrowsize=0.6]
)";
constexpr const char* kUniformLook = R"(fillcolor="#dbe9f6")";
constexpr const char* kDivergentLook = R"(fillcolor="#fde0c5", style="filled,rounded")";
constexpr const char* kChainLook = R"(fillcolor="#eeeeee")";
constexpr const char* kChainEdgeLook = R"(style=dashed, color="#1f5fa8")";
constexpr const char* kOrderEdgeLook = R"(color="#bbbbbb", arrowhead=empty)";
constexpr const char* kPhiEdgeLook = R"(style=dotted, color="#666666")";

// The length of the well-formed UTF-8 sequence of several bytes that starts the text, or 0.
size_t sequence_length(std::string_view text) {
  const auto length = static_cast<size_t>(std::countl_one(static_cast<uint8_t>(text[0])));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  return std::ranges::all_of(text.substr(1, length - 1), [](char c) { return (c & 0xc0) == 0x80; }) ? length : 0;
}

// Graphviz reads escapes and HTML entities in a label, and wants UTF-8.
std::string as_label(std::string_view name) {
  std::string label;
  while (!name.empty()) {
    const size_t length = sequence_length(name);
    const auto byte = static_cast<uint8_t>(name[0]);
    if (length != 0) {
      label += name.substr(0, length);
    } else if (byte < ' ' || byte >= 0x7f) {
      absl::StrAppendFormat(&label, "\\\\%02X", byte);
    } else {
      label += byte == '&' ? "&amp;" : byte == '"' ? "\\\"" : byte == '\\' ? "\\\\" : std::string(1, name[0]);
    }
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  return label;
}

// A digit for each four bits, and '?' unless all four are known.
std::string known_digits(const Facts& facts) {
  std::string digits;
  for (int shift = facts.width - 4; shift >= 0; shift -= 4) {
    digits += ((facts.zero | facts.one) >> shift & 15) == 15 ? "0123456789abcdef"[facts.one >> shift & 15] : '?';
  }
  return digits;
}

std::string describe_facts(const Node& node) {
  const Facts& facts = node.facts;
  if (!is_scalar(node.type) || node.type == Type::I1) return "";
  std::string text;
  if (const std::string digits = known_digits(facts); digits.find_first_not_of('?') != std::string::npos) {
    text = "\\n0x" + digits;
  }
  if (facts.leading_zeros() % 4 != 0) absl::StrAppend(&text, "\\n< 2^", facts.unsigned_bits());
  if (facts.trailing_zeros() % 4 != 0) absl::StrAppend(&text, "\\nmultiple of ", uint64_t{1} << facts.trailing_zeros());
  if (facts.sign_bits > std::max(1u, facts.leading_zeros()))
    absl::StrAppend(&text, "\\n", facts.sign_bits, " sign bits");
  return text;
}

// Uses have not been counted at every stage.
std::vector<bool> find_live_nodes(const Graph& graph) {
  std::vector<bool> is_live(graph.size());
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!is_live[id] && !graph[id].has(kEffect)) continue;
    is_live[id] = true;
    for (const NodeId operand : graph[id].inputs()) is_live[operand] = true;
  }
  return is_live;
}

class DotWriter {
 public:
  explicit DotWriter(const Graph& graph)
      : graph_(graph),
        blocks_(graph.layout().blocks.size()),
        last_effects_(blocks_.size(), kNoNode),
        phi_nodes_(graph.phis.size(), kNoNode) {}

  std::string write() {
    const std::vector<bool> is_live = find_live_nodes(graph_);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (is_live[id] && graph_[id].op == Op::Phi) phi_nodes_[graph_[id].payload] = id;
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (is_live[id] && !graph_[id].is_constant()) add_node(id);
    }

    const std::string name = as_label(graph_.function().function.signature.name);
    std::string out = absl::StrCat("digraph \"", name, "\" {\n", kHeading, "  label=\"", name, "\"\n");
    for (BlockId block = 0; block < blocks_.size(); ++block) {
      if (blocks_[block].empty()) continue;
      absl::StrAppend(&out, "  subgraph cluster_", block, " {\n    label=\"", title_of(block),
                      "\"; color=\"#999999\"; labeljust=l\n", blocks_[block], "  }\n");
    }
    return absl::StrCat(out, edges_, "}\n");
  }

 private:
  std::string title_of(BlockId block) const {
    std::string title = absl::StrCat("block", block, graph_.layout().is_header(block) ? " (loop)" : "");
    const char* separator = " → ";
    for (const BlockId next : graph_.function().cfg.successors(block)) {
      absl::StrAppend(&title, std::exchange(separator, ", "), next);
    }
    return title;
  }

  void add_node(NodeId id) {
    const Node& node = graph_[id];
    const char* look = node.type == Type::Chain ? kChainLook : node.divergent ? kDivergentLook : kUniformLook;
    const std::string type = node.type == Type::Chain ? "" : " : " + type_name(node);
    absl::StrAppend(&blocks_[node.block], "    n", id, " [label=\"", std::string(graph_.info(node.op).name),
                    describe_payload(node), type, describe_facts(node), "\", ", look, "]\n");
    for (unsigned i = 0; i < node.num_operands; ++i) add_operand(id, i);
    add_order(id);
    if (node.op == Op::PhiInput && phi_nodes_[node.payload] != kNoNode) {
      const bool is_back_edge = graph_.phis[node.payload].block <= node.block;
      absl::StrAppend(&edges_, "  n", id, " -> n", phi_nodes_[node.payload], " [", kPhiEdgeLook,
                      is_back_edge ? ", constraint=false]\n" : "]\n");
    }
  }

  // Effects follow each other by their places in the block, which no operand shows.
  void add_order(NodeId id) {
    const Node& node = graph_[id];
    if (node.op == Op::PhiInput || node.op == Op::Result || (!node.has(kEffect) && node.op != Op::UnknownMemory))
      return;
    const NodeId last = std::exchange(last_effects_[node.block], id);
    if (last != kNoNode && std::ranges::count(node.inputs(), last) == 0) {
      absl::StrAppend(&edges_, "  n", last, " -> n", id, " [", kOrderEdgeLook, "]\n");
    }
  }

  // Each use has its own copy of a constant, or its edges would cross the whole picture.
  void add_operand(NodeId id, unsigned index) {
    const Node& node = graph_[id];
    const Node& operand = graph_[node.operands[index]];
    const std::string from =
        operand.is_constant() ? absl::StrCat("c", id, "_", index) : absl::StrCat("n", node.operands[index]);
    if (operand.is_constant()) {
      const int64_t value =
          operand.type == Type::I1 ? int64_t(operand.payload) : sign_extend(operand.payload, operand.width());
      const std::string text =
          value > -1024 && value < 1024 ? absl::StrCat(value) : absl::StrCat("0x", absl::Hex(operand.payload));
      absl::StrAppend(&blocks_[node.block], "    ", from, " [label=\"", text, "\", shape=plain, style=solid]\n");
    }
    absl::StrAppend(&edges_, "  ", from, " -> n", id);
    const auto is_value = [&](NodeId input) { return graph_[input].type != Type::Chain; };
    const auto values = std::ranges::count_if(node.inputs(), is_value);
    if (operand.type == Type::Chain) {
      absl::StrAppend(&edges_, " [", kChainEdgeLook, "]");
    } else if (values > (node.has(kCommutative) ? 2 : 1)) {
      absl::StrAppend(&edges_, " [label=\" ", index, "\"]");
    }
    edges_ += '\n';
  }

  const Graph& graph_;
  std::vector<std::string> blocks_;
  std::vector<NodeId> last_effects_;  // By block.
  std::vector<NodeId> phi_nodes_;
  std::string edges_;
};

}  // namespace

std::string to_dot(const Graph& graph) { return DotWriter(graph).write(); }

}  // namespace gcnisel::dag
