// The operations whose form depends on whether their operands differ between lanes.
//
// An operand that must be in a scalar register, such as a buffer's descriptor or a callee, may still differ. The
// instruction then runs in a loop over the distinct values. Each round serves the lanes that agree with the first
// active one, and they leave:
//
//   loop:  first = readfirstlane(x)
//          if (x == first) result = operation(first)
//          if (x != first) goto loop
//
// The operation lies within the loop, where `first` is uniform. Behind the exit it would differ between lanes again.
#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

using OperandIndices = absl::InlinedVector<uint32_t, 2>;

bool may_diverge(const Function& function, const Uniformity* uniformity, ValueId id) {
  return !is_constant(function[id].op) && (uniformity == nullptr || uniformity->is_divergent(id));
}

// The operands that must be uniform, and may not be.
OperandIndices stray_operands(const Module& module, const Function& function, const Uniformity* uniformity,
                              ValueId id) {
  OperandIndices strays;
  if (function[id].op == Op::Call && module.functions[function[id].call.callee].signature.is_prototype) {
    const uint32_t callee = function[id].num_operands - 1;
    if (may_diverge(function, uniformity, function.operand(id, callee))) strays.push_back(callee);
  }
  if (!function[id].calls_any(kNeedsUniform)) return strays;
  const IntrinsicRow& row = module.intrinsics->row(function[id].call.intrinsic);
  for (uint32_t i = 0; i < function[id].num_operands; ++i) {
    if (row.parameter(i).must_be_uniform && may_diverge(function, uniformity, function.operand(id, i)))
      strays.push_back(i);
  }
  return strays;
}

bool is_wave_operation(const Module& module, const Function& function, const Uniformity* uniformity, ValueId id) {
  return function[id].calls_any(kExpandedByTarget) || !stray_operands(module, function, uniformity, id).empty();
}

ValueId once_for_each_value(Inserter& at, ValueId id, const OperandIndices& strays) {
  Function& function = at.function();
  const ValueId copy = function.clone(function, id);
  const Type type = function.type_of(id);
  BottomTestedLoop loop(at);
  ValueId agrees = kNoValue;
  for (const uint32_t index : strays) {
    const ValueId own = function.operand(id, index);
    const ValueId first = at.intrinsic(Intrinsic::ReadFirstLane, function.type_of(own), {own});
    const Type whole = Type::integer(function.type_of(own).bits());
    const ValueId own_bits = at.reinterpret(own, whole);
    const ValueId is_equal = at.compare(Predicate::Eq, own_bits, at.reinterpret(first, whole));
    agrees = agrees == kNoValue ? is_equal : at.binary(Op::And, agrees, is_equal);
    function.operands(copy)[index] = first;
  }
  const ValueId result =
      only_if(at, agrees, type.is_void() ? kNoValue : function.poison(type), [&] { return at.place(copy); });
  loop.repeat_while(at.with_constant(Op::Xor, agrees, 1));
  return result;
}

}  // namespace

bool has_wave_operations(const Module& module, const PreparedFunction& prepared) {
  for (ValueId id = 0; id < prepared.function.num_values(); ++id) {
    if (is_wave_operation(module, prepared.function, &prepared.uniformity, id)) return true;
  }
  return false;
}

bool expand_wave_operations(Context& context) {
  if (!context.contents.wave_operations) return false;
  const Function& function = context.function;
  const ValueId num_old = function.num_values();
  const auto wants = [&](ValueId id) {
    if (id >= num_old || (function[id].calls_any(kExpandedByTarget) && context.options.target == nullptr)) return false;
    return is_wave_operation(context.module, function, context.uniformity, id);
  };
  return expand_instructions(context, wants, [&](Inserter& at, ValueId id) {
    if (!function[id].calls_any(kExpandedByTarget)) {
      return once_for_each_value(at, id, stray_operands(context.module, function, context.uniformity, id));
    }
    const auto diverges = [&](ValueId operand) { return may_diverge(function, context.uniformity, operand); };
    return context.options.target->expand_intrinsic(at, id, std::ranges::none_of(function.operands(id), diverges));
  });
}

}  // namespace gcnisel::ir
