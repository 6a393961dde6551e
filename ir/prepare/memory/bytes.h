// Takes values apart and puts them together as memory would. No type here is an aggregate.
#pragma once

#include <span>

#include "ir/builder/inserter.h"

namespace gcnisel::ir {

inline unsigned bytes_of(Type type) { return (type.bits() + 7) / 8; }

// Whether the functions below can handle it: it must fit a vector of bytes, or one integer if its lanes are no whole
// bytes.
inline bool has_byte_form(Type type) {
  return type.bits() <= (type.element_bits() % 8 == 0 ? 8 * kMaxVectorLanes : kMaxIntegerBits);
}

// What a load of `type` would give, `offset` bytes into where `value` was stored.
ValueId extract_bytes(Inserter& at, ValueId value, unsigned offset, Type type);

// What a load of `type` would give where `parts` were stored one after the other. They are exactly as long.
ValueId join_bytes(Inserter& at, std::span<const ValueId> parts, Type type);

}  // namespace gcnisel::ir
