#include "ir/intrinsics.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"

namespace gcnisel::ir {
namespace {

// What the result, a field of it, or a parameter may be.
struct Slot {
  enum Kind : uint8_t { Fixed, AnyInt, AnyFloat, AnyPointer, AnyType, Same, SameAsSecond, SameBool, SameElement };

  constexpr Slot(Type fixed = kVoid) : type(fixed) {}  // NOLINT(google-explicit-constructor): rows list types.
  constexpr explicit Slot(Kind chosen) : kind(chosen) {}
  constexpr bool is_chosen_by_call() const { return kind >= AnyInt && kind <= AnyType; }

  Type type;
  Kind kind = Fixed;
  bool is_immediate = false;
};

constexpr Slot kAnyInt(Slot::AnyInt), kAnyFloat(Slot::AnyFloat), kAnyPointer(Slot::AnyPointer), kAnyType(Slot::AnyType);
constexpr Slot kSame(Slot::Same), kSameAsSecond(Slot::SameAsSecond), kSameBool(Slot::SameBool);
constexpr Slot kSameElement(Slot::SameElement);
constexpr Type kConstantPointer = Type::pointer(AddressSpace::Constant);
constexpr Type kGenericPointer = Type::pointer(AddressSpace::Generic);

constexpr Type vec(Type element, unsigned lanes) { return Type::vector(element, lanes); }
constexpr Slot imm(Slot slot) {
  slot.is_immediate = true;
  return slot;
}

constexpr size_t kMaxSlots = 7;

struct Row {
  constexpr Row(std::string_view row_name, unsigned row_properties, std::initializer_list<Slot> row_slots)
      : name(row_name), num_results(row_properties & kReturnsPair ? 2 : 1), num_slots(row_slots.size()) {
    std::copy(row_slots.begin(), row_slots.end(), slots.begin());
  }

