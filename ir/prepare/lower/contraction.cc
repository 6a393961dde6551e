#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

bool allow_all_contraction(Function& function) {
  for (ValueId id = 0; id < function.num_values(); ++id) {
    Value& value = function[id];
    if (value.op == Op::FAdd || value.op == Op::FSub || value.op == Op::FMul) value.flags |= kAllowContract;
  }
  return true;
}

bool split_multiply_adds(Context& context) {
  Function& function = context.function;
  return expand_instructions(
      context, [&](ValueId id) { return function[id].is(Intrinsic::FMulAdd); },
      [&](Inserter& at, ValueId id) {
        const Flags flags = function[id].flags & ~kAllowContract;
        const ValueId product = at.binary(Op::FMul, function.operand(id, 0), function.operand(id, 1), flags);
        return at.binary(Op::FAdd, product, function.operand(id, 2), flags);
      });
}

}  // namespace

bool apply_contraction(Context& context) {
  switch (context.options.contraction) {
    case Contraction::Fast: return allow_all_contraction(context.function);
    case Contraction::Off: return split_multiply_adds(context);
    default: return false;
  }
}

}  // namespace gcnisel::ir
