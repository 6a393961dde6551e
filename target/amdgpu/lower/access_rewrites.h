// The rewrites of loads and addresses that suit them to the GPU's instructions. They are generic as dag/any_node.h
// describes, and `cx` is a Rewriter.
#pragma once

#include "dag/any_node.h"
#include "target/amdgpu/isa/gpu.h"
#include "target/amdgpu/lower/target_ops.h"

namespace gcnisel::amdgpu {

// The scalar unit loads only whole words. The blocks that a launch passes are made of such, so a part of one is
// loaded with the rest of it. The load must suit the scalar cache.
template <typename AnyNode>
dag::IdOf<AnyNode> widen_scalar_load(auto& cx, const AnyNode& root) {
  using dag::Op;
  auto access = root.access();
  const auto bytes = static_cast<unsigned>(access.bytes);
  if (bytes >= 4) return dag::kNoNode;
  const auto address = cx.split_offset(root.operands[1]);
  if (address.base == dag::kNoNode || cx.node(address.base).op != Op::Input) return dag::kNoNode;
  const auto first_byte = address.offset & 3;
  if (cx.node(address.base).facts.trailing_zeros() < 2u || first_byte + bytes > 4) return dag::kNoNode;
  access.bytes = 4;
  access.align_log2 = 2;
  access.value_bits = 0;
  const auto word = cx.load(root.operands[0], cx.with_constant(Op::Add, address.base, address.offset & ~3), access);
  return cx.with_constant(Op::And, cx.with_constant(Op::Lshr, word, 8 * first_byte), dag::low_bits(8 * bytes));
}

// The scalar unit does the sum if the address has a uniform term.
template <typename Id>
Id rebase(auto& cx, Id address, Id distance) {
  if (cx.node(address).op == dag::Op::Add) {
    const auto terms = cx.node(address).operands;
    const bool is_first = !cx.is_divergent(terms[0]);
    if (is_first || !cx.is_divergent(terms[1])) {
      return cx.binary(dag::Op::Add, cx.binary(node::Rebase, terms[!is_first], distance), terms[is_first]);
    }
  }
  return cx.binary(node::Rebase, address, distance);
}

// Global addresses whose constants don't fit the offset field share one sum for each stretch that does.
template <typename Id>
Id share_far_base(auto& cx, Id address, OffsetRange range) {
  const auto parts = cx.split_offset(address);
  if (range.max == 0 || parts.base == dag::kNoNode || !cx.is_divergent(parts.base)) return dag::kNoNode;
  if (range.min <= parts.offset && parts.offset <= range.max) return dag::kNoNode;
  const auto near = parts.offset & range.max;
  return cx.with_constant(dag::Op::Add, rebase(cx, parts.base, cx.constant(dag::Type::I64, parts.offset - near)), near);
}

}  // namespace gcnisel::amdgpu
