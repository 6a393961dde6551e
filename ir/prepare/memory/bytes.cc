#include "ir/prepare/memory/bytes.h"

#include <numeric>

#include "absl/container/inlined_vector.h"

namespace gcnisel::ir {
namespace {

// The type itself if its lanes are whole bytes, else the integer that a store of it fills.
Type padded(Type type) { return type.element_bits() % 8 == 0 ? type : Type::integer(8 * bytes_of(type)); }

ValueId pad(Inserter& at, ValueId value) {
  const Type type = at.function().type_of(value);
  return padded(type) == type ? value : at.resize(at.reinterpret(value, Type::integer(type.bits())), padded(type));
}

ValueId unpad(Inserter& at, ValueId value, Type type) {
  value = at.reinterpret(value, padded(type));
  return padded(type) == type ? value : at.reinterpret(at.resize(value, Type::integer(type.bits())), type);
}

// The vector with the same bytes in lanes of `lane_bytes`.
Type with_lane_size(Type vector, unsigned lane_bytes) {
  return vector.element_bits() == 8 * lane_bytes
             ? vector
             : Type::vector(Type::integer(8 * lane_bytes), bytes_of(vector) / lane_bytes);
}

}  // namespace

ValueId extract_bytes(Inserter& at, ValueId value, unsigned offset, Type type) {
  if (at.function().type_of(value) == type) return value;
  value = pad(at, value);
  const Type whole = at.function().type_of(value);
  const unsigned size = bytes_of(type);
  if (size == bytes_of(whole)) return unpad(at, value, type);
  if (!whole.is_vector()) {
    const ValueId bits = at.reinterpret(value, whole.as_integer());
    return unpad(at,
                 at.resize(offset == 0 ? bits : at.with_constant(Op::LShr, bits, 8 * offset), Type::integer(8 * size)),
                 type);
  }
  const unsigned lane_bytes = std::gcd(whole.element_bits() / 8, std::gcd(offset, size));
  value = at.reinterpret(value, with_lane_size(whole, lane_bytes));
  if (size == lane_bytes) return unpad(at, at.extract_lane(value, offset / lane_bytes), type);
  absl::InlinedVector<uint32_t, 16> mask(size / lane_bytes);
  std::iota(mask.begin(), mask.end(), offset / lane_bytes);
  return unpad(at, at.shuffle(value, at.function().poison(at.function().type_of(value)), mask), type);
}

ValueId join_bytes(Inserter& at, std::span<const ValueId> parts, Type type) {
  Function& function = at.function();
  if (parts.size() == 1) return extract_bytes(at, parts[0], 0, type);
  const Type whole = padded(type);
  const auto size_of = [&](ValueId part) { return bytes_of(function.type_of(part)); };
  unsigned offset = 0;
  if (!whole.is_vector()) {
    ValueId bits = kNoValue;
    for (ValueId part : parts) {
      const ValueId wide = at.resize(extract_bytes(at, part, 0, Type::integer(8 * size_of(part))), whole.as_integer());
      bits = offset == 0 ? wide : at.binary(Op::Or, bits, at.with_constant(Op::Shl, wide, 8 * offset), kDisjoint);
      offset += size_of(part);
    }
    return unpad(at, bits, type);
  }
  unsigned lane_bytes = whole.element_bits() / 8;
  for (ValueId part : parts) lane_bytes = std::gcd(lane_bytes, size_of(part));
  const Type lanes = with_lane_size(whole, lane_bytes);
  ValueId vector = function.undef(lanes);
  for (ValueId part : parts) {
    for (unsigned within = 0; within < size_of(part); within += lane_bytes, offset += lane_bytes) {
      vector = at.insert_lane(vector, extract_bytes(at, part, within, lanes.element()), offset / lane_bytes);
    }
  }
  return unpad(at, vector, type);
}

}  // namespace gcnisel::ir
