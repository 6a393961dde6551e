#include "ir/prepare/context.h"

namespace gcnisel::ir {

void Context::survey() {
  contents = {};
  for (ValueId id = 0; id < function.num_values(); ++id) {
    const Value& value = function[id];
    contents.generic_pointers |= value.type == Type::pointer(AddressSpace::Generic);
    contents.buffer_pointers |= module.types.holds_buffer_pointer(value.type);
    contents.wide_integers |= value.type.is_integer() && value.type.element_bits() > 64;
    contents.long_divisions |= value.type == kI64 && is_division(value.op);
    contents.float_remainders |= value.op == Op::FRem;
    if (has_trait(value.op, OpTrait::kPure) || value.block == kNoBlock) continue;
    contents.calls |= value.op == Op::Call;
    contents.switches |= value.op == Op::Switch;
    contents.allocas |= value.op == Op::Alloca;
    contents.stack_marks |= value.is(Intrinsic::StackSave) || value.is(Intrinsic::StackRestore);
    contents.wave_operations |= value.op == Op::Call && module.functions[value.call.callee].signature.is_prototype;
    contents.atomics |= is_atomic_update(value.op);
    contents.memory_intrinsics |= value.calls_any(kTransfersBlock);
    contents.masked_accesses |= value.calls_any(kIsMasked);
    contents.wave_operations |= value.calls_any(kNeedsUniform | kExpandedByTarget);
  }
}

const Cfg& Context::cfg() {
  if (!has_cfg_) analyses_.cfg.compute(function);
  has_cfg_ = true;
  return analyses_.cfg;
}

const Dominators& Context::dominators() {
  if (!has_dominators_) analyses_.dominators.compute(cfg());
  has_dominators_ = true;
  return analyses_.dominators;
}

const LoopNest& Context::loops() {
  if (!has_loops_) analyses_.loops.compute(cfg(), dominators());
  has_loops_ = true;
  return analyses_.loops;
}

}  // namespace gcnisel::ir
