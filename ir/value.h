// A value: an argument, a constant or an instruction.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/intrinsics.h"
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

// Operands are in parentheses, extras (Function::extras) in brackets, and Value's own fields follow.
// clang-format off
enum class Op : uint8_t {
  // Constants belong to no block. Equal scalar constants are one value.
  Constant,       // A scalar integer, float or pointer, by its bits: Function::constant_bits.
  Zero,           // A vector, array or struct of zeros.
  Undef,
  Poison,
  Aggregate,      // (members...) A vector, array or struct of constants.
  GlobalAddress,  // global

  Argument,       // Argument i is value i.
  Forward,        // Stands for another value, only while a function is being built or changed.

  // (left, right)
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
  FAdd, FSub, FMul, FDiv, FRem,
  ICmp, FCmp,     // predicate()

  // (value)
  Trunc, ZExt, SExt, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP, PtrToInt, IntToPtr, Bitcast, AddrSpaceCast,
  FNeg, Freeze,

  Select,          // (condition, if true, if false)
  Gep,             // (base, index) stride: base + index * stride. The index has the base's width and lanes.
  ExtractElement,  // (vector, index)
  InsertElement,   // (vector, element, index)
  Shuffle,         // (left, right) [lane or kUndefLane...]
  ExtractValue,    // (aggregate) [path...]
  InsertValue,     // (aggregate, member) [path...]

  Phi,        // (inputs...) [predecessors...]
  Alloca,     // slot. The result is a private pointer.
  Load,       // (address) access
  Store,      // (address, value) access
  AtomicRmw,  // (address, value) access, atomic_op()
  CmpXchg,    // (address, expected, replacement) access. The result is { old value, i1 success }.
  Fence,      // access
  Intrinsic,  // (arguments...) call
  Call,       // (arguments...) call

  Br,      // [target]
  CondBr,  // (condition) [if true, if false]
  Switch,  // (value, cases...) [default, targets...]
  Ret,     // () or (value)
  Unreachable,
};

// The float predicates have LLVM's numbers: bits for equal (1), greater (2), less (4) and unordered (8).
enum class Predicate : uint8_t {
  FFalse, FOeq, FOgt, FOge, FOlt, FOle, FOne, FOrd, FUno, FUeq, FUgt, FUge, FUlt, FUle, FUne, FTrue,
  Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle,
};

enum class AtomicOp : uint8_t {
  Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap, USubCond, USubSat,
  FAdd, FSub, FMax, FMin, FMaximum, FMinimum,
};
// clang-format on
inline constexpr unsigned kNumAtomicOps = static_cast<unsigned>(AtomicOp::FMinimum) + 1;

enum class Ordering : uint8_t { NotAtomic, Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst };
enum class Scope : uint8_t { SingleThread, Wavefront, Workgroup, Agent, System };

constexpr bool acquires(Ordering ordering) { return ordering == Ordering::Acquire || ordering >= Ordering::AcqRel; }
constexpr bool releases(Ordering ordering) { return ordering >= Ordering::Release; }

constexpr bool is_constant(Op op) { return op <= Op::GlobalAddress; }
constexpr bool is_instruction(Op op) { return op >= Op::Add; }
constexpr bool is_integer_binary(Op op) { return op >= Op::Add && op <= Op::Xor; }
constexpr bool is_division(Op op) { return op >= Op::UDiv && op <= Op::SRem; }
constexpr bool is_float_binary(Op op) { return op >= Op::FAdd && op <= Op::FRem; }
constexpr bool is_cast(Op op) { return op >= Op::Trunc && op <= Op::AddrSpaceCast; }
constexpr bool accesses_memory(Op op) { return op >= Op::Load && op <= Op::CmpXchg; }  // Through operand 0.
constexpr bool is_terminator(Op op) { return op >= Op::Br; }
constexpr bool has_extras(Op op) { return (op >= Op::Shuffle && op <= Op::Phi) || is_terminator(op); }

// As LLVM spells them.
std::string_view name_of(Op op);
std::string_view name_of(Predicate predicate);
std::string_view name_of(AtomicOp op);
std::string_view name_of(Ordering ordering);
std::string_view name_of(Scope scope);

using Flags = uint16_t;
enum Flag : Flags {
  kNuw = 1 << 0,  // Also on trunc and gep.
  kNsw = 1 << 1,  // Also on trunc. On a gep it is `nusw`, which kInBounds always comes with.
  kExact = 1 << 2,
  kDisjoint = 1 << 3,
  kNonNegative = 1 << 4,
  kInBounds = 1 << 5,

  kNoNans = 1 << 8,
  kNoInfs = 1 << 9,
  kNoSignedZeros = 1 << 10,
  kAllowReciprocal = 1 << 11,
  kAllowContract = 1 << 12,
  kApproximate = 1 << 13,
  kAllowReassoc = 1 << 14,
  kFastMath = 0x7f00,
};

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
  uint8_t align_log2[2];  // Of the destination and source of memcpy, memmove and memset.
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
  Predicate predicate() const { return static_cast<Predicate>(detail); }
  AtomicOp atomic_op() const { return static_cast<AtomicOp>(detail); }
  // The error that !fpmath allows float arithmetic or an intrinsic, rounded down to quarters; 0 without it.
  float max_ulps() const { return static_cast<float>(detail) / 4; }
};
static_assert(sizeof(Value) == 40);

// Whether it is a function of its operands alone, which may be merged, moved and speculated. Division is: it never
// traps.
inline bool is_pure(const Value& value) {
  return (value.op >= Op::Add && value.op <= Op::InsertValue) ||
         (value.op == Op::Intrinsic && has_property(value.call.intrinsic, kPure));
}

// Whether an instruction must stay though nothing uses it.
inline bool has_effects(const Value& value) {
  if (value.op == Op::Load) return !value.access.is_simple();
  if (value.op == Op::Intrinsic) return has_property(value.call.intrinsic, kHasEffects | kAccessesMemory);
  return value.op >= Op::Store;
}

}  // namespace gcnisel::ir
