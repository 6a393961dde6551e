// The IR's types, and their layout in memory under the data layout of LLVM's GPU targets.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/hash_map.h"

namespace gcnisel::ir {

inline constexpr unsigned kMaxIntegerBits = 128;
inline constexpr unsigned kMaxLongIntegerBits = 4096;  // See TypeTable::long_integer.
inline constexpr unsigned kMaxVectorLanes = 1024;
inline constexpr uint64_t kMaxTypeSize = uint64_t{1} << 40;
inline constexpr unsigned kMaxNesting = 64;  // Of types and of constants. It bounds every recursion over them.

// A buffer is a stretch of global memory whose accesses are checked: outside it, a load gives zero and a store does
// nothing. A BufferResource describes one, and is only an argument of intrinsics. A BufferPointer is a resource and a
// 32-bit offset.
enum class AddressSpace : uint8_t {
  Generic = 0,
  Global = 1,
  Local = 3,
  Constant = 4,
  Private = 5,
  LowConstant = 6,  // Constant memory below 4 GiB. The builder widens such a pointer wherever it is followed.
  BufferPointer = 7,
  BufferResource = 8,
};
inline constexpr unsigned kNumAddressSpaces = 9;  // With the gaps.

constexpr bool is_address_space(uint64_t number) { return number < kNumAddressSpaces && number != 2; }

constexpr unsigned pointer_bits(AddressSpace space) {
  switch (space) {
    case AddressSpace::Local:
    case AddressSpace::Private:
    case AddressSpace::LowConstant: return 32;
    case AddressSpace::BufferResource: return 128;
    case AddressSpace::BufferPointer: return 160;
    default: return 64;
  }
}

// A vector has the kind of its elements.
enum class TypeKind : uint8_t { Void, Integer, Half, BFloat, Float, Double, Pointer, Array, Struct };

// A type in 32 bits; equal types have equal bits. Scalars and vectors describe themselves, so a pass makes them without
// touching the module. Arrays and structs are indices into a TypeTable.
class Type {
 public:
  constexpr Type() = default;
  static constexpr Type integer(unsigned bits) { return {TypeKind::Integer, bits}; }
  static constexpr Type floating(TypeKind kind) {
    return {kind, kind == TypeKind::Double ? 64u : kind == TypeKind::Float ? 32u : 16u};
  }
  static constexpr Type pointer(AddressSpace space) {
    return {TypeKind::Pointer, pointer_bits(space) | static_cast<unsigned>(space) << kSpaceShift};
  }
  static constexpr Type vector(Type element, unsigned lanes) {
    return {element.kind(), element.fields() | lanes << kLanesShift};
  }

  constexpr TypeKind kind() const { return static_cast<TypeKind>(bits_ & 15); }
  constexpr bool is_void() const { return bits_ == 0; }
  constexpr bool is_aggregate() const { return kind() >= TypeKind::Array; }
  constexpr bool is_vector() const { return !is_aggregate() && fields() >> kLanesShift != 0; }
  constexpr bool is_scalar() const { return !is_void() && !is_aggregate() && !is_vector(); }

  // These three hold for vectors too.
  constexpr bool is_integer() const { return kind() == TypeKind::Integer; }
  constexpr bool is_float() const { return kind() >= TypeKind::Half && kind() <= TypeKind::Double; }
  constexpr bool is_pointer() const { return kind() == TypeKind::Pointer; }

  // Of a scalar or a vector. A scalar has one lane and is its own element.
  constexpr unsigned lanes() const { return is_vector() ? fields() >> kLanesShift : 1; }
  constexpr Type element() const { return {kind(), fields() & ((1u << kLanesShift) - 1)}; }
  constexpr unsigned element_bits() const { return fields() & ((1u << kSpaceShift) - 1); }
  constexpr unsigned bits() const { return element_bits() * lanes(); }
  constexpr Type with_element(Type scalar) const { return is_vector() ? vector(scalar, lanes()) : scalar; }
  constexpr Type as_integer() const { return with_element(integer(element_bits())); }
  // Of a pointer: the integers that are added to it.
  constexpr Type offset_type() const {
    return address_space() == AddressSpace::BufferPointer ? with_element(integer(32)) : as_integer();
  }
  constexpr AddressSpace address_space() const { return static_cast<AddressSpace>(fields() >> kSpaceShift & 15); }

  constexpr uint32_t id() const { return bits_; }
  friend constexpr bool operator==(Type, Type) = default;

 private:
  friend class TypeTable;
  static constexpr unsigned kSpaceShift = 8;
  static constexpr unsigned kLanesShift = 12;

  constexpr Type(TypeKind kind, uint32_t fields) : bits_(static_cast<uint32_t>(kind) | fields << 4) {}
  constexpr uint32_t fields() const { return bits_ >> 4; }

