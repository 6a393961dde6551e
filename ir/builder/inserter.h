// Makes instructions at a point in a function. It checks nothing: passes use it directly, frontends through the
// Builder.
#pragma once

#include <initializer_list>
#include <span>

#include "ir/function.h"

namespace gcnisel::ir {

class Inserter {
 public:
  using Operands = std::initializer_list<ValueId>;

  explicit Inserter(Function& function) : function_(&function) {}

  Function& function() const { return *function_; }
  BlockId block() const { return block_; }
  ValueId next() const { return before_; }
  Location location() const { return location_; }

  // In front of `before`, or at the block's end.
  void move_to(BlockId block, ValueId before = kNoValue) {
    block_ = block;
    before_ = before;
  }
  // Also takes the instruction's location.
  void move_before(ValueId id) {
    move_to((*function_)[id].block, id);
    location_ = (*function_)[id].location;
  }
  void set_location(Location location) { location_ = location; }
  BlockId add_block() { return function_->add_block(location_); }

  ValueId place(ValueId id) {
    function_->insert(id, block_, before_);
    return id;
  }
  ValueId emit(Op op, Type type, std::span<const ValueId> operands, std::span<const uint32_t> extras = {},
               Flags flags = 0);

  ValueId unary(Op op, ValueId value, Flags flags = 0) { return emit(op, type_of(value), Operands{value}, {}, flags); }
  ValueId binary(Op op, ValueId left, ValueId right, Flags flags = 0) {
    return emit(op, type_of(left), Operands{left, right}, {}, flags);
  }
  ValueId with_constant(Op op, ValueId left, Uint128 right) { return binary(op, left, constant_like(left, right)); }
  ValueId constant_like(ValueId value, Uint128 bits) { return function_->constant(type_of(value), bits); }
  ValueId compare(Predicate predicate, ValueId left, ValueId right, Flags flags = 0);
  ValueId select(ValueId condition, ValueId if_true, ValueId if_false, Flags flags = 0) {
    return emit(Op::Select, type_of(if_true), Operands{condition, if_true, if_false}, {}, flags);
  }

  ValueId cast(Op op, ValueId value, Type type, Flags flags = 0) { return emit(op, type, Operands{value}, {}, flags); }
  // Truncates an integer, widens it by `extension`, or leaves it as it is.
  ValueId resize(ValueId value, Type type, Op extension = Op::ZExt);
  // The same bits as another scalar or vector type of the same width, to and from pointers too.
  ValueId reinterpret(ValueId value, Type type);
  ValueId splat(ValueId scalar, unsigned lanes);

  ValueId gep(ValueId base, ValueId index, int64_t stride, Flags flags = 0);
  // The base itself for no bytes.
  ValueId offset(ValueId base, int64_t bytes, Flags flags = 0);

  ValueId extract_element(ValueId vector, ValueId index) {
    return emit(Op::ExtractElement, type_of(vector).element(), Operands{vector, index});
  }
  ValueId insert_element(ValueId vector, ValueId element, ValueId index) {
    return emit(Op::InsertElement, type_of(vector), Operands{vector, element, index});
  }
  ValueId extract_lane(ValueId vector, unsigned lane) {
    return extract_element(vector, function_->constant(kI32, lane));
  }
  ValueId insert_lane(ValueId vector, ValueId element, unsigned lane) {
    return insert_element(vector, element, function_->constant(kI32, lane));
  }
  ValueId shuffle(ValueId left, ValueId right, std::span<const uint32_t> mask) {
    return emit(Op::Shuffle, Type::vector(type_of(left).element(), mask.size()), Operands{left, right}, mask);
  }
  ValueId extract_member(ValueId aggregate, uint32_t index, Type type) {
    return emit(Op::ExtractValue, type, Operands{aggregate}, Operands{index});
  }
  ValueId insert_member(ValueId aggregate, ValueId member, uint32_t index) {
    return emit(Op::InsertValue, type_of(aggregate), Operands{aggregate, member}, Operands{index});
  }

  ValueId stack_slot(StackSlot slot);
  // A load, store, atomic or fence.
  ValueId access(Op op, Type type, std::span<const ValueId> operands, Access access);
  ValueId load(Type type, ValueId address, Access how) { return access(Op::Load, type, Operands{address}, how); }
  ValueId store(ValueId address, ValueId value, Access how) {
    return access(Op::Store, kVoid, Operands{address, value}, how);
  }
  ValueId intrinsic(Intrinsic intrinsic, Type type, std::span<const ValueId> arguments, Flags flags = 0);
  ValueId intrinsic(Intrinsic id, Type type, Operands arguments) { return intrinsic(id, type, std::span(arguments)); }

  // At the start of `block`, wherever the point is.
  ValueId phi(BlockId block, Type type, std::span<const ValueId> inputs = {},
              std::span<const BlockId> predecessors = {});
  ValueId branch(BlockId target) { return emit(Op::Br, kVoid, {}, Operands{target}); }
  ValueId branch(ValueId condition, BlockId if_true, BlockId if_false) {
    return emit(Op::CondBr, kVoid, Operands{condition}, Operands{if_true, if_false});
  }

 private:
  Type type_of(ValueId id) const { return function_->type_of(id); }

  Function* function_;
  BlockId block_ = kNoBlock;
  ValueId before_ = kNoValue;
  Location location_ = kNoLocation;
};

// The access to what lies `offset` bytes further on.
Access at_offset(Access access, uint64_t offset);

}  // namespace gcnisel::ir
