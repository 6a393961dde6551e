// The arithmetic that a memory instruction can do itself. The functions are generic as dag/any_node.h describes, and
// `cx` is a Selector.
#pragma once

#include <optional>
#include <utility>

#include "dag/node.h"

namespace gcnisel::amdgpu {

// The 32-bit value that `id` extends with zeros, if it does.
template <typename Id>
Id unsigned_offset(const auto& cx, Id id) {
  const auto& pair = cx.node(id);
  return pair.op == dag::Op::Pair && cx.is_constant(pair.operands[1], 0) ? pair.operands[0] : dag::kNoNode;
}

// Takes apart a sum of a 64-bit value in scalar registers and another.
template <typename Id>
bool split_scalar_base(const auto& cx, Id sum, Id& base, Id& rest) {
  if (cx.node(sum).op != dag::Op::Add) return false;
  base = cx.node(sum).operands[0];
  rest = cx.node(sum).operands[1];
  if (cx.in_vector(base) || unsigned_offset(cx, base) != dag::kNoNode) std::swap(base, rest);
  return !cx.in_vector(base) && !cx.is_constant(base) && !cx.is_constant(rest);
}

// If a sext-inreg is the only user of a load, the access with which that load gives the extension's value.
auto access_that_extends(const auto& cx, const auto& extension) -> std::optional<decltype(extension.access())> {
  const auto& load = cx.node(extension.operands[0]);
  if (load.op != dag::Op::Load || load.uses != 1) return std::nullopt;
  auto access = load.access();
  if (!cx.is_constant(extension.operands[1], 8 * access.bytes)) return std::nullopt;
  access.sign_extends = true;
  return access;
}

}  // namespace gcnisel::amdgpu
