#include <utility>

#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

bool must_stay(const Module& module, const Value& value) {
  if (value.op != Op::Call) return has_effects(value);
  const FunctionAttributes& callee = module.functions[value.call.callee].signature.attributes;
  return !callee.touches_no_memory || !callee.always_returns;
}

}  // namespace

bool remove_dead_code(Context& context) {
  Function& function = context.function;
  Scratch<uint8_t> is_needed = context.table<uint8_t>(function.num_values(), false);
  Scratch<ValueId> pending = context.list<ValueId>();
  Scratch<ValueId> passed_over = context.list<ValueId>();
  // Most operands have lower ids than their users. The walk comes to those by itself; only the others are queued.
  for (ValueId cursor = function.num_values(); cursor-- > 0;) {
    if (function[cursor].block == kNoBlock) continue;
    if (!is_needed[cursor] && !must_stay(context.module, function[cursor])) {
      passed_over.push_back(cursor);
      continue;
    }
    is_needed[cursor] = true;
    for (ValueId id = cursor;; id = pending.back(), pending.pop_back()) {
      for (ValueId operand : function.operands(id)) {
        if (!std::exchange(is_needed[operand], true) && operand > cursor) pending.push_back(operand);
      }
      if (pending.empty()) break;
    }
  }
  std::erase_if(passed_over, [&](ValueId id) { return is_needed[id]; });
  for (const ValueId id : passed_over) function.remove(id);
  return !passed_over.empty();
}

}  // namespace gcnisel::ir
