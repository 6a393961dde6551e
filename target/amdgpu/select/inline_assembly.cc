// The operands of inline assembly. isel/allocate/extra_operands.cc describes the form that they take.
#include <algorithm>
#include <vector>

#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {

using machine::Operand;

// What the slot must hold when the statement starts; None if no input lies in it.
Operand Selector::slot_contents(const AssemblyStatement& statement, size_t index) {
  const AssemblyStatement::Slot& slot = statement.slots[index];
  std::vector<Operand> words;
  for (const NodeId input : assembly_inputs_) {
    const Operand& place = statement.inputs[node(input).payload];
    if (AssemblyStatement::slot_of(place) != index) continue;
    const NodeId value = node(input).operands[0];
    if (place.words == slot.words && !use(value).is_none()) return in_bank(slot.bank, use(value), slot.words);
    words.resize(slot.words);
    for (unsigned i = 0; i < place.words; ++i) words[AssemblyStatement::offset_of(place) + i] = word_of(value, i);
  }
  return words.empty() ? Operand{} : tuple_in(slot.bank, words);
}

void Selector::select_assembly(size_t index) {
  const AssemblyStatement& statement = info_->assembly[index];
  std::vector<machine::Instr> run;
  for (const AssemblyStatement::Slot& slot : statement.slots) {
    const Operand source = slot_contents(statement, run.size());
    if (!slot.is_written) {
      run.push_back(machine::make_instr(machine::kTake, {}, {source}));
      continue;
    }
    const Operand result = function_->new_register(slot.bank, slot.words);
    run.push_back(source.is_none() ? machine::make_instr(machine::kGive, {result}, {})
                                   : machine::make_instr(machine::kUpdate, {result}, {source}));
    run.back().offset = slot.wish ? static_cast<int32_t>(*slot.wish + 1) : 0;
    run.back().controls = slot.is_early ? machine::kEarlyResult : 0;
  }
  assembly_inputs_.clear();
  assembly_outputs_.clear();
  for (const Operand& place : statement.outputs) {
    assembly_outputs_.push_back(
        run[AssemblyStatement::slot_of(place)].result().part(AssemblyStatement::offset_of(place), place.words));
  }
  const bool is_boundary = std::ranges::any_of(
      statement.body, [](const machine::Instr& instr) { return info(instr.opcode).has(machine::kSchedulingBoundary); });
  if (is_boundary) instrs().push_back({.opcode = op::p_boundary});
  instrs().insert(instrs().end(), run.begin(), run.end());
  instrs().push_back({.opcode = op::p_assembly, .offset = static_cast<int32_t>(index)});
  if (is_boundary) instrs().push_back({.opcode = op::p_boundary});
}

// Returns false for any other node.
bool Selector::select_part_of_assembly(const dag::Node& root) {
  if (root.op == node::AssemblyInput) {
    assembly_inputs_.push_back(root_id_);
  } else if (root.op == node::Assembly) {
    select_assembly(root.payload);
  } else if (root.op == node::AssemblyOutput || root.op == node::AssemblyAccumulatorOutput ||
             root.op == node::AssemblyScalarOutput) {
    finish(assembly_outputs_[root.payload]);
  } else {
    return false;
  }
  return true;
}

}  // namespace gcnisel::amdgpu
