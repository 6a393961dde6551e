// Loads, stores, atomics and fences, and the chains that order them.
#include <algorithm>

#include "dag/build/builder.h"

namespace gcnisel::dag {

using ir::AddressSpace;

constexpr unsigned kMostAlignLog2 = 6;  // The widest access has 64 bytes.

Builder::Chain Builder::chain_of(AddressSpace space) {
  switch (space) {
    case AddressSpace::Generic: return kAnyChain;
    case AddressSpace::Local: return kLocalChain;
    case AddressSpace::Private: return kPrivateChain;
    default: return kGlobalChain;
  }
}

void Builder::advance_chain(AddressSpace space, NodeId state) {
  if (space == AddressSpace::Generic) chains_.fill(state);
  chains_[chain_of(space)] = chains_[kAnyChain] = state;
}

void Builder::forget_memory() { chains_.fill(dag_.make(Op::UnknownMemory, Type::Chain, {})); }

Access Builder::access_of(ir::ValueId id) const {
  const ir::Value& value = function()[id];
  const ir::Access& given = value.access;
  Access access;
  access.align_log2 = std::min<uint8_t>(given.align_log2, kMostAlignLog2);
  access.flags = static_cast<uint8_t>(given.flags & ~ir::kAtomicPromises);
  access.object = given.object;
  access.ordering = given.ordering;
  access.scope = given.scope;
  if (ir::acquires(given.failure_ordering) && !ir::acquires(given.ordering)) {
    access.ordering = ir::releases(given.ordering) ? ir::Ordering::AcqRel : ir::Ordering::Acquire;
  }
  if (given.failure_ordering == ir::Ordering::SeqCst) access.ordering = ir::Ordering::SeqCst;
  if (value.op != ir::Op::Fence) access.space = function().type_of(function().operand(id, 0)).address_space();
  // A byval argument that never changes for the program may still be copied to where the code reads it.
  if (access.space == AddressSpace::Private || access.space == AddressSpace::Generic) access.flags &= ~ir::kInvariant;
  if (value.op == ir::Op::Load && value.type.is_scalar() && value.type.bits() % 8 == 0) {
    access.value_bits = value_bits_of(function().range_of(id), value.type.bits());
  }
  return access;
}

// Cuts the `size` bytes from `start` into accesses that the target has, and calls visit(done, piece) for each, where
// `done` counts the bytes before it. A piece that begins inside a word ends with that word at the latest.
template <typename Visit>
void Builder::for_each_piece(const Access& access, uint64_t start, uint64_t size, const Visit& visit) {
  const BlockId block = dag_.current_block();
  for (uint64_t done = 0; done < size;) {
    dag_.move_to(block);
    const auto rest = static_cast<unsigned>(std::min(size - done, done % 4 == 0 ? 16 : 4 - done % 4));
    const unsigned bytes = widest_access(access.piece(start + done, rest));
    if (bytes < rest && access.ordering != ir::Ordering::NotAtomic && access.space != AddressSpace::Private) {
      fail("an atomic access must be aligned to its size, and have at most 16 bytes");
    }
    visit(done, access.piece(start + done, bytes));
    done += bytes;
  }
}

NodeId Builder::offset_address(NodeId address, uint64_t offset) {
  return offset == 0 ? address : dag_.with_constant(Op::Add, address, offset, kInBounds | kNoUnsignedWrap);
}

// Returns its parts.
Words Builder::load_leaf(ir::Type leaf, NodeId address, uint64_t start, Access access) {
  const bool is_invariant = access.space == AddressSpace::Constant || access.has(ir::kInvariant | ir::kNoClobber);
  const NodeId chain = is_invariant && access.is_simple() ? entry_chain_ : chains_[chain_of(access.space)];
  const uint64_t size = types().store_size(leaf);
  access.bytes = static_cast<uint8_t>(std::min<uint64_t>(size, 255));
  Words parts;
  for_each_piece(access, start, size, [&](uint64_t done, const Access& piece) {
    const NodeId value = dag_.load(chain, offset_address(address, start + done), piece);
    if (done % 4 == 0) {
      parts.push_back(value);
    } else {
      parts.back() = dag_.binary(Op::Or, parts.back(), dag_.with_constant(Op::Shl, value, done % 4 * 8));
    }
  });
  return parts;
}

void Builder::store_leaf(ir::Type leaf, NodeId address, uint64_t start, Access access, Words words) {
  if (leaf.bits() % 8 != 0) words.back() = dag_.with_constant(Op::And, words.back(), low_bits(leaf.bits() % 32));
  for_each_piece(access, start, types().store_size(leaf), [&](uint64_t done, const Access& piece) {
    const NodeId value = piece.bytes < 4 ? integers_.field(words, static_cast<unsigned>(8 * done), 8u * piece.bytes)
                                         : dag_.join({words.data() + done / 4, piece.bytes / 4u});
    const Node node =
        make_node(Op::Store, Type::Chain,
                  {chains_[chain_of(access.space)], offset_address(address, start + done), value}, 0, piece.payload());
    advance_chain(access.space, dag_.make(node));
  });
}

void Builder::load(ir::Type type, NodeId address, Access access, Scalars& loaded) {
  for_each_leaf(type, 0, [&](ir::Type leaf, uint64_t start) {
    integers_.from_words(words_in(load_leaf(leaf, address, start, access)), leaf, loaded);
  });
}

void Builder::store(ir::Type type, NodeId address, Access access, std::span<const Scalar> stored) {
  for_each_leaf(type, 0, [&](ir::Type leaf, uint64_t start) {
    store_leaf(leaf, address, start, access, integers_.to_words(stored.first(leaf.lanes())));
    stored = stored.subspan(leaf.lanes());
  });
}

void Builder::load_value(ir::ValueId value, NodeId address, Access access) {
  const ir::Type type = function().type_of(value);
  if (!type.is_aggregate()) return define_from_parts(value, load_leaf(type, address, 0, access));
  Scalars loaded;
  load(type, address, access, loaded);
  define(value, loaded);
}

void Builder::store_value(ir::ValueId value, NodeId address, Access access) {
  const ir::Type type = function().type_of(value);
  type.is_aggregate() ? store(type, address, access, scalars(value))
                      : store_leaf(type, address, 0, access, words(value));
}

void Builder::lower_memory_access(ir::ValueId id) {
  const ir::Value& value = function()[id];
  Access access = access_of(id);
  if (value.op != ir::Op::Fence) {
    const unsigned zeros = graph_[operand(id, 0).low].facts.trailing_zeros();
    access.align_log2 = std::max<uint8_t>(access.align_log2, std::min(zeros, kMostAlignLog2));
  }
  if (value.op == ir::Op::Fence) {
    dag_.make(make_node(Op::Fence, Type::Chain, {}, 0, access.payload()));
  } else if (value.op == ir::Op::Load) {
    load_value(id, operand(id, 0).low, access);
  } else {
    if (access.space == AddressSpace::Constant) return fail("constant memory can't be written");
    store_value(function().operand(id, 1), operand(id, 0).low, access);
  }
  if (ir::orders_others(access.ordering)) forget_memory();
}

NodeId Builder::atomic(Op op, ir::Type type, NodeId address, Access access, std::span<const NodeId> data) {
  access.bytes = static_cast<uint8_t>(types().store_size(type));
  access.value_bits = static_cast<uint8_t>(type.element_bits());
  access.is_bfloat = type.element() == ir::kBF16;
  widest_access(access);  // The target refuses an address space that it lacks.
  Node node =
      make_node(op, type_of_words(access.bytes / 4), {chains_[chain_of(access.space)], address}, 0, access.payload());
  for (const NodeId operand : data) node.operands[node.num_operands++] = operand;
  const NodeId old = dag_.make(node);
  forget_memory();
  return old;
}

void Builder::lower_atomic(ir::ValueId id) {
  const ir::Value& value = function()[id];
  const ir::Type type = function().type_of(function().operand(id, 1));
  Access access = access_of(id);
  if (value.op == ir::Op::AtomicRmw) access.atomic_op = value.atomic_op();
  if (access.space == AddressSpace::Constant) return fail("constant memory can't be written");
  if (access.alignment() < types().store_size(type)) return fail("an atomic access must be aligned to its size");

  const NodeId address = operand(id, 0).low;
  Words data;
  for (const ir::ValueId operand : function().operands(id).subspan(1)) {
    data.push_back(dag_.join(words(operand)));
  }
  const NodeId old =
      atomic(value.op == ir::Op::AtomicRmw ? Op::Atomic : Op::CompareExchange, type, address, access, data);

  Scalars results;
  integers_.from_words(std::array{dag_.word(old, 0), dag_.word(old, 1)}, type, results);
  if (value.op == ir::Op::CmpXchg) results.push_back({dag_.compare(Op::Eq, old, data[0]), kNoNode, 1});
  define(id, results);
}

}  // namespace gcnisel::dag
