// The rewrites for demanded bits that can't be rules. They are generic as dag/any_node.h describes, and `cx` is a
// Rewriter.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "dag/any_node.h"

namespace gcnisel::dag {

template <typename AnyNode>
IdOf<AnyNode> constant_if_known(auto& cx, const AnyNode& root, ValueOf<AnyNode, uint64_t> demanded) {
  return (demanded & ~root.facts.zero & ~root.facts.one) == 0u ? cx.constant(root.type, root.facts.one) : kNoNode;
}

// Of a Wide, the demanded bits are its words. Undemanded words at either end are not loaded.
template <typename AnyNode>
IdOf<AnyNode> narrow_load(auto& cx, const AnyNode& root, ValueOf<AnyNode, uint64_t> demanded) {
  const auto access = root.access();
  if (!access.is_simple() || access.is_in_buffer() || access.bytes < 8) return kNoNode;
  const auto num_words = static_cast<unsigned>(root.num_words());
  const unsigned bits_per_word = root.type == Type::Wide ? 1 : 32;
  unsigned wanted = 0;
  for (unsigned i = 0; i < num_words; ++i) {
    wanted |= (demanded >> i * bits_per_word & low_bits(bits_per_word)) != 0u ? 1u << i : 0;
  }
  const unsigned first = std::countr_zero(wanted);
  const unsigned count = std::bit_width(wanted) - first;
  // Not every target has an access of three words, and one of two may need its alignment.
  if (wanted == 0 || count == num_words || count > 2 || first % count != 0) return kNoNode;
  const auto address = cx.with_constant(Op::Add, root.operands[1], uint64_t{4} * first, kInBounds | kNoUnsignedWrap);
  const auto part = cx.load(root.operands[0], address, piece_of(access, uint64_t{4} * first, 4 * count));
  std::array<IdOf<AnyNode>, 4> words{};
  for (unsigned i = 0; i < num_words; ++i) words[i] = i - first < count ? cx.word(part, i - first) : cx.i32(0);
  return cx.join(std::span(words).first(num_words));
}

}  // namespace gcnisel::dag
