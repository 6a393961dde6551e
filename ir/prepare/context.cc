#include "ir/prepare/context.h"

namespace gcnisel::ir {

void Context::survey() {
  contents = {};
  for (ValueId id = 0; id < function.num_values(); ++id) {
    const Value& value = function[id];
    if (value.type.is_aggregate() || value.type.element_bits() >= 64) {
      contents.generic_pointers |= value.type == Type::pointer(AddressSpace::Generic);
      contents.buffer_pointers |= module.types.holds_buffer_pointer(value.type);
      contents.wide_integers |= value.type.is_integer() && value.type.element_bits() > 64;
      contents.long_divisions |= value.type == kI64 && is_division(value.op);
    }
    if (value.op == Op::FRem) contents.float_remainders = true;
    if (has_trait(value.op, OpTrait::kPure) || value.block == kNoBlock) continue;
    switch (value.op) {
      case Op::Call:
        contents.calls = true;
        contents.wave_operations |= module.functions[value.call.callee].signature.is_prototype;
        break;
      case Op::Intrinsic:
        contents.stack_marks |= value.is(Intrinsic::StackSave) || value.is(Intrinsic::StackRestore);
        contents.memory_intrinsics |= value.calls_any(kTransfersBlock);
        contents.masked_accesses |= value.calls_any(kIsMasked);
        contents.wave_operations |= value.calls_any(kNeedsUniform | kExpandedByTarget);
        break;
      case Op::Switch: contents.switches = true; break;
      case Op::Alloca: contents.allocas = true; break;
      case Op::AtomicRmw:
      case Op::CmpXchg: contents.atomics = true; break;
      default: break;
    }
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
