// Calls and the stack's top. isel/allocate/calls.cc describes the form that a call takes.
#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {

using machine::make_instr;
using machine::Operand;

// Each call overwrites the return address, so it is a value like any other that lives until the return.
void Selector::keep_return_address() {
  const Operand address = function_->new_register(kScalar, convention::kReturnAddress.words);
  instrs().push_back(make_instr(machine::kArgument, {address}, {convention::kReturnAddress}));
  for (unsigned i = 0; i < address.words; ++i) {
    results_.push_back(make_instr(machine::kResult, {convention::kReturnAddress.part(i)}, {address.part(i)}));
  }
}

void Selector::pass_value(Operand place, NodeId id, std::vector<machine::Instr>& run) {
  const Operand value = use(id);
  if (value.is_none()) return;
  run.push_back(make_instr(machine::kResult, {place}, {value.is_register() ? in_bank(place.bank, value, 1) : value}));
}

void Selector::select_call(const dag::Node& call) {
  instrs().insert(instrs().end(), call_arguments_.begin(), call_arguments_.end());
  call_arguments_.clear();
  const Operand callee =
      call.payload == kCallsThroughPointer ? Operand{} : Operand::symbol(static_cast<uint32_t>(call.payload));
  instrs().push_back(make_instr(machine::kCall, {}, {callee}));
  if (call.type != dag::Type::Chain) {
    const Operand result = function_->new_register(kVector, call.num_words());
    for (unsigned i = 0; i < result.words; ++i) {
      instrs().push_back(make_instr(machine::kArgument, {result.part(i)}, {vgpr(i)}));
    }
    finish(result);
  }
  recent_ = {};  // Making a copy or a constant again is cheaper than keeping it across the call.
  if (needs_lds_limit_) set_lds_limit();
}

// The stack pointer belongs to the whole wave, so a block that moves it must not run without lanes.
void Selector::select_stack_move(NodeId address) {
  emit(op::p_set_stack_top, {use(address)});
  function_->block(block_).needs_lanes = true;
}

}  // namespace gcnisel::amdgpu
