#include "ir/intrinsic_table.h"

#include <iterator>

#include "absl/strings/str_cat.h"

namespace gcnisel::ir {
namespace {

using namespace slots;  // NOLINT(google-build-using-namespace): the rows' vocabulary.

enum WordList : uint8_t { kRoundingWords };
constexpr std::string_view kRoundings[] = {"round.tonearest", "round.upward", "round.downward", "round.towardzero"};
constexpr IntrinsicTable::Words kGenericWordLists[] = {kRoundings};

constexpr IntrinsicRow kGenericRows[] = {
#define INTRINSIC(id, name, traits, ...) IntrinsicRow(name, traits, {__VA_ARGS__}),
#include "ir/intrinsics.def"
#undef INTRINSIC
};

constexpr IntrinsicTable::Spelling kGenericSpellings[] = {
    {"rint", Intrinsic::RoundEven},
    {"nearbyint", Intrinsic::RoundEven},
    {"memcpy.inline", Intrinsic::Memcpy},
    {"memset.inline", Intrinsic::Memset},
};

constexpr std::string_view kPrefix = "llvm.";

const IntrinsicRow& generic_row(Intrinsic intrinsic) { return kGenericRows[row_of(intrinsic)]; }

// `chosen` are the types that the call has chosen. All but a pointer have the lanes of the first.
bool fits(const TypeSlot& slot, Type type, std::span<const Type> chosen) {
  const auto has_lanes = [&] { return type == chosen[0].with_element(type.element()); };
  switch (slot.kind) {
    case TypeSlot::Fixed:
    case TypeSlot::Word: return type == slot.type;
    case TypeSlot::AnyInt: return type.is_integer() && has_lanes();
    case TypeSlot::AnyFloat: return type.is_float() && has_lanes();
    case TypeSlot::UnnamedPointer:
    case TypeSlot::AnyPointer: return type.is_pointer() && type.is_scalar();
    case TypeSlot::AnyPointerVector: return type.is_pointer() && type.is_vector() && has_lanes();
    case TypeSlot::UnnamedInt:
    case TypeSlot::AnyLaneMask: return type == kI32 || type == kI64;
    case TypeSlot::AnyVector: return type.is_vector();
    case TypeSlot::AnyType: return !type.is_void() && !type.is_aggregate();
    case TypeSlot::Same: return type == chosen[0];
    case TypeSlot::SameAsSecond: return type == chosen[1];
    case TypeSlot::SameBool: return type == chosen[0].with_element(kI1);
    case TypeSlot::SameElement: return chosen[0].is_vector() && type == chosen[0].element();
  }
  return false;
}

std::string describe(const TypeSlot& slot, const TypeTable& types) {
  switch (slot.kind) {
    case TypeSlot::Fixed: return types.name(slot.type);
    case TypeSlot::AnyInt: return "an integer type";
    case TypeSlot::AnyFloat: return "a float type";
    case TypeSlot::AnyPointer: return "a pointer type";
    case TypeSlot::AnyPointerVector: return "a vector of pointers";
    case TypeSlot::UnnamedInt:
    case TypeSlot::AnyLaneMask: return "i32 or i64";
    case TypeSlot::UnnamedPointer: return "a pointer";
    case TypeSlot::AnyVector: return "a vector";
    case TypeSlot::AnyType: return "any type";
    case TypeSlot::Same: return "T";
    case TypeSlot::SameAsSecond: return "U";
    case TypeSlot::SameBool: return "i1 for each lane of T";
    case TypeSlot::SameElement: return "element of T";
    case TypeSlot::Word: return "metadata";
  }
  return "";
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

// `rest` is what follows a stem.
bool is_type_suffix(std::string_view rest) {
  return rest.empty() || (rest[0] == '.' && names_type(rest.substr(1, rest.find('.', 1) - 1)));
}

}  // namespace

bool has_stem(std::string_view name, std::string_view stem) {
  return name.starts_with(stem) && is_type_suffix(name.substr(stem.size()));
}

// The call's types in the order of the slots; empty if they cannot be lined up.
IntrinsicRow::TypeList IntrinsicRow::line_up(Type result, std::span<const Type> arguments,
                                             const TypeTable& types) const {
  if (arguments.size() != num_parameters()) return {};
  TypeList list{result};
  if (num_results() == 2) {
    if (result.kind() != TypeKind::Struct || types.num_members(result) != 2) return {};
    list = {types.member(result, 0), types.member(result, 1)};
  }
  list.insert(list.end(), arguments.begin(), arguments.end());
  return list;
}

IntrinsicRow::TypeList IntrinsicRow::chosen_types(const TypeList& list) const {
  TypeList chosen;
  for (size_t i = 0; i < list.size(); ++i) {
    if (slots_[i].is_chosen_by_call()) chosen.push_back(list[i]);
  }
  return chosen;
}

bool IntrinsicRow::accepts(Type result, std::span<const Type> arguments, const TypeTable& types) const {
  const auto is = [&](Intrinsic intrinsic) { return this == &generic_row(intrinsic); };
  TypeList list = line_up(result, arguments, types);
  if (list.empty()) return false;
  // The exponent of powi is one scalar for all lanes.
  if (is(Intrinsic::Powi)) {
    if (!list[2].is_scalar()) return false;
    list[2] = result.with_element(list[2]);
  }
  const TypeList chosen = chosen_types(list);
  for (size_t i = 0; i < list.size(); ++i) {
    if (!fits(slots_[i], list[i], chosen)) return false;
  }
  // Limits that slots cannot state.
  if (is(Intrinsic::FpTruncRound)) return result.element_bits() < arguments[0].element_bits();
  if (is(Intrinsic::Bswap)) return result.element_bits() % 16 == 0;
  if (is(Intrinsic::SCmp) || is(Intrinsic::UCmp)) return result.element_bits() >= 2;
  return true;
}

std::string IntrinsicRow::describe_signature(const TypeTable& types) const {
  std::string text = num_results() == 2 ? "{ " : "";
  std::string where;
  char next_letter = 'T';
  for (size_t i = 0; i < num_slots_; ++i) {
    if (i != 0 && i != num_results()) text += ", ";
    if (slots_[i].is_chosen_by_call()) {
      text += next_letter;
      absl::StrAppend(&where, where.empty() ? ", where " : " and ", std::string(1, next_letter++), " is ",
                      describe(slots_[i], types));
    } else {
      text += describe(slots_[i], types);
    }
    if (i + 1 == num_results()) text += i == 1 ? " } (" : " (";
  }
  return text + ")" + where;
}

std::string IntrinsicRow::suffixes(Type result, std::span<const Type> arguments, const TypeTable& types) const {
  std::string text;
  for (Type type : chosen_types(line_up(result, arguments, types))) text += "." + suffix_for(type);
  return text;
}

const IntrinsicTable& IntrinsicTable::generic() {
  static constexpr IntrinsicTable kTable(Target{});
  return kTable;
}

// A module names few intrinsics, and most rows differ from a name in length, so a hash table would not repay its
// making.
std::optional<Intrinsic> IntrinsicTable::find_stem(std::string_view stem) const {
  for (const std::span<const Spelling> spellings : {target_.spellings, std::span<const Spelling>(kGenericSpellings)}) {
    const auto found = std::ranges::find(spellings, stem, &Spelling::name);
    if (found != spellings.end()) return found->intrinsic;
  }
  if (const auto* found = std::ranges::find(kGenericRows, stem, &IntrinsicRow::name_);
      found != std::end(kGenericRows)) {
    if ((found->traits_ & kIsAssembly) != 0) return std::nullopt;
    if ((found->traits_ & kNamedByTarget) != 0 && !target_.spellings.empty()) return std::nullopt;
    return static_cast<Intrinsic>((found - kGenericRows) | found->traits_);
  }
  const auto found = std::ranges::find(target_.rows, stem, &IntrinsicRow::name_);
  return found == target_.rows.end() ? std::nullopt : std::optional(of_target(found - target_.rows.begin()));
}

std::optional<Intrinsic> IntrinsicTable::find(std::string_view name) const {
  if (!name.starts_with(kPrefix)) return std::nullopt;
  name.remove_prefix(kPrefix.size());
  // The longest stem wins, since a name may itself end in what looks like a type.
  for (size_t end = name.size(); end != 0 && end != name.npos; end = name.rfind('.', end - 1)) {
    if (!is_type_suffix(name.substr(end))) continue;
    if (const std::optional<Intrinsic> found = find_stem(name.substr(0, end))) return found;
  }
  return std::nullopt;
}

Intrinsic IntrinsicTable::of_target(size_t row) const {
  return static_cast<Intrinsic>(row | target_.rows[row].traits_ | kOfTarget | kLoweredByTarget);
}

const IntrinsicRow& IntrinsicTable::row(Intrinsic intrinsic) const {
  return has_trait(intrinsic, kOfTarget) ? target_.rows[row_of(intrinsic)] : generic_row(intrinsic);
}

std::string IntrinsicTable::name_of(Intrinsic intrinsic) const {
  std::string_view name = row(intrinsic).name_;
  if (has_trait(intrinsic, kNamedByTarget)) {
    const auto spelling = std::ranges::find(target_.spellings, intrinsic, &Spelling::intrinsic);
    if (spelling != target_.spellings.end()) name = spelling->name;
  }
  return std::string(kPrefix).append(name);
}

IntrinsicTable::Words IntrinsicTable::words_of(Intrinsic intrinsic, size_t argument) const {
  const IntrinsicRow& found = row(intrinsic);
  if (argument >= found.num_parameters() || found.parameter(argument).kind != TypeSlot::Word) return {};
  const uint32_t list = found.parameter(argument).role;
  return has_trait(intrinsic, kOfTarget) ? target_.word_lists[list] : kGenericWordLists[list];
}

}  // namespace gcnisel::ir
