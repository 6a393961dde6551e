// What a target tells the preparing passes, and the part of their work that only it can do.
#pragma once

#include <array>
#include <optional>

#include "ir/value.h"

namespace gcnisel::ir {

class Context;
class Inserter;

// The atomicrmw instructions that a target has. Preparing turns all others into cmpxchg loops.
class NativeAtomics {
 public:
  // When the instruction will do.
  struct Terms {
    AccessFlags needs_one_of = 0;     // Unless 0, the atomicrmw must make one of these promises...
    bool or_stays_in_device = false;  // ...or else have a scope below the system's.
    bool flushes_denormals = false;   // So the function's mode, or kIgnoreDenormals, must allow that.
    bool gives_no_result = false;
  };

  // The type is i32, i64, float, double, <2 x half> or <2 x bfloat>. An xchg of any type of 32 or 64 bits counts as one
  // of an integer.
  void allow(AtomicOp op, Type type, AddressSpace space, Terms terms);
  std::optional<Terms> find(AtomicOp op, Type type, AddressSpace space) const;

  // The widest atomic that works on private memory through a generic pointer.
  unsigned widest_on_generic_private = 64;

 private:
  static constexpr unsigned kNumTypes = 6;
  static int index_of(AtomicOp op, Type type, AddressSpace space);

  std::array<std::optional<Terms>, kNumAtomicOps * kNumTypes * kNumAddressSpaces> entries_{};
};

class Target {
 public:
  virtual ~Target() = default;

  // Makes the value of a call with kExpandedByTarget from other instructions, and may add blocks. `is_uniform` says
  // that all lanes have the same arguments.
  virtual ValueId expand_intrinsic(Inserter& at, ValueId call, bool is_uniform) const = 0;
  struct CombinedLanes {
    ValueId total;  // Of the active lanes' operands.
    ValueId rank;   // How many active lanes lie below this one, as an i32.
  };
  // The operation is one on integers, and commutative.
  virtual CombinedLanes combine_lanes(Inserter& at, AtomicOp op, ValueId operand, bool is_uniform) const = 0;
  // A pass that leaves no value of the type kBufferPointer.
  virtual bool lower_buffer_pointers(Context& context) const = 0;
};

}  // namespace gcnisel::ir
