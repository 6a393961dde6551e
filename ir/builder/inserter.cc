#include "ir/builder/inserter.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace gcnisel::ir {

ValueId Inserter::emit(Op op, Type type, std::span<const ValueId> operands, std::span<const uint32_t> extras,
                       Flags flags) {
  Value value;
  value.op = op;
  value.flags = flags;
  value.type = type;
  value.location = location_;
  return place(function_->create(value, operands, extras));
}

ValueId Inserter::compare(Predicate predicate, ValueId left, ValueId right, Flags flags) {
  const Op op = compares_integers(predicate) ? Op::ICmp : Op::FCmp;
  const ValueId id = emit(op, type_of(left).with_element(kI1), Operands{left, right}, {}, flags);
  (*function_)[id].detail = static_cast<uint8_t>(predicate);
  return id;
}

ValueId Inserter::resize(ValueId value, Type type, Op extension) {
  if (type_of(value) == type) return value;
  if ((*function_)[value].op == Op::Constant) {
    const Uint128 bits = extension == Op::SExt ? function_->signed_constant(value) : function_->constant_bits(value);
    return function_->constant(type, bits);
  }
  return cast(type_of(value).element_bits() > type.element_bits() ? Op::Trunc : extension, value, type);
}

ValueId Inserter::reinterpret(ValueId value, Type type) {
  if (type_of(value) == type) return value;
  if (type_of(value).is_pointer()) value = cast(Op::PtrToInt, value, type_of(value).as_integer());
  const Type plain = type.is_pointer() ? type.as_integer() : type;
  if (type_of(value) != plain) value = cast(Op::Bitcast, value, plain);
  return type.is_pointer() ? cast(Op::IntToPtr, value, type) : value;
}

ValueId Inserter::splat(ValueId scalar, unsigned lanes) {
  const Type type = Type::vector(type_of(scalar), lanes);
  if (is_constant((*function_)[scalar].op)) return function_->aggregate(type, std::vector<ValueId>(lanes, scalar));
  const ValueId nothing = function_->poison(type);
  return shuffle(insert_lane(nothing, scalar, 0), nothing, std::vector<uint32_t>(lanes, 0));
}

ValueId Inserter::gep(ValueId base, ValueId index, int64_t stride, Flags flags) {
  const ValueId id = emit(Op::Gep, type_of(base), Operands{base, index}, {}, flags);
  (*function_)[id].stride = stride;
  return id;
}

ValueId Inserter::offset(ValueId base, int64_t bytes, Flags flags) {
  return bytes == 0 ? base : gep(base, function_->constant(type_of(base).offset_type(), bytes), 1, flags);
}

ValueId Inserter::stack_slot(StackSlot slot) {
  const ValueId id = emit(Op::Alloca, Type::pointer(AddressSpace::Private), {});
  (*function_)[id].slot = slot;
  return id;
}

ValueId Inserter::access(Op op, Type type, std::span<const ValueId> operands, Access access) {
  const ValueId id = emit(op, type, operands);
  (*function_)[id].access = access;
  return id;
}

ValueId Inserter::intrinsic(Intrinsic intrinsic, Type type, std::span<const ValueId> arguments, Flags flags) {
  const ValueId id = emit(Op::Intrinsic, type, arguments, {}, flags);
  (*function_)[id].call.intrinsic = intrinsic;
  return id;
}

ValueId Inserter::phi(BlockId block, Type type, std::span<const ValueId> inputs,
                      std::span<const BlockId> predecessors) {
  Inserter at_start = *this;
  at_start.move_to(block, function_->block(block).first);
  return at_start.emit(Op::Phi, type, inputs, predecessors);
}

Access at_offset(Access access, uint64_t offset) {
  access.align_log2 = static_cast<uint8_t>(std::min<int>(access.align_log2, std::countr_zero(offset)));
  access.range = 0;
  return access;
}

}  // namespace gcnisel::ir
