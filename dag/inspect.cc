#include "dag/inspect.h"

#include <vector>

#include "absl/strings/str_cat.h"

namespace gcnisel::dag {
namespace {

void print_node(const Graph& graph, NodeId id, std::string& out) {
  const Node& node = graph[id];
  absl::StrAppend(&out, "  n", id, ": ", type_name(node), " = ", std::string(graph.info(node.op).name));
  for (const NodeId operand : node.inputs()) {
    const Node& input = graph[operand];
    absl::StrAppend(
        &out, " ",
        input.is_constant() ? absl::StrCat(sign_extend(input.payload, input.width())) : absl::StrCat("n", operand));
  }
  out += describe_payload(node);
  if (node.divergent) out += " divergent";
  if (node.facts.zero != 0) absl::StrAppend(&out, " zero=0x", absl::Hex(node.facts.zero));
  if (node.facts.one != 0) absl::StrAppend(&out, " one=0x", absl::Hex(node.facts.one));
  if (node.facts.sign_bits > 1) absl::StrAppend(&out, " sign-bits=", node.facts.sign_bits);
  out += '\n';
}

const char* find_fault(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  const unsigned arity = graph.info(node.op).num_operands;
  if (node.op != Op::Join && arity != 0 && node.num_operands != arity) return "has the wrong number of operands";
  if ((node.facts.zero & node.facts.one) != 0 || node.facts.width != node.width()) return "has facts that can't hold";
  for (const NodeId operand : node.inputs()) {
    if (operand >= id) return "comes before its operand";
    if (graph[operand].type != Type::Chain && !graph.layout().is_usable(graph[operand].block, node.block)) {
      return "is not dominated by its operand";
    }
  }
  return nullptr;
}

}  // namespace

std::string type_name(const Node& node) {
  if (node.type == Type::Chain) return "chain";
  return node.type == Type::Wide ? absl::StrCat(node.words, " x i32") : absl::StrCat("i", node.width());
}

std::string describe_payload(const Node& node) {
  constexpr const char* kSpaces[] = {"generic", "global", "", "group", "constant", "private", "", "", "buffer"};
  if (node.has(kAccess)) {
    return absl::StrCat(" [", node.access().bytes, " bytes, ", kSpaces[unsigned(node.access().space)], "]");
  }
  if (node.op == Op::Phi || node.op == Op::PhiInput || node.op == Op::Word || node.op == Op::Result)
    return absl::StrCat(" [", node.payload, "]");
  return node.payload == 0 || node.op == Op::Input || node.op == Op::Fence
             ? ""
             : absl::StrCat(" [0x", absl::Hex(node.payload), "]");
}

std::string print(const Graph& graph) {
  std::vector<std::string> blocks(graph.layout().blocks.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!graph[id].is_constant()) print_node(graph, id, blocks[graph[id].block]);
  }
  std::string out = absl::StrCat("graph ", graph.function().function.signature.name, "\n");
  for (size_t block = 0; block < blocks.size(); ++block) absl::StrAppend(&out, "block", block, ":\n", blocks[block]);
  return out;
}

absl::Status verify(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (const char* fault = find_fault(graph, id)) {
      return absl::InternalError(absl::StrCat("n", id, " (", std::string(graph.info(graph[id].op).name), ") ", fault));
    }
  }
  return absl::OkStatus();
}

}  // namespace gcnisel::dag
