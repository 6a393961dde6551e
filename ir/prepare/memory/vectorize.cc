// A few selects cost less than a trip to scratch memory, so a small array with a variable index is best kept in
// registers.
#include <algorithm>
#include <bit>

#include "ir/prepare/memory/bytes.h"
#include "ir/prepare/memory/slots.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr unsigned kMaxLanes = 32;
constexpr unsigned kMaxBytes = 128;
constexpr unsigned kMaxBytesInAll = 256;  // A quarter of a lane's registers.

// The lane that an address with a variable index points to.
ValueId lane_at(Inserter& at, ValueId address, uint32_t constant_offset, unsigned lane_bytes, bool may_wrap) {
  Function& function = at.function();
  const auto is_variable = [&](ValueId id) {
    return function[id].op == Op::Gep && function[function.operand(id, 1)].op != Op::Constant;
  };
  unsigned unit = constant_offset % lane_bytes == 0 ? lane_bytes : 1;
  for (ValueId id = address; function[id].op != Op::Alloca; id = function.operand(id, 0)) {
    if (is_variable(id) && function[id].stride % lane_bytes != 0) unit = 1;
  }
  ValueId sum = function.constant(kI32, int64_t{static_cast<int32_t>(constant_offset)} / unit);
  for (ValueId id = address; function[id].op != Op::Alloca; id = function.operand(id, 0)) {
    if (!is_variable(id)) continue;
    const int64_t scale = function[id].stride / unit;
    sum = at.binary(Op::Add, at.with_constant(Op::Mul, at.resize(function.operand(id, 1), kI32), scale), sum);
  }
  if (may_wrap && unit != 1) sum = at.with_constant(Op::And, sum, ~uint32_t{0} / unit);
  return at.with_constant(Op::LShr, sum, std::countr_zero(lane_bytes / unit));
}

void rewrite(Function& function, ValueId id, const Slots::Pointer& pointer, const Slots::Slot& slot, Type vector_type) {
  const Type type = accessed_type(function, id);
  const Type lane_type = vector_type.element();
  const unsigned lane_bytes = bytes_of(lane_type);
  const Access access{.align_log2 = static_cast<uint8_t>(std::countr_zero(lane_bytes))};
  Inserter at(function);
  at.move_before(id);
  const ValueId first = pointer.is_variable
                            ? lane_at(at, function.operand(id, 0), pointer.offset, lane_bytes, slot.may_wrap)
                            : function.constant(kI32, pointer.offset / lane_bytes);
  ValueId vector = at.load(vector_type, slot.alloca, access);
  ValueId parts[kMaxLanes];
  const unsigned count = bytes_of(type) / lane_bytes;
  for (unsigned i = 0; i < count; ++i) {
    const ValueId lane = i == 0 ? first : at.with_constant(Op::Add, first, i);
    if (function[id].op == Op::Load) {
      parts[i] = at.extract_element(vector, lane);
    } else {
      vector = at.insert_element(vector, extract_bytes(at, function.operand(id, 1), i * lane_bytes, lane_type), lane);
    }
  }
  if (function[id].op == Op::Load) return function.replace(id, join_bytes(at, {parts, count}, type));
  at.store(slot.alloca, vector, access);
  function.remove(id);
}

}  // namespace

bool vectorize_allocas(Context& context) {
  if (!context.contents.allocas) return false;
  Function& function = context.function;
  Slots slots(context);
  const auto pointer_of = [&](ValueId id) { return slots.pointer(function.operand(id, 0)); };

  // The first access with a variable index chooses the lanes.
  Scratch<Type> lanes = context.table<Type>(slots.slots.size());
  std::erase_if(slots.accesses, [&](ValueId id) {
    if (function[id].op != Op::Intrinsic) return false;
    for (ValueId address : function.operands(id)) {
      if (slots.pointer(address).slot != Slots::kNone) slots.slots[slots.pointer(address).slot].escapes = true;
    }
    return true;
  });
  for (ValueId id : slots.accesses) {
    const Type type = accessed_type(function, id);
    Type& lane = lanes[pointer_of(id).slot];
    if (pointer_of(id).is_variable && lane.is_void() && !type.is_aggregate() && type.element_bits() >= 8 &&
        std::has_single_bit(type.element_bits())) {
      lane = type.is_pointer() ? type.element().as_integer() : type.element();
    }
  }
  for (ValueId id : slots.accesses) {
    const Slots::Pointer pointer = pointer_of(id);
    const Type type = accessed_type(function, id);
    const unsigned lane_bytes = bytes_of(lanes[pointer.slot]);
    slots.slots[pointer.slot].escapes |=
        lane_bytes == 0 || type.is_aggregate() || type.element_bits() % 8 != 0 || bytes_of(type) % lane_bytes != 0 ||
        (pointer.is_variable ? function[id].access.alignment() < lane_bytes : pointer.offset % lane_bytes != 0);
  }

  unsigned bytes_in_all = 0;
  for (size_t i = 0; i < lanes.size(); ++i) {
    Slots::Slot& slot = slots.slots[i];
    const unsigned lane_bytes = bytes_of(lanes[i]);
    slot.escapes |= lane_bytes == 0 || slot.size > std::min(kMaxBytes, kMaxLanes * lane_bytes) ||
                    slot.size % lane_bytes != 0 || function[slot.alloca].slot.alignment < lane_bytes ||
                    bytes_in_all + slot.size > kMaxBytesInAll;
    if (!slot.escapes) bytes_in_all += slot.size;
  }
  for (ValueId id : slots.accesses) {
    const Slots::Pointer pointer = pointer_of(id);
    const Slots::Slot& slot = slots.slots[pointer.slot];
    const Type lane = lanes[pointer.slot];
    if (!slot.escapes) rewrite(function, id, pointer, slot, Type::vector(lane, slot.size / bytes_of(lane)));
  }
  function.resolve_forwards();
  return bytes_in_all != 0;
}

}  // namespace gcnisel::ir
