#include "ir/type.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/str_cat.h"

namespace gcnisel::ir {
namespace {

constexpr uint64_t kTooLarge = kMaxTypeSize + 1;

uint64_t saturating_product(uint64_t a, uint64_t b) { return b != 0 && a > kMaxTypeSize / b ? kTooLarge : a * b; }

// An empty member holds no scalar. But a walk over a value visits it, so a type with very many is too large for one.
uint64_t scalars_of_member(const TypeTable& types, Type member, uint64_t repeats) {
  const uint64_t count = types.num_scalars(member);
  return count == 0 && (repeats > 16 || types.nesting(member) > 3) ? kTooLarge : count;
}

}  // namespace

TypeTable::TypeTable() {
  structure(std::array{kI32, kI1});
  structure(std::array{kI64, kI1});
}

Type TypeTable::array(Type element, uint64_t length) {
  const auto [entry, is_new] =
      arrays_.try_emplace({element.id(), length}, Type(TypeKind::Array, static_cast<uint32_t>(aggregates_.size())));
  if (is_new) {
    aggregates_.push_back({.size = saturating_product(size(element), length),
                           .num_members = length,
                           .num_scalars = saturating_product(scalars_of_member(*this, element, length), length),
                           .first_member = static_cast<uint32_t>(members_.size()),
                           .alignment = alignment(element),
                           .nesting = nesting(element) + 1,
                           .holds_buffer_pointer = holds_buffer_pointer(element)});
    members_.push_back({element, 0});
  }
  return entry->second;
}

Type TypeTable::structure(std::span<const Type> fields, bool packed) {
  std::vector<uint32_t> key{packed};
  for (Type field : fields) key.push_back(field.id());
  const auto [entry, is_new] =
      structs_.try_emplace(std::move(key), Type(TypeKind::Struct, static_cast<uint32_t>(aggregates_.size())));
  if (!is_new) return entry->second;

  Aggregate layout{
      .num_members = fields.size(), .first_member = static_cast<uint32_t>(members_.size()), .packed = packed};
  for (Type field : fields) {
    const uint32_t field_alignment = packed ? 1 : alignment(field);
    const uint64_t offset = align_up(layout.size, field_alignment);
    members_.push_back({field, offset});
    layout.size = std::min(offset + size(field), kTooLarge);
    layout.num_scalars = std::min(layout.num_scalars + scalars_of_member(*this, field, 1), kTooLarge);
    layout.alignment = std::max(layout.alignment, field_alignment);
    layout.nesting = std::max(layout.nesting, nesting(field) + 1);
    layout.holds_buffer_pointer |= holds_buffer_pointer(field);
  }
  layout.size = align_up(layout.size, layout.alignment);
  aggregates_.push_back(layout);
  return entry->second;
}

Type TypeTable::long_integer(unsigned bits) {
  if (const auto known = long_integers_.find(bits); known != long_integers_.end()) return known->second;
  std::vector<Type> limbs(bits / 64, kI64);
  if (bits % 64 != 0) limbs.push_back(Type::integer(bits % 64));
  Aggregate layout = aggregate(structure(limbs));
  layout.integer_bits = bits;
  aggregates_.push_back(layout);
  return long_integers_[bits] = Type(TypeKind::Struct, static_cast<uint32_t>(aggregates_.size() - 1));
}

Type TypeTable::long_vector(Type element, unsigned lanes) {
  const Type plain = array(element, lanes);
  const auto [entry, is_new] =
      long_vectors_.try_emplace(plain.id(), Type(TypeKind::Array, static_cast<uint32_t>(aggregates_.size())));
  if (is_new) {
    Aggregate layout = aggregate(plain);
    layout.size = layout.alignment = static_cast<uint32_t>(std::bit_ceil(layout.size));
    layout.is_vector = true;
    aggregates_.push_back(layout);
  }
  return entry->second;
}

bool TypeTable::is_valid(Type type) const {
  if (type.is_aggregate()) {
    return type.fields() < aggregates_.size() && size(type) <= kMaxTypeSize && nesting(type) <= kMaxNesting;
  }
  if (type.is_integer() && (type.element_bits() == 0 || type.element_bits() > kMaxIntegerBits)) return false;
  return type.lanes() <= kMaxVectorLanes;
}

uint64_t TypeTable::size(Type type) const {
  return type.is_aggregate() ? aggregate(type).size : align_up(store_size(type), alignment(type));
}

uint32_t TypeTable::alignment(Type type) const {
  if (type.is_aggregate()) return aggregate(type).alignment;
  const uint32_t natural = std::bit_ceil((type.bits() + 7) / 8);
  return type.is_vector() || type.is_pointer() ? natural : std::min(natural, 8u);
}

Type TypeTable::member(Type type, uint64_t index) const {
  if (!type.is_aggregate()) return type.element();
  return members_[aggregate(type).first_member + (type.kind() == TypeKind::Struct ? index : 0)].type;
}

uint64_t TypeTable::member_offset(Type type, uint64_t index) const {
  if (type.kind() == TypeKind::Struct) return members_[aggregate(type).first_member + index].offset;
  return index * (type.is_aggregate() ? size(member(type, 0)) : type.element_bits() / 8);
}

std::string TypeTable::name(Type type) const {
  if (type.is_vector()) return absl::StrCat("<", type.lanes(), " x ", name(type.element()), ">");
  switch (type.kind()) {
    case TypeKind::Void: return "void";
    case TypeKind::Integer: return absl::StrCat("i", type.bits());
    case TypeKind::Half: return "half";
    case TypeKind::BFloat: return "bfloat";
    case TypeKind::Float: return "float";
    case TypeKind::Double: return "double";
    case TypeKind::Pointer:
      if (type.address_space() == AddressSpace::Generic) return "ptr";
      return absl::StrCat("ptr addrspace(", static_cast<int>(type.address_space()), ")");
    case TypeKind::Array: return absl::StrCat("[", num_members(type), " x ", name(member(type, 0)), "]");
    case TypeKind::Struct: break;
  }
  // Structs that share their fields can make a name exponentially longer than the text that defined them.
  constexpr size_t kLongestName = 1 << 16;
  std::string fields;
  for (uint64_t i = 0; i < num_members(type); ++i) {
    if (fields.size() > kLongestName) return "{" + fields + ", ... }";
    absl::StrAppend(&fields, i == 0 ? " " : ", ", name(member(type, i)));
  }
  return is_packed(type) ? absl::StrCat("<{", fields, " }>") : absl::StrCat("{", fields, " }");
}

}  // namespace gcnisel::ir
