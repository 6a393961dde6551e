// The simplifications of loads.
#include "dag/combine/rewriter.h"

namespace gcnisel::dag {
namespace {

constexpr unsigned kAliasWindow = 8;  // Stores that a load looks past.

}  // namespace

// Looks back along the chain: for a store of the very value, or else for the earliest state of memory that gives the
// same one, so that equal loads meet.
NodeId Rewriter::simplify_load(const Node& root) {
  const Access access = root.access();
  if (!access.is_simple() || access.is_in_buffer() || stage_ != Stage::Build) return kNoNode;
  const BaseAndOffset address = split_offset(root.operands[1]);
  NodeId chain = root.operands[0];
  for (unsigned step = 0; step < kAliasWindow && node(chain).op == Op::Store; ++step) {
    const Node& store = node(chain);
    const Access stored = store.access();
    if (!stored.is_simple() || stored.space != access.space) break;
    if (access.object == 0 || stored.object == 0 || access.object == stored.object) {
      const BaseAndOffset other = split_offset(store.operands[1]);
      if (other.base != address.base) break;
      const int64_t distance = sign_extend(static_cast<uint64_t>(other.offset) - static_cast<uint64_t>(address.offset),
                                           node(root.operands[1]).width());
      if (distance == 0 && stored.bytes == access.bytes && access.bytes >= 4 &&
          graph_.layout().is_usable(store.block, block_)) {
        return store.operands[2];
      }
      if (distance < access.bytes && distance > -int64_t{stored.bytes}) break;
    }
    chain = store.operands[0];
  }
  if (chain == root.operands[0]) return kNoNode;
  Node earlier = root;
  earlier.operands[0] = chain;
  return graph_.intern(earlier);
}

// Of a Wide, the demanded bits are its words. Undemanded words at either end are not loaded.
NodeId Rewriter::narrow_load(const Node& root, uint64_t demanded) {
  const Access access = root.access();
  if (!access.is_simple() || access.is_in_buffer() || access.bytes < 8) return kNoNode;
  const uint64_t wanted =
      root.type == Type::Wide ? demanded : ((demanded & low_bits(32)) != 0) | (demanded >> 32 != 0) << 1;
  const unsigned first = std::countr_zero(wanted);
  const unsigned count = std::bit_width(wanted) - first;
  // Not every target has an access of three words, and one of two may need its alignment.
  if (wanted == 0 || count == root.num_words() || count > 2 || first % count != 0) return kNoNode;
  const NodeId address = with_constant(Op::Add, root.operands[1], uint64_t{4} * first, kInBounds | kNoUnsignedWrap);
  const NodeId part = load(root.operands[0], address, access.piece(uint64_t{4} * first, 4 * count));
  std::array<NodeId, 4> words{};
  for (unsigned i = 0; i < root.num_words(); ++i) words[i] = i - first < count ? word(part, i - first) : i32(0);
  return join(std::span(words).first(root.num_words()));
}

}  // namespace gcnisel::dag
