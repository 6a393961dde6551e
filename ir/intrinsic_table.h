// The names and types of intrinsics: the generic ones, and those that a target registers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "ir/intrinsics.h"
#include "ir/type.h"

namespace gcnisel::ir {

// What the result of an intrinsic, a field of it, or a parameter may be.
struct TypeSlot {
  enum Kind : uint8_t {
    Fixed,
    // The call chooses these types, and they are the suffixes of its name.
    AnyInt,
    AnyFloat,
    AnyPointer,
    AnyPointerVector,
    AnyLaneMask,
    AnyVector,
    AnyType,
    // The call chooses these too, but they are no suffixes.
    UnnamedInt,
    UnnamedPointer,
    // These follow from the chosen ones.
    Same,
    SameAsSecond,
    SameBool,
    SameElement,
    // Metadata that holds one of `words`. The call has its index, as a constant of type i32.
    Word,
  };

  constexpr TypeSlot(Type fixed = kVoid) : type(fixed) {}  // NOLINT(google-explicit-constructor): rows list types.
  constexpr explicit TypeSlot(Kind chosen) : kind(chosen) {}
  constexpr bool is_chosen_by_call() const { return kind >= AnyInt && kind <= AnyType; }

  Type type;
  Kind kind = Fixed;
  bool is_constant = false;
  bool must_be_uniform = false;
  uint32_t role = 0;  // The target's own note of what the argument is for.
};

// The words in which rows state their types.
namespace slots {

inline constexpr TypeSlot kAnyInt(TypeSlot::AnyInt), kAnyFloat(TypeSlot::AnyFloat);  // Scalars or vectors.
inline constexpr TypeSlot kAnyPointer(TypeSlot::AnyPointer), kAnyPointerVector(TypeSlot::AnyPointerVector);
inline constexpr TypeSlot kAnyLaneMask(TypeSlot::AnyLaneMask);  // i32 or i64.
inline constexpr TypeSlot kAnyType(TypeSlot::AnyType);          // Any scalar or vector.
inline constexpr TypeSlot kAnyVector(TypeSlot::AnyVector), kUnnamedPointer(TypeSlot::UnnamedPointer);
inline constexpr TypeSlot kUnnamedInt(
    TypeSlot::UnnamedInt);  // i32 or i64, where LLVM has changed from one to the other.
inline constexpr TypeSlot kSame(TypeSlot::Same), kSameAsSecond(TypeSlot::SameAsSecond);
inline constexpr TypeSlot kSameBool(TypeSlot::SameBool), kSameElement(TypeSlot::SameElement);

constexpr Type vec(Type element, unsigned lanes) { return Type::vector(element, lanes); }
constexpr Type ptr(AddressSpace space) { return Type::pointer(space); }
constexpr TypeSlot imm(TypeSlot slot, uint32_t role = 0) {
  slot.is_constant = true;
  slot.role = role;
  return slot;
}

constexpr TypeSlot uniform(TypeSlot slot) {
  slot.must_be_uniform = true;
  return slot;
}

// A metadata argument. `list` is the index of its words among the generic lists, or among the target's.
constexpr TypeSlot word(uint32_t list) {
  TypeSlot slot = imm(kI32, list);
  slot.kind = TypeSlot::Word;
  return slot;
}

}  // namespace slots

class IntrinsicRow {
 public:
  // `slots` are the result, or the two fields of a pair, and then the parameters.
  constexpr IntrinsicRow(std::string_view name, uint32_t traits, std::initializer_list<TypeSlot> slots)
      : name_(name), traits_(traits), num_slots_(static_cast<uint8_t>(slots.size())) {
    std::copy(slots.begin(), slots.end(), slots_.begin());
  }

  size_t num_parameters() const { return num_slots_ - num_results(); }
  const TypeSlot& result() const { return slots_[0]; }  // Or the first field of a pair.
  const TypeSlot& parameter(size_t index) const { return slots_[num_results() + index]; }

  bool accepts(Type result, std::span<const Type> arguments, const TypeTable& types) const;
  // For messages, such as "T (T, i1), where T is an integer type".
  std::string describe_signature(const TypeTable& types) const;
  // What LLVM appends to the name at these types, which the row must accept.
  std::string suffixes(Type result, std::span<const Type> arguments, const TypeTable& types) const;

 private:
  friend class IntrinsicTable;
  static constexpr size_t kMaxSlots = 10;
  using TypeList = absl::InlinedVector<Type, kMaxSlots>;

  size_t num_results() const { return (traits_ & kReturnsPair) != 0 ? 2 : 1; }
  TypeList line_up(Type result, std::span<const Type> arguments, const TypeTable& types) const;
  TypeList chosen_types(const TypeList& list) const;

  std::string_view name_;  // After "llvm.", and without the suffixes that name types.
  uint32_t traits_;
  uint8_t num_slots_;
  std::array<TypeSlot, kMaxSlots> slots_;
};

// A constant, which all modules of a target share.
class IntrinsicTable {
 public:
  // Another name for an intrinsic, or the only one of an intrinsic with kNamedByTarget.
  struct Spelling {
    std::string_view name;
    Intrinsic intrinsic;
  };
  using Words = std::span<const std::string_view>;

  // What a target registers. It must outlive the table.
  struct Target {
    std::span<const IntrinsicRow> rows;
    std::span<const Spelling> spellings;
    std::span<const Words> word_lists;
  };

  constexpr explicit IntrinsicTable(const Target& target) : target_(target) {}
  // For a target that has no intrinsics of its own.
  static const IntrinsicTable& generic();

  // The intrinsic that a function's whole name stands for. Its type suffixes are not checked: the call has the types.
  std::optional<Intrinsic> find(std::string_view name) const;
  Intrinsic of_target(size_t row) const;

  const IntrinsicRow& row(Intrinsic intrinsic) const;
  // With "llvm.", and without the suffixes that name types.
  std::string name_of(Intrinsic intrinsic) const;
  // The words that an argument may be; none unless it is metadata.
  Words words_of(Intrinsic intrinsic, size_t argument) const;

 private:
  std::optional<Intrinsic> find_stem(std::string_view stem) const;

  Target target_;
};

// Whether `name` is `stem`, or `stem` with suffixes that name types.
bool has_stem(std::string_view name, std::string_view stem);

}  // namespace gcnisel::ir
