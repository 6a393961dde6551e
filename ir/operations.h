// The operations, each a row of operations.def, and the small enums that qualify them. Passes ask for a trait, and
// never rely on the order of an enum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gcnisel::ir {

enum class Op : uint8_t {
#define OPERATION(id, ...) id,
#include "ir/operations.def"
#undef OPERATION
};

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

struct OpTrait {
  enum : uint32_t {
    kConstant = 1 << 0,
    kNoInstruction = 1 << 1,  // No constant either.
    kPure = 1 << 2,           // A function of its operands alone.
    kHasEffects = 1 << 3,     // It stays though nothing uses it.
    kIntegerBinary = 1 << 4,
    kFloatBinary = 1 << 5,
    kComparison = 1 << 6,
    kCommutative = 1 << 7,
    kDivision = 1 << 8,
    kShift = 1 << 9,
    kCast = 1 << 10,
    kResizes = 1 << 11,    // A cast between integers.
    kKeepsBits = 1 << 12,  // A cast whose result has the operand's low bits.
    kAccess = 1 << 13,     // It reads or writes memory through operand 0.
    kAtomicUpdate = 1 << 14,
    kTerminator = 1 << 15,
    kHasExtras = 1 << 16,
  };

  static constexpr uint32_t kRows[] = {
#define OPERATION(id, name, traits, flags) traits,
#include "ir/operations.def"
#undef OPERATION
  };
};

// Whether it has any of the traits.
constexpr bool has_trait(Op op, uint32_t traits) { return (OpTrait::kRows[static_cast<size_t>(op)] & traits) != 0; }

constexpr bool is_constant(Op op) { return has_trait(op, OpTrait::kConstant); }
constexpr bool is_instruction(Op op) { return !has_trait(op, OpTrait::kConstant | OpTrait::kNoInstruction); }
constexpr bool is_integer_binary(Op op) { return has_trait(op, OpTrait::kIntegerBinary); }
constexpr bool is_float_binary(Op op) { return has_trait(op, OpTrait::kFloatBinary); }
constexpr bool is_binary(Op op) { return has_trait(op, OpTrait::kIntegerBinary | OpTrait::kFloatBinary); }
constexpr bool is_comparison(Op op) { return has_trait(op, OpTrait::kComparison); }
constexpr bool is_division(Op op) { return has_trait(op, OpTrait::kDivision); }
constexpr bool is_shift(Op op) { return has_trait(op, OpTrait::kShift); }
constexpr bool is_cast(Op op) { return has_trait(op, OpTrait::kCast); }
constexpr bool accesses_memory(Op op) { return has_trait(op, OpTrait::kAccess); }
constexpr bool is_atomic_update(Op op) { return has_trait(op, OpTrait::kAtomicUpdate); }
constexpr bool is_terminator(Op op) { return has_trait(op, OpTrait::kTerminator); }
constexpr bool has_extras(Op op) { return has_trait(op, OpTrait::kHasExtras); }

// The flags that have a meaning on the operation.
Flags allowed_flags(Op op);

// clang-format off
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

constexpr bool compares_integers(Predicate predicate) { return predicate >= Predicate::Eq; }
constexpr bool is_equality(Predicate predicate) { return predicate == Predicate::Eq || predicate == Predicate::Ne; }
constexpr bool is_signed(Predicate predicate) { return predicate >= Predicate::Sgt; }
// The integer predicate that gives the same for exchanged operands.
Predicate swapped(Predicate predicate);
// The integer predicate that has this number in LLVM.
std::optional<Predicate> integer_predicate(uint64_t llvm_number);

constexpr bool takes_floats(AtomicOp op) { return op >= AtomicOp::FAdd; }

enum class Ordering : uint8_t { NotAtomic, Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst };

// Whether all threads see one order of the accesses to an address: monotonic or stronger.
constexpr bool is_coherent(Ordering ordering) { return ordering >= Ordering::Monotonic; }
constexpr bool acquires(Ordering ordering) { return ordering == Ordering::Acquire || ordering >= Ordering::AcqRel; }
constexpr bool releases(Ordering ordering) { return ordering >= Ordering::Release; }
constexpr bool orders_others(Ordering ordering) { return acquires(ordering) || releases(ordering); }

enum class Scope : uint8_t { SingleThread, Wavefront, Workgroup, Agent, System };

// Whether `scope` has all the threads of `other`.
constexpr bool includes(Scope scope, Scope other) { return scope >= other; }

// As LLVM spells them.
std::string_view name_of(Op op);
std::string_view name_of(Predicate predicate);
std::string_view name_of(AtomicOp op);
std::string_view name_of(Ordering ordering);
std::string_view name_of(Scope scope);

}  // namespace gcnisel::ir
