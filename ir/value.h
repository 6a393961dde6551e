// A value: an argument, a constant or an instruction.
#pragma once

#include <cstdint>

#include "ir/intrinsics.h"
#include "ir/operations.h"
#include "ir/source.h"
#include "ir/type.h"

namespace gcnisel::ir {

using ValueId = uint32_t;
using BlockId = uint32_t;
using GlobalId = uint32_t;
using FunctionId = uint32_t;
inline constexpr ValueId kNoValue = ~ValueId{0};
inline constexpr BlockId kNoBlock = ~BlockId{0};
inline constexpr uint32_t kUndefLane = ~uint32_t{0};  // In a shuffle's mask.

using Uint128 = unsigned __int128;
using Int128 = __int128;

using AccessFlags = uint16_t;
enum AccessFlag : AccessFlags {
  kVolatile = 1 << 0,
  kNonTemporal = 1 << 1,
  kInvariant = 1 << 2,        // !invariant.load
  kOneAddressSpace = 1 << 3,  // A "one-as" scope: it orders only the address space that it accesses.
  // On loads from global and constant memory, after preparing:
  kNoClobber = 1 << 4,     // No aliasing write and no acquire can precede it in the wave.
  kNeverWritten = 1 << 5,  // Nor does any write of the function alias it, so it needs no order. Implies kNoClobber.
  kNotPrivate = 1 << 6,    // !noalias.addrspace says that this generic address is not of private memory.
  // Promises about an atomicrmw, which only preparing reads:
  kCoarseGrained = 1 << 8,     // The memory is not shared with the host while the kernel runs.
  kNotRemote = 1 << 9,         // The memory is this device's own.
  kIgnoreDenormals = 1 << 10,  // The operation may flush denormals, whatever the function's mode.
  kAtomicPromises = kCoarseGrained | kNotRemote | kIgnoreDenormals,
};

// The values from `lower` up to, but not including, `upper`; it may wrap. Only for types of at most 64 bits.
struct Range {
  uint64_t lower = 0;
  uint64_t upper = 0;
  friend bool operator==(const Range&, const Range&) = default;
};
using RangeId = uint16_t;  // For Function::range; 0 is none.

struct Access {
  AccessFlags flags = 0;
  uint8_t align_log2 = 0;
  Ordering ordering : 4 = Ordering::NotAtomic;
  Ordering failure_ordering : 4 = Ordering::NotAtomic;  // Of a cmpxchg.
  Scope scope = Scope::System;
  uint8_t object = 0;  // After preparing: accesses with different objects, neither of them 0, never alias.
  RangeId range = 0;

  uint64_t alignment() const { return uint64_t{1} << align_log2; }
  bool has(unsigned any) const { return (flags & any) != 0; }
  bool is_simple() const { return !has(kVolatile) && ordering == Ordering::NotAtomic; }
};

struct CallSite {
  union {
    FunctionId callee;
    Intrinsic intrinsic;
  };
  RangeId range;
  uint8_t align_log2[2];  // With kTakesAlignments: of its first two arguments, where they are pointers.
};

struct StackSlot {
  uint32_t size;
  uint32_t alignment;
};

struct Value {
  Value() : bits(0) {}

  Op op = Op::Undef;
  uint8_t detail = 0;  // See the accessors.
  Flags flags = 0;
  Type type;
  BlockId block = kNoBlock;
  ValueId previous = kNoValue;  // In the block.
  ValueId next = kNoValue;
  uint32_t first_operand = 0;  // In the function's pool.
  uint32_t num_operands = 0;
  Location location = kNoLocation;
  union {
    uint64_t bits;  // The low 64 of a Constant, zero-extended.
    int64_t stride;
    GlobalId global;
    ValueId forward;
    uint32_t num_extras;
    StackSlot slot;
    Access access;
    CallSite call;
  };

  bool has(unsigned any) const { return (flags & any) != 0; }
  bool is(Intrinsic intrinsic) const { return op == Op::Intrinsic && call.intrinsic == intrinsic; }
  bool calls_any(uint32_t traits) const { return op == Op::Intrinsic && has_trait(call.intrinsic, traits); }
  Predicate predicate() const { return static_cast<Predicate>(detail); }
  AtomicOp atomic_op() const { return static_cast<AtomicOp>(detail); }
  // The error that !fpmath allows float arithmetic or an intrinsic, rounded down to quarters; 0 without it.
  float max_ulps() const { return static_cast<float>(detail) / 4; }
};
static_assert(sizeof(Value) == 40);

// Whether it is a function of its operands alone, which may be merged, moved and speculated. Division is: it never
// traps.
inline bool is_pure(const Value& value) { return has_trait(value.op, OpTrait::kPure) || value.calls_any(kPure); }

// Whether an instruction must stay though nothing uses it.
inline bool has_effects(const Value& value) {
  if (value.op == Op::Load) return !value.access.is_simple();
  if (value.op == Op::Intrinsic) return has_trait(value.call.intrinsic, kHasEffects | kWritesMemory);
  return has_trait(value.op, OpTrait::kHasEffects);
}

}  // namespace gcnisel::ir
