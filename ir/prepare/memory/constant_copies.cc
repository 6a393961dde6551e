// Frontends copy a constant table, or a struct argument of a kernel, to the stack before they read it.
#include <algorithm>
#include <bit>

#include "ir/builder/inserter.h"
#include "ir/prepare/memory/slots.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr Type kConstantPointer = Type::pointer(AddressSpace::Constant);

// The argument or global in constant memory that a memcpy fills the whole slot from, or kNoValue.
ValueId constant_source(const Function& function, const Slots& slots, ValueId write) {
  if (!function[write].is(Intrinsic::Memcpy)) return kNoValue;
  const Slots::Pointer destination = slots.pointer(function.operand(write, 0));
  ValueId source = function.operand(write, 1);
  if (function[source].op == Op::AddrSpaceCast) source = function.operand(source, 0);
  const bool is_whole = !destination.is_variable &&
                        function.is_constant_equal(function.operand(write, 2), slots.slots[destination.slot].size);
  return is_whole && function.type_of(source) == kConstantPointer && !is_instruction(function[source].op) ? source
                                                                                                          : kNoValue;
}

// `from` is `source` or a result of this. The sum of the steps wraps at 32 bits, as it did on the stack.
ValueId wrapping_step(Inserter& at, ValueId source, ValueId from, ValueId step) {
  const Function& function = at.function();
  if (from != source) step = at.binary(Op::Add, function.operand(function.operand(from, 1), 0), step);
  return at.gep(source, at.cast(Op::ZExt, step, kI64), 1);
}

}  // namespace

bool forward_constant_copies(Context& context) {
  if (!context.contents.allocas || !context.contents.memory_intrinsics) return false;
  Function& function = context.function;
  const Slots slots(context);
  struct Copy {
    unsigned num_writes = 0;
    ValueId write = kNoValue;
    ValueId source = kNoValue;
    bool is_reached = false;  // By the walk over the accesses.
  };
  Scratch<Copy> copies = context.table<Copy>(slots.slots.size());
  for (ValueId id : slots.accesses) {
    const uint32_t slot = slots.pointer(function.operand(id, 0)).slot;
    if (function[id].op == Op::Load || slot == Slots::kNone || slots.slots[slot].escapes) continue;
    copies[slot] = {copies[slot].num_writes + 1, id,
                    copies[slot].num_writes == 0 ? constant_source(function, slots, id) : kNoValue};
  }
  // The source may be unreadable wherever the copy has not been made, while the slot is only undefined there.
  for (ValueId id : slots.accesses) {
    for (const ValueId operand : function.operands(id)) {
      const uint32_t slot = slots.pointer(operand).slot;
      if (slot == Slots::kNone || copies[slot].source == kNoValue) continue;
      Copy& copy = copies[slot];
      copy.is_reached |= id == copy.write;
      if (!copy.is_reached || !context.dominators().dominates(function[copy.write].block, function[id].block))
        copy.source = kNoValue;
    }
  }
  if (std::none_of(copies.begin(), copies.end(), [](const Copy& copy) { return copy.source != kNoValue; }))
    return false;

  const auto copy_at = [&](ValueId address) -> const Copy* {
    const uint32_t slot = slots.pointer(address).slot;
    return slot != Slots::kNone && copies[slot].source != kNoValue ? &copies[slot] : nullptr;
  };
  Scratch<ValueId> twins = context.table<ValueId>(function.num_values(), kNoValue);
  Inserter at(function);
  for (ValueId id : slots.addresses) {
    if (copy_at(id) == nullptr) continue;
    twins[id] = function[id].op == Op::Alloca ? copy_at(id)->source : twins[function.operand(id, 0)];
    if (function[id].op == Op::Gep) {
      at.move_before(id);
      const ValueId index = function.operand(id, 1);
      if (slots.slots[slots.pointer(id).slot].may_wrap) {
        const ValueId step = at.with_constant(Op::Mul, at.resize(index, kI32), function[id].stride);
        twins[id] = wrapping_step(at, copy_at(id)->source, twins[id], step);
      } else {
        twins[id] = at.gep(twins[id], at.resize(index, kI64, Op::SExt), function[id].stride);
      }
    }
    function.remove(id);
  }
  for (ValueId id : slots.accesses) {
    const bool is_load = function[id].op == Op::Load;
    if (!is_load && copy_at(function.operand(id, 0)) != nullptr) function.remove(id);
    ValueId& address = function.operands(id)[is_load ? 0 : 1];
    const Copy* copy = function[id].block == kNoBlock ? nullptr : copy_at(address);
    if (copy == nullptr) continue;
    // An access's alignment says nothing of its offset beyond the slot's own.
    const auto slot_align_log2 =
        static_cast<uint8_t>(std::countr_zero(function[slots.slots[copy - copies.data()].alloca].slot.alignment));
    uint8_t& align_log2 = is_load ? function[id].access.align_log2 : function[id].call.align_log2[1];
    align_log2 = std::min({align_log2, slot_align_log2, function[copy->write].call.align_log2[1]});
    address = twins[address];
  }
  return true;
}

}  // namespace gcnisel::ir
