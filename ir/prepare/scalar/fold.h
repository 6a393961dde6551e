// What one instruction comes to, given its operands. Only integers and data movement: floats are left to the DAG.
#pragma once

#include <optional>

#include "ir/module.h"

namespace gcnisel::ir {

// On zero-extended integers of `bits` bits. Nothing where the result would be poison or undefined.
std::optional<Uint128> fold_binary(Op op, Uint128 left, Uint128 right, unsigned bits);
bool fold_compare(Predicate predicate, Uint128 left, Uint128 right, unsigned bits);

// An existing value that can stand for the instruction, or kNoValue. It may also rewrite the instruction in place, into
// a form with its constant on the right and merged with its operand's.
ValueId fold(const Module& module, Function& function, ValueId id);

}  // namespace gcnisel::ir
