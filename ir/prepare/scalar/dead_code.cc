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
  // Most operands have lower ids than their users. The walk comes to those by itself; only the others are queued.
  for (ValueId cursor = function.num_values(); cursor-- > 0;) {
    if (function[cursor].block == kNoBlock || !(is_needed[cursor] || must_stay(context.module, function[cursor])))
      continue;
    is_needed[cursor] = true;
    for (ValueId id = cursor;; id = pending.back(), pending.pop_back()) {
      for (ValueId operand : function.operands(id)) {
        if (!std::exchange(is_needed[operand], true) && operand > cursor) pending.push_back(operand);
      }
      if (pending.empty()) break;
    }
  }
  bool changed = false;
  for (ValueId id = 0; id < function.num_values(); ++id) {
    if (is_needed[id] || function[id].block == kNoBlock) continue;
    function.remove(id);
    changed = true;
  }
  return changed;
}

}  // namespace gcnisel::ir