  uint32_t bits_ = 0;
};

inline constexpr Type kVoid;
inline constexpr Type kI1 = Type::integer(1);
inline constexpr Type kI8 = Type::integer(8);
inline constexpr Type kI16 = Type::integer(16);
inline constexpr Type kI32 = Type::integer(32);
inline constexpr Type kI64 = Type::integer(64);
inline constexpr Type kI128 = Type::integer(128);
inline constexpr Type kF16 = Type::floating(TypeKind::Half);
inline constexpr Type kBF16 = Type::floating(TypeKind::BFloat);
inline constexpr Type kF32 = Type::floating(TypeKind::Float);
inline constexpr Type kF64 = Type::floating(TypeKind::Double);
inline constexpr Type kBufferPointer = Type::pointer(AddressSpace::BufferPointer);
inline constexpr Type kResourcePointer = Type::pointer(AddressSpace::BufferResource);

// The bits that a generic null pointer turns into. In group and private memory, 0 is an address like any other.
constexpr uint64_t null_bits(Type pointer) { return pointer.element_bits() == 32 ? 0xffffffff : 0; }

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) { return (value + alignment - 1) & ~(alignment - 1); }

// Interns arrays and structs by structure, and answers questions of layout for all types.
class TypeTable {
 public:
  TypeTable();

  Type array(Type element, uint64_t length);
  Type structure(std::span<const Type> fields, bool packed = false);
  // An integer of more than kMaxIntegerBits: a struct of 64-bit limbs from the lowest up, of which the last may be
  // narrower. It lies in memory and in registers as LLVM's integer does. No pass tells it from other structs.
  Type long_integer(unsigned bits);
  bool is_long_integer(Type type) const { return type.is_aggregate() && aggregate(type).integer_bits != 0; }
  // A vector of long integers, which LLVM makes of arrays of vectors. It is an array that is aligned as a vector, and
  // again no pass tells it from others. The integers must be of whole limbs.
  Type long_vector(Type element, unsigned lanes);
  bool is_long_vector(Type type) const { return type.is_aggregate() && aggregate(type).is_vector; }
  bool has_whole_limbs(Type type) const { return is_long_integer(type) && integer_bits(type) % 64 == 0; }
  // Of an integer, long or not.
  unsigned integer_bits(Type type) const { return type.is_aggregate() ? aggregate(type).integer_bits : type.bits(); }

  // `{ i32, i1 }` or `{ i64, i1 }`. Every table has them, so that a pass can make a cmpxchg in a const module.
  static constexpr Type exchange_result(Type integer) { return {TypeKind::Struct, integer == kI64 ? 1u : 0u}; }

  // Whether the type is one of this table, and within the limits.
  bool is_valid(Type type) const;

  // The distance between array elements. It saturates just above kMaxTypeSize.
  uint64_t size(Type type) const;
  // The bytes that a store writes: 12 for <3 x i32>, whose size is 16.
  uint64_t store_size(Type type) const { return type.is_aggregate() ? size(type) : (type.bits() + 7) / 8; }
  uint32_t alignment(Type type) const;

  // The members of a struct, an array or a vector. Offsets in a vector need elements of whole bytes.
  uint64_t num_members(Type type) const { return type.is_aggregate() ? aggregate(type).num_members : type.lanes(); }
  Type member(Type type, uint64_t index) const;
  uint64_t member_offset(Type type, uint64_t index) const;

  bool is_packed(Type type) const { return aggregate(type).packed; }
  bool holds_buffer_pointer(Type type) const {
    return type.is_aggregate() ? aggregate(type).holds_buffer_pointer : type.element() == kBufferPointer;
  }
  unsigned nesting(Type type) const { return type.is_aggregate() ? aggregate(type).nesting : 0; }
  // How many scalars a value of the type holds. It saturates like size().
  uint64_t num_scalars(Type type) const { return type.is_aggregate() ? aggregate(type).num_scalars : type.lanes(); }

  // In LLVM's syntax.
  std::string name(Type type) const;

 private:
  struct Aggregate {
    uint64_t size = 0;
    uint64_t num_members = 0;
    uint64_t num_scalars = 0;
    uint32_t first_member = 0;  // In members_. An array has one entry there.
    uint32_t alignment = 1;
    uint32_t nesting = 1;
    uint32_t integer_bits = 0;
    bool packed = false;
    bool is_vector = false;
    bool holds_buffer_pointer = false;
  };
  struct Member {
    Type type;
    uint64_t offset;
  };

  const Aggregate& aggregate(Type type) const { return aggregates_[type.fields()]; }

  std::vector<Aggregate> aggregates_;
  std::vector<Member> members_;
  HashMap<std::pair<uint32_t, uint64_t>, Type> arrays_;
  HashMap<std::vector<uint32_t>, Type> structs_;
  HashMap<unsigned, Type> long_integers_;
  HashMap<uint32_t, Type> long_vectors_;  // By the id of the array.
};

}  // namespace gcnisel::ir
