#include "ir/prepare/memory/slots.h"

#include "ir/prepare/edit.h"
#include "ir/prepare/lower/memory_intrinsics.h"

namespace gcnisel::ir {
namespace {

constexpr uint32_t kMaxPromotedBytes = 4096;  // Four times a lane's registers.

}  // namespace

Slots::Slots(Context& context)
    : slots(context.list<Slot>()),
      addresses(context.list<ValueId>()),
      accesses(context.list<ValueId>()),
      pointers_(context.table<Pointer>(context.function.num_values())) {
  const Function& function = context.function;
  for (BlockId block : context.dominators().order()) {
    for (ValueId id : function.instructions(block)) visit(context, id);
  }
  // Only now are the inputs along back edges known.
  for (BlockId block : context.dominators().order()) {
    for_each_phi(function, block, [&](ValueId phi) { note_escapes(function.operands(phi)); });
  }
}

void Slots::note_escapes(std::span<const ValueId> values) {
  for (ValueId id : values) {
    if (pointers_[id].slot != kNone) slots[pointers_[id].slot].escapes = true;
  }
}

void Slots::note_access(ValueId address, uint64_t size) {
  const Pointer& pointer = pointers_[address];
  if (pointer.slot == kNone) return;
  Slot& slot = slots[pointer.slot];
  slot.has_variable_index |= pointer.is_variable;
  slot.escapes |= size > slot.size || (!pointer.is_variable && pointer.offset > slot.size - size);
}

void Slots::visit(const Context& context, ValueId id) {
  const Function& function = context.function;
  const Value& value = function[id];
  if (is_binary(value.op)) return;
  const std::span<const ValueId> operands = function.operands(id);
  const auto is_address = [&](size_t index) { return pointers_[operands[index]].slot != kNone; };
  if (value.op == Op::Alloca) {
    pointers_[id].slot = static_cast<uint32_t>(slots.size());
    slots.push_back({id, value.slot.size});
    addresses.push_back(id);
  } else if ((value.op == Op::Gep || value.op == Op::AddrSpaceCast) && is_address(0)) {
    Pointer& pointer = pointers_[id] = pointers_[operands[0]];
    if (value.op == Op::Gep && function[operands[1]].op == Op::Constant) {
      pointer.offset += static_cast<uint32_t>(function[operands[1]].bits * value.stride);
    } else {
      pointer.is_variable |= value.op == Op::Gep;
    }
    slots[pointer.slot].may_wrap |= value.op == Op::Gep && !value.has(kInBounds);
    addresses.push_back(id);
  } else if ((value.op == Op::Load || value.op == Op::Store) && is_address(0) && value.access.is_simple() &&
             !context.module.types.holds_buffer_pointer(accessed_type(function, id))) {
    note_access(operands[0], context.module.types.store_size(accessed_type(function, id)));
    note_escapes(operands.subspan(1));
    accesses.push_back(id);
  } else if (is_memory_intrinsic(value) && (is_address(0) || is_address(1)) &&
             function[operands[2]].op == Op::Constant && function.is_constant_equal(operands[3], 0)) {
    for (ValueId address : operands.first(2)) note_access(address, function[operands[2]].bits);
    accesses.push_back(id);
  } else {
    note_escapes(operands);
  }
}

bool is_promotable(const Slots::Slot& slot) {
  return !slot.escapes && !slot.has_variable_index && slot.size <= kMaxPromotedBytes;
}

}  // namespace gcnisel::ir
