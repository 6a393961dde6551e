// The IR's types and operations, for the Builder. They mean what they do in LLVM.
#pragma once

#include <cstdint>

namespace gcnisel {

enum class AddressSpace : uint8_t {
  Generic = 0,
  Global = 1,
  Local = 3,
  Constant = 4,
  Private = 5,
  BufferPointer = 7,
  BufferResource = 8
};

// Arrays and structs come from a Builder, and belong to it. A type that can't be is reported where it is used.
class Type {
 public:
  enum class Kind : uint8_t { Void, Integer, Half, BFloat, Float, Double, Pointer, Array, Struct };

  constexpr Type() = default;
  static constexpr Type integer(uint32_t bits) { return {Kind::Integer, bits}; }
  static constexpr Type half() { return {Kind::Half, 16}; }
  static constexpr Type bfloat() { return {Kind::BFloat, 16}; }
  static constexpr Type f32() { return {Kind::Float, 32}; }
  static constexpr Type f64() { return {Kind::Double, 64}; }
  static constexpr Type pointer(AddressSpace space) { return {Kind::Pointer, static_cast<uint32_t>(space)}; }
  static constexpr Type vector(Type element, uint32_t lanes) {
    // A vector of vectors, or of no lanes, gets a length that no use accepts.
    element.lanes_ = element.lanes_ == 0 && lanes != 0 ? lanes : ~uint32_t{0};
    return element;
  }

  constexpr Kind kind() const { return kind_; }  // A vector has the kind of its elements.
  constexpr bool is_vector() const { return lanes_ != 0; }
  constexpr uint32_t lanes() const { return is_vector() ? lanes_ : 1; }
  constexpr Type element() const { return {kind_, detail_, owner_}; }
  // Of an integer or a float, or of each lane. Otherwise 0.
  constexpr uint32_t bits() const { return kind_ < Kind::Pointer ? detail_ : 0; }

  friend constexpr bool operator==(const Type&, const Type&) = default;

 private:
  friend class Builder;
  constexpr Type(Kind kind, uint32_t detail, const void* owner = nullptr)
      : kind_(kind), detail_(detail), owner_(owner) {}

  Kind kind_ = Kind::Void;
  uint32_t detail_ = 0;  // The bits, the address space, or an aggregate's number.
  uint32_t lanes_ = 0;
  const void* owner_ = nullptr;
};

// clang-format off
enum class BinaryOp : uint8_t {
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
  FAdd, FSub, FMul, FDiv, FRem,
};

enum class CastOp : uint8_t {
  Trunc, ZExt, SExt, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP, PtrToInt, IntToPtr, Bitcast, AddrSpaceCast,
};

enum class Predicate : uint8_t {
  FFalse, FOeq, FOgt, FOge, FOlt, FOle, FOne, FOrd, FUno, FUeq, FUgt, FUge, FUlt, FUle, FUne, FTrue,
  Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle,
};

enum class AtomicOp : uint8_t {
  Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap, USubCond, USubSat,
  FAdd, FSub, FMax, FMin, FMaximum, FMinimum,
};
// clang-format on

enum class Ordering : uint8_t { NotAtomic, Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst };
enum class Scope : uint8_t { SingleThread, Wavefront, Workgroup, Agent, System };

enum class Flags : uint16_t {
  None = 0,
  NoUnsignedWrap = 1 << 0,
  NoSignedWrap = 1 << 1,
  Exact = 1 << 2,
  Disjoint = 1 << 3,
  NonNegative = 1 << 4,
  InBounds = 1 << 5,

  NoNans = 1 << 8,
  NoInfs = 1 << 9,
  NoSignedZeros = 1 << 10,
  AllowReciprocal = 1 << 11,
  AllowContract = 1 << 12,
  Approximate = 1 << 13,
  AllowReassoc = 1 << 14,
  FastMath = 0x7f00,
};

constexpr Flags operator|(Flags a, Flags b) {
  return static_cast<Flags>(static_cast<uint16_t>(a) | static_cast<uint16_t>(b));
}

struct MemoryAccess {
  uint32_t alignment = 0;  // 0 is the type's own.
  bool is_volatile = false;
  bool is_nontemporal = false;
  bool is_invariant = false;                // Of a load: nothing writes the memory while the kernel runs.
  Ordering ordering = Ordering::NotAtomic;  // An atomic operation takes NotAtomic as SeqCst.
  Scope scope = Scope::System;
};

}  // namespace gcnisel