  std::string_view name;
  size_t num_results;
  size_t num_slots;
  std::array<Slot, kMaxSlots> slots;
};

constexpr Row kRows[] = {
#define INTRINSIC(id, name, properties, ...) Row(name, properties, {__VA_ARGS__}),
#include "ir/intrinsics.def"
#undef INTRINSIC
};

struct Alias {
  std::string_view name;
  Intrinsic intrinsic;
};
constexpr Alias kAliases[] = {
    {"rint", Intrinsic::RoundEven},       {"nearbyint", Intrinsic::RoundEven},  {"amdgcn.ldexp", Intrinsic::Ldexp},
    {"memcpy.inline", Intrinsic::Memcpy}, {"memset.inline", Intrinsic::Memset}, {"amdgcn.alignbit", Intrinsic::Fshr},
};

const Row& row_of(Intrinsic intrinsic) { return kRows[static_cast<size_t>(intrinsic)]; }

using TypeList = absl::InlinedVector<Type, kMaxSlots>;

// The call's types in the order of the row's slots; empty if they cannot be lined up.
TypeList line_up(const Row& row, Type result, std::span<const Type> arguments, const TypeTable& types) {
  if (arguments.size() != row.num_slots - row.num_results) return {};
  TypeList list{result};
  if (row.num_results == 2) {
    if (result.kind() != TypeKind::Struct || types.num_members(result) != 2) return {};
    list = {types.member(result, 0), types.member(result, 1)};
  }
  list.insert(list.end(), arguments.begin(), arguments.end());
  return list;
}

bool fits(const Slot& slot, Type type, const TypeList& chosen) {
  switch (slot.kind) {
    case Slot::Fixed: return type == slot.type;
    case Slot::AnyInt: return type.is_integer() && type == chosen[0].with_element(type.element());
    case Slot::AnyFloat: return type.is_float() && type == chosen[0].with_element(type.element());
    case Slot::AnyPointer: return type.is_pointer() && type.is_scalar();
    case Slot::AnyType: return !type.is_void() && !type.is_aggregate();
    case Slot::Same: return type == chosen[0];
    case Slot::SameAsSecond: return type == chosen[1];
    case Slot::SameBool: return type == chosen[0].with_element(kI1);
    case Slot::SameElement: return chosen[0].is_vector() && type == chosen[0].element();
  }
  return false;
}

TypeList chosen_types(const Row& row, const TypeList& list) {
  TypeList chosen;
  for (size_t i = 0; i < list.size(); ++i) {
    if (row.slots[i].is_chosen_by_call()) chosen.push_back(list[i]);
  }
  return chosen;
}

// Limits that the slots cannot state.
bool accepts_width(Intrinsic intrinsic, Type result) {
  switch (intrinsic) {
    case Intrinsic::Bswap: return result.element_bits() % 16 == 0;
    case Intrinsic::SCmp:
    case Intrinsic::UCmp: return result.element_bits() >= 2;
    case Intrinsic::Ballot:
    case Intrinsic::LaneICmp:
    case Intrinsic::LaneFCmp: return result == kI32 || result == kI64;
    default: return true;
  }
}

// Such as "i32", "v4f16" or "p1i8", or the "float" that some JITs write.
bool names_type(std::string_view word) {
  if (word == "float" || word == "half" || word == "double" || word == "bfloat") return true;
  const size_t digit = word.find_first_of("0123456789");
  const std::string_view letters = word.substr(0, digit);
  return digit != word.npos &&
         (letters == "i" || letters == "f" || letters == "bf" || letters == "v" || letters == "p");
}

std::string suffix_for(Type type) {
  const std::string lanes = type.is_vector() ? absl::StrCat("v", type.lanes()) : "";
  if (type.is_pointer()) return absl::StrCat(lanes, "p", static_cast<int>(type.address_space()));
  return absl::StrCat(lanes, type.is_integer() ? "i" : type.element() == kBF16 ? "bf" : "f", type.element_bits());
}

}  // namespace

std::string_view name_of(Intrinsic intrinsic) { return row_of(intrinsic).name; }

bool has_stem(std::string_view name, std::string_view stem) {
  if (!name.starts_with(stem)) return false;
  name.remove_prefix(stem.size());
  return name.empty() || (name[0] == '.' && names_type(name.substr(1, name.find('.', 1) - 1)));
}

std::optional<Intrinsic> find_intrinsic(std::string_view name) {
  if (!name.starts_with("llvm.")) return std::nullopt;
  name.remove_prefix(5);
  for (const Row& row : kRows) {
    if (has_stem(name, row.name)) return static_cast<Intrinsic>(&row - kRows);
  }
  for (const Alias& alias : kAliases) {
    if (has_stem(name, alias.name)) return alias.intrinsic;
  }
  return std::nullopt;
}

bool accepts(Intrinsic intrinsic, Type result, std::span<const Type> arguments, const TypeTable& types) {
  const Row& row = row_of(intrinsic);
  TypeList list = line_up(row, result, arguments, types);
  if (list.empty()) return false;
  // The exponent of powi is one scalar for all lanes.
  if (intrinsic == Intrinsic::Powi) {
    if (!list[2].is_scalar()) return false;
    list[2] = result.with_element(list[2]);
  }
  const TypeList chosen = chosen_types(row, list);
  for (size_t i = 0; i < list.size(); ++i) {
    if (!fits(row.slots[i], list[i], chosen)) return false;
  }
  return accepts_width(intrinsic, result);
}

bool needs_constant(Intrinsic intrinsic, size_t argument) {
  const Row& row = row_of(intrinsic);
  return row.slots[row.num_results + argument].is_immediate;
}

std::string describe_signature(Intrinsic intrinsic, const TypeTable& types) {
  static constexpr const char* kClasses[] = {"", "an integer type", "a float type", "a pointer type", "any type"};
  const Row& row = row_of(intrinsic);
  std::string text = row.num_results == 2 ? "{ " : "";
  std::string where;
  char next_letter = 'T';
  for (size_t i = 0; i < row.num_slots; ++i) {
    const Slot& slot = row.slots[i];
    if (i != 0 && i != row.num_results) text += ", ";
    if (slot.is_chosen_by_call()) {
      text += next_letter;
      absl::StrAppend(&where, where.empty() ? ", where " : " and ", std::string(1, next_letter++), " is ",
                      kClasses[slot.kind]);
    } else {
      static constexpr const char* kDerived[] = {"T", "U", "i1 for each lane of T", "element of T"};
      text += slot.kind == Slot::Fixed ? types.name(slot.type) : kDerived[slot.kind - Slot::Same];
    }
    if (i + 1 == row.num_results) text += i == 1 ? " } (" : " (";
  }
  return text + ")" + where;
}

std::string mangled_name(Intrinsic intrinsic, Type result, std::span<const Type> arguments, const TypeTable& types) {
  const Row& row = row_of(intrinsic);
  std::string name = "llvm." + std::string(row.name);
  for (Type type : chosen_types(row, line_up(row, result, arguments, types))) name += "." + suffix_for(type);
  return name;
}

}  // namespace gcnisel::ir
