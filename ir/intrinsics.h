// The intrinsics. Each is one row of intrinsics.def.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ir/type.h"

namespace gcnisel::ir {

enum class Intrinsic : uint16_t {
#define INTRINSIC(id, ...) id,
#include "ir/intrinsics.def"
#undef INTRINSIC
};

enum IntrinsicProperty : uint8_t {
  kPure = 1,            // A function of its operands and the lane: it may be merged, moved and speculated.
  kConvergent = 2,      // It depends on which lanes run it together. It may go if unused, but never moves.
  kHasEffects = 4,      // It stays, and in order with other effects.
  kAccessesMemory = 8,  // It reads and writes through its pointer operands.
  kUniform = 16,        // Its result is the same in all lanes, whatever its operands are.
  kDivergent = 32,      // Its result differs between lanes, whatever its operands are.
  kReturnsPair = 64,
};

inline constexpr uint8_t kIntrinsicProperties[] = {
#define INTRINSIC(id, name, properties, ...) properties,
#include "ir/intrinsics.def"
#undef INTRINSIC
};

// Whether it has any of the properties.
constexpr bool has_property(Intrinsic intrinsic, unsigned properties) {
  return (kIntrinsicProperties[static_cast<size_t>(intrinsic)] & properties) != 0;
}

// Without "llvm." and without the suffixes that name types.
std::string_view name_of(Intrinsic intrinsic);

// The intrinsic that a function's whole name stands for. Its type suffixes are not checked: the call has the types.
std::optional<Intrinsic> find_intrinsic(std::string_view name);

// Whether `name` is `stem`, or `stem` with suffixes that name types.
bool has_stem(std::string_view name, std::string_view stem);

bool accepts(Intrinsic intrinsic, Type result, std::span<const Type> arguments, const TypeTable& types);
bool needs_constant(Intrinsic intrinsic, size_t argument);

// For messages, such as "T (T, i1), where T is an integer type".
std::string describe_signature(Intrinsic intrinsic, const TypeTable& types);

// The name that LLVM gives to the intrinsic at these types, which it must accept.
std::string mangled_name(Intrinsic intrinsic, Type result, std::span<const Type> arguments, const TypeTable& types);

}  // namespace gcnisel::ir
