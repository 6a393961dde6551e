// The least graph and target that generated matchers can run on. It records what they do as text.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "isel/machine/instr_info.h"

namespace gcnisel::toy {

namespace dag {
using NodeId = uint32_t;
inline constexpr NodeId kNoNode = ~NodeId{0};
enum class Op : uint16_t { Constant, Input, Add, Sub, Mul, Shl, Zext, Fmul };
enum class Type : uint8_t { I1, I16, I32, I64, Wide, Chain };
struct Node {
  Op op;
  Type type;
  std::vector<NodeId> operands;
  uint64_t payload;
  std::string text;
};
struct RuleInfo {
  const char* name;
  const char* file;
  int line;
};
}  // namespace dag

namespace op {
enum : uint16_t { add_co = machine::kFirstTargetOpcode, shift, barrier };
}

inline constexpr auto kInstrs = [] {
  std::array<machine::InstrInfo, op::barrier + 1> table{};
  std::ranges::copy(machine::kGenericInstrs, table.begin());
  table[op::add_co] = {"add_co", 2, 2};
  table[op::shift] = {"shift", 1, 2};
  table[op::barrier] = {"barrier", 0, 1, {machine::OperandInfo{.optional = true}}};
  return table;
}();

class Graph {
 public:
  using Operand = machine::Operand;

  const dag::Node& node(dag::NodeId id) const { return nodes_[id]; }
  bool sees(dag::NodeId id) const { return id != hidden; }
  bool fire(const dag::RuleInfo& rule) const { return rule.name != disabled; }

  dag::NodeId input(dag::Type type, const std::string& name) { return add({dag::Op::Input, type, {}, 0, name}); }
  dag::NodeId constant(dag::Type type, uint64_t bits) {
    return add({dag::Op::Constant, type, {}, bits, absl::StrCat(absl::Hex(bits))});
  }
  dag::NodeId make(dag::Op op, dag::Type type, std::vector<dag::NodeId> operands, uint64_t flags = 0) {
    constexpr std::array kNames = {"", "", "add", "sub", "mul", "shl", "zext", "fmul"};
    std::string text = absl::StrCat("(", kNames[static_cast<int>(op)], flags != 0 ? absl::StrCat(":", flags) : "");
    for (const dag::NodeId operand : operands) absl::StrAppend(&text, " ", nodes_[operand].text);
    return add({op, type, std::move(operands), 0, text + ")"});
  }

  static Operand use(dag::NodeId id) { return Operand::symbol(id); }
  std::pair<Operand, Operand> emit(uint16_t opcode, std::initializer_list<Operand> sources, uint64_t controls) {
    absl::StrAppend(&log, std::string(kInstrs[opcode].name), controls != 0 ? absl::StrCat(":", controls) : "");
    for (const Operand& source : sources) absl::StrAppend(&log, " ", text(source));
    log += "; ";
    num_registers_ += 2;
    return {Operand::virtual_reg(0, num_registers_ - 2), Operand::virtual_reg(0, num_registers_ - 1)};
  }
  void finish(Operand first, Operand second = {}) { absl::StrAppend(&log, "=> ", text(first), " ", text(second)); }

  bool is_small(dag::NodeId id) const { return nodes_[id].text == "small"; }
  bool doubled(dag::NodeId id, dag::NodeId& half, uint64_t& factor) const {
    const dag::Node& sum = nodes_[id];
    if (sum.op != dag::Op::Add || sum.operands[0] != sum.operands[1]) return false;
    half = sum.operands[0];
    factor = 2;
    return true;
  }

  dag::NodeId hidden = dag::kNoNode;
  std::string disabled;
  std::string log;

 private:
  dag::NodeId add(dag::Node node) {
    nodes_.push_back(std::move(node));
    return static_cast<dag::NodeId>(nodes_.size() - 1);
  }
  std::string text(Operand operand) const {
    if (operand.kind == Operand::Kind::Symbol) return nodes_[operand.value].text;
    return operand.is_none() ? "_" : absl::StrCat(operand.is_virtual() ? "%" : "", absl::Hex(operand.value));
  }

  std::vector<dag::Node> nodes_;
  uint32_t num_registers_ = 0;
};

dag::NodeId simplify(Graph& cx, const dag::Node& root);
bool choose(Graph& cx, const dag::Node& root);
extern const std::span<const dag::RuleInfo> simplify_rules;

}  // namespace gcnisel::toy
