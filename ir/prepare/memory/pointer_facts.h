// Facts that pass from one pointer to those made from it: its address space, or the object that it points into.
#pragma once

#include <cstdint>

#include "ir/prepare/context.h"

namespace gcnisel::ir {

using Fact = uint8_t;
inline constexpr Fact kNoFact = 0;     // Nothing is known, or several facts meet.
inline constexpr Fact kAnyFact = 255;  // Goes with every other, like undef.

// Completes `facts`, in which those of the `derived` instructions are kAnyFact and all others are set. Each of these is
// a phi, a select, or passes on its first operand's fact; they come in reverse postorder.
void propagate_facts(const Function& function, std::span<const ValueId> derived, std::span<Fact> facts);

// For each pointer, a number for what it points into. Pointers with different numbers, neither of them kNoFact, never
// reach the same memory. Each alloca, static group variable and noalias argument has its own.
inline constexpr Fact kOtherMemory = 1;  // What the other arguments and globals point to.
Scratch<Fact> find_objects(Context& context);

}  // namespace gcnisel::ir
