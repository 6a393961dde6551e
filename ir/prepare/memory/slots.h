// How a function's allocas are used.
#pragma once

#include <cstdint>

#include "ir/prepare/context.h"

namespace gcnisel::ir {

class Slots {
 public:
  static constexpr uint32_t kNone = ~uint32_t{0};

  struct Slot {
    ValueId alloca;
    uint32_t size;
    bool escapes = false;  // Not all accesses to it are known and plain.
    bool has_variable_index = false;
    bool may_wrap = false;  // An address in it comes from a step without `inbounds`, so its offset counts modulo 2^32.
  };
  struct Pointer {
    uint32_t slot = kNone;
    bool is_variable = false;
    uint32_t offset = 0;  // Its constant part, which wraps as a private address does.
  };

  explicit Slots(Context& context);

  // A value made after this was built points nowhere.
  Pointer pointer(ValueId id) const { return id < pointers_.size() ? pointers_[id] : Pointer(); }

  Scratch<Slot> slots;
  Scratch<ValueId> addresses;  // The allocas, and the pointers made from them.
  Scratch<ValueId> accesses;   // Loads, stores and memory intrinsics, in the order of the dominator tree.

 private:
  void visit(const Context& context, ValueId id);
  void note_access(ValueId address, uint64_t size);
  void note_escapes(std::span<const ValueId> values);

  Scratch<Pointer> pointers_;
};

// The type that a load or store moves.
inline Type accessed_type(const Function& function, ValueId id) {
  return function.type_of(function[id].op == Op::Load ? id : function.operand(id, 1));
}

// Whether the slot can become SSA values.
bool is_promotable(const Slots::Slot& slot);

// Turns the copies, fills and aggregate accesses of promotable slots into loads and stores of scalars and vectors.
bool split_slot_accesses(Context& context, const Slots& slots);

}  // namespace gcnisel::ir
