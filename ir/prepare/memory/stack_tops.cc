// Gives each lane its own top of the stack, in a function that both grows the stack and cuts it back.
//
// A wave has one stack pointer. If the active lanes simply lowered it, lanes that wait on the other side of a branch
// would lose what they still hold above it. So each lane keeps its height above the function's frame in a variable, and
// saving and restoring only read and write that. Private memory is each lane's own, so new memory can start at the
// greatest height of the lanes that take it, and a loop uses the same bytes again.
//
// The real pointer stays at the highest point that it has reached, since a callee saves registers there for all lanes.
#include <algorithm>

#include "ir/builder/inserter.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr Type kStackPointer = Type::pointer(AddressSpace::Private);

class StackHeight {
 public:
  explicit StackHeight(Function& function) : function_(function), at_(function) {
    at_.move_before(function.block(0).first);
    variable_ = at_.stack_slot({.size = 4, .alignment = 4});
    base_ = real_top();
    at_.store(variable_, function.constant(kI32, 0), kWord);
  }

  void rewrite(ValueId id) {
    const Value value = function_[id];
    at_.move_before(id);
    if (value.is(Intrinsic::StackSave)) {
      function_.replace(id, in_space_of(value.type, at_.gep(base_, height(), 1)));
    } else if (value.is(Intrinsic::StackRestore)) {
      set_top(in_space_of(kStackPointer, function_.operand(id, 0)));
      function_.remove(id);
    } else {
      grow(id);
    }
  }

 private:
  static constexpr Access kWord{.align_log2 = 2};

  void grow(ValueId id) {
    const ValueId old_top = at_.reinterpret(real_top(), kI32);
    at_.intrinsic(Intrinsic::StackRestore, kVoid, {base_});
    at_.intrinsic(Intrinsic::GrowStack, kStackPointer, {height(), function_.constant(kI32, 1)});
    at_.move_before(function_[id].next);
    const ValueId new_top = real_top();
    set_top(new_top);
    const ValueId highest = at_.intrinsic(Intrinsic::UMax, kI32, {old_top, at_.reinterpret(new_top, kI32)});
    at_.intrinsic(Intrinsic::StackRestore, kVoid, {at_.reinterpret(highest, kStackPointer)});
  }

  ValueId real_top() { return at_.intrinsic(Intrinsic::StackSave, kStackPointer, {}); }
  ValueId height() { return at_.load(kI32, variable_, kWord); }
  void set_top(ValueId top) {
    at_.store(variable_, at_.binary(Op::Sub, at_.reinterpret(top, kI32), at_.reinterpret(base_, kI32)), kWord);
  }
  // Older frontends give the stack's top a generic pointer.
  ValueId in_space_of(Type type, ValueId pointer) {
    return function_.type_of(pointer) == type ? pointer : at_.cast(Op::AddrSpaceCast, pointer, type);
  }

  Function& function_;
  Inserter at_;
  ValueId variable_ = kNoValue;
  ValueId base_ = kNoValue;
};

}  // namespace

bool track_stack_tops(Context& context) {
  if (!context.contents.stack_marks) return false;
  Function& function = context.function;
  Scratch<ValueId> users = context.list<ValueId>();
  for (ValueId id = 0; id < function.num_values(); ++id) {
    const Value& value = function[id];
    const bool uses_top =
        value.is(Intrinsic::GrowStack) || value.is(Intrinsic::StackSave) || value.is(Intrinsic::StackRestore);
    if (uses_top && value.block != kNoBlock) users.push_back(id);
  }
  if (std::ranges::none_of(users, [&](ValueId id) { return function[id].is(Intrinsic::StackRestore); })) return false;

  StackHeight height(function);
  for (const ValueId id : users) height.rewrite(id);
  function.resolve_forwards();
  context.contents.allocas = true;
  return true;
}

}  // namespace gcnisel::ir
