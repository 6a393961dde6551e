#include "examples/riscv/selector.h"

#include <array>

namespace gcnisel::riscv {

using machine::Instr;
using machine::make_instr;
using machine::Operand;

void Selector::begin_function() {
  results_.clear();
  for (dag::NodeId id = 0; id < graph_.size(); ++id) {
    if (node(id).op != dag::Op::Input) continue;
    values_[id].first = function_->new_register(kIntegers);
    instrs().push_back(make_instr(machine::kArgument, {values_[id].first}, {x(node(id).input().place)}));
  }
}

bool Selector::select(const dag::Node& root) {
  switch (root.op) {
    case dag::Op::Load:
    case dag::Op::Store: select_access(root); return true;
    case dag::Op::Result:
      if (const Operand value = use(root.operands[0]); !value.is_none()) {  // An undefined value has no operand.
        results_.push_back(make_instr(machine::kResult, {x(static_cast<unsigned>(root.payload))}, {value}));
      }
      return true;
    default: return select_value(*this, root);
  }
}

void Selector::select_access(const dag::Node& root) {
  dag::BaseAndOffset address = split_offset(root.operands[1]);
  if (address.base == dag::kNoNode || !fits_immediate(address.offset)) address = {.base = root.operands[1]};
  const Operand base = node(address.base).op == node::StackPointer ? kStackPointer : use(address.base);

  constexpr std::array kLoads = {op::rv_lbu, op::rv_lhu, op::rv_lw};
  constexpr std::array kStores = {op::rv_sb, op::rv_sh, op::rv_sw};
  const unsigned size = root.access().bytes / 2;
  Instr instr = root.op == dag::Op::Load ? prepare(kLoads[size], std::array{base})
                                         : prepare(kStores[size], std::array{use(root.operands[2]), base});
  instr.offset = static_cast<int32_t>(address.offset);
  if (!root.access().is_simple()) instr.memory = machine::kOrderedMemory;
  finish(emit(instr).first);
}

// The rule branches to the second successor. What gets past that goes to the first, so the condition is true.
Operand Selector::branch_condition(dag::NodeId) {
  select_branch(*this, *root_);
  return Operand::immediate(1);
}

void Selector::emit_return() {
  instrs().insert(instrs().end(), results_.begin(), results_.end());
  emit(op::rv_ret, {});
}

void Selector::constrain(Instr& instr) {
  for (unsigned i = 0; i < instr.num_sources(); ++i) {
    Operand& source = instr.source(i);
    if (!source.is_immediate() || kTarget.info(instr).source(i).takes_immediate) continue;
    source = source.value == 0 ? kZero : copy_to(kIntegers, source, 1);
  }
}

Operand Selector::register_for(const dag::Phi& phi, machine::Bank bank) {
  return function_->new_register(bank, phi.type == dag::Type::I64 ? 2 : 1);
}

// An undefined input leaves anything in the register, and a boolean must be 0 or 1.
Operand Selector::read_phi(const Operand& result) {
  return root_->type == dag::Type::I1 ? emit(op::rv_andi, {result, Operand::immediate(1)}).first : result;
}

Operand Selector::wide_constant(uint64_t bits) {
  return tuple(Operand::immediate(static_cast<uint32_t>(bits)), Operand::immediate(static_cast<uint32_t>(bits >> 32)));
}

void Selector::copy_word(Operand result, Operand source) {
  instrs().push_back(make_instr(machine::kCopy, {result}, {source}));
}

}  // namespace gcnisel::riscv
