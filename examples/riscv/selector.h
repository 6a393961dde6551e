// The target's part of selection. select.rules does most of it; arguments, results and memory accesses are here.
#pragma once

#include <cstdint>
#include <vector>

#include "examples/riscv/isa.h"
#include "examples/riscv/target_ops.h"
#include "isel/select/selector.h"

namespace gcnisel::riscv {

class Selector final : public isel::Selector {
 public:
  explicit Selector(dag::Graph& graph) : isel::Selector(graph, kTarget) {}

  // For rules.
  static Operand sp() { return kStackPointer; }
  Operand symbol() const { return Operand::symbol(static_cast<uint32_t>(root_->payload)); }
  Operand second_successor() const {
    return Operand::block(function_->block(block_).successors[machine::kLaneEdges][1]);
  }

 private:
  machine::Bank choose_bank(dag::NodeId) override { return kIntegers; }
  Operand register_for(const dag::Phi& phi, machine::Bank bank) override;
  Operand boolean_for_phi(dag::NodeId value, const Operand&) override { return use(value); }
  Operand read_phi(const Operand& result) override;
  Operand wide_constant(uint64_t bits) override;
  void copy_word(Operand result, Operand source) override;
  void begin_function() override;
  bool select(const dag::Node& root) override;
  Operand branch_condition(dag::NodeId condition) override;
  void emit_return() override;
  void constrain(machine::Instr& instr) override;

  void select_access(const dag::Node& root);

  std::vector<machine::Instr> results_;
};

// The rule sets of select.rules.
bool select_value(Selector& cx, const dag::Node& root);
bool select_branch(Selector& cx, const dag::Node& root);
extern const std::span<const dag::RuleInfo> select_value_rules, select_branch_rules;

}  // namespace gcnisel::riscv
