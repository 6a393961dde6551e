#include "ir/prepare/lower/memory_intrinsics.h"

#include <algorithm>
#include <bit>

#include "absl/container/inlined_vector.h"
#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr uint64_t kChunkBytes = 16;
constexpr uint64_t kMaxStraightBytes = 256;
constexpr uint64_t kBytesInFlight = 64;  // Loaded before any of them is stored.

ValueId advance(Inserter& at, ValueId pointer, ValueId offset) {
  return at.gep(pointer, at.resize(offset, at.function().type_of(pointer).offset_type()), 1);
}

// Moves the bytes from `begin` to `end` without a loop.
void move_straight(Inserter& at, const Transfer& transfer, uint64_t begin, uint64_t end) {
  while (begin < end) {
    const uint64_t stop = transfer.kind == Intrinsic::Memmove ? end : begin + std::min(end - begin, kBytesInFlight);
    absl::InlinedVector<std::pair<ValueId, uint64_t>, 8> pieces;
    for (; begin < stop; begin += widest_chunk(stop - begin).bits() / 8) {
      pieces.emplace_back(transfer.read(at, widest_chunk(stop - begin), begin), begin);
    }
    for (const auto& [value, offset] : pieces) transfer.write(at, value, offset);
  }
}

// Moves the bytes from `begin` to `end`, which may be none, one `type` at a time.
void move_in_loop(Inserter& at, const Transfer& transfer, Type type, ValueId begin, ValueId end, bool is_backwards) {
  const BlockId start = at.add_block();
  const BlockId done = at.add_block();
  at.branch(at.compare(Predicate::Ne, begin, end), start, done);
  at.move_to(start);
  BottomTestedLoop loop(at);
  const ValueId cursor = loop.variable(is_backwards ? end : begin);
  const ValueId next = at.with_constant(is_backwards ? Op::Sub : Op::Add, cursor, type.bits() / 8);
  const ValueId offset = is_backwards ? next : cursor;
  transfer.write_at(at, transfer.read_at(at, type, offset), offset);
  loop.set_next(cursor, next);
  loop.repeat_while(at.compare(Predicate::Ne, next, is_backwards ? begin : end));
  at.branch(done);
  at.move_to(done);
}

// Whether the destination lies above the source; kNoValue if the two cannot overlap.
ValueId must_go_backwards(Inserter& at, const Transfer& transfer) {
  if (transfer.kind != Intrinsic::Memmove) return kNoValue;
  const Type to = at.function().type_of(transfer.destination);
  const Type from = at.function().type_of(transfer.source);
  const Type generic = Type::pointer(AddressSpace::Generic);
  if (to == from) return at.compare(Predicate::Ugt, transfer.destination, transfer.source);
  if (to == kBufferPointer || from == kBufferPointer)
    return kNoValue;  // They have no common order, so LLVM assumes so too.
  if (to == generic)
    return at.compare(Predicate::Ugt, transfer.destination, at.cast(Op::AddrSpaceCast, transfer.source, to));
  if (from != generic && to.bits() + from.bits() != 128) return kNoValue;
  return at.compare(Predicate::Ugt, at.cast(Op::AddrSpaceCast, transfer.destination, from), transfer.source);
}

void expand(Inserter& at, const Transfer& transfer) {
  Function& function = at.function();
  const bool is_constant = function[transfer.length].op == Op::Constant;
  const uint64_t bytes = is_constant ? function[transfer.length].bits : 0;
  if (is_constant && bytes <= kMaxStraightBytes) return move_straight(at, transfer, 0, bytes);

  const bool is_short = function.type_of(transfer.length).bits() <= 32 || (is_constant && bytes >> 32 == 0) ||
                        function.type_of(transfer.destination).bits() == 32;
  const ValueId length = at.resize(transfer.length, is_short ? kI32 : kI64);
  const ValueId zero = at.constant_like(length, 0);
  const uint64_t whole_chunks = ~(kChunkBytes - 1);
  const ValueId bulk =
      is_constant ? at.constant_like(length, bytes & whole_chunks) : at.with_constant(Op::And, length, whole_chunks);
  const auto move = [&](bool is_backwards) {
    if (!is_backwards) move_in_loop(at, transfer, widest_chunk(kChunkBytes), zero, bulk, false);
    is_constant ? move_straight(at, transfer, bytes & whole_chunks, bytes)
                : move_in_loop(at, transfer, kI8, bulk, length, is_backwards);
    if (is_backwards) move_in_loop(at, transfer, widest_chunk(kChunkBytes), zero, bulk, true);
  };

  const ValueId goes_backwards = must_go_backwards(at, transfer);
  if (goes_backwards == kNoValue) return move(false);
  const BlockId sides[] = {at.add_block(), at.add_block()};
  const BlockId done = at.add_block();
  at.branch(goes_backwards, sides[1], sides[0]);
  for (bool is_backwards : {false, true}) {
    at.move_to(sides[is_backwards]);
    move(is_backwards);
    at.branch(done);
  }
  at.move_to(done);
}

}  // namespace

Type widest_chunk(uint64_t bytes) {
  const auto size = static_cast<unsigned>(std::bit_floor(std::min(bytes, kChunkBytes)));
  return size <= 4 ? Type::integer(8 * size) : Type::vector(kI32, size / 4);
}

Transfer::Transfer(const Function& function, ValueId id)
    : kind(function[id].call.intrinsic),
      destination(function.operand(id, 0)),
      source(function.operand(id, 1)),
      length(function.operand(id, 2)) {
  const uint8_t flags = function.is_constant_equal(function.operand(id, 3), 0) ? 0 : kVolatile;
  writes_ = Access{.flags = flags, .align_log2 = function[id].call.align_log2[0]};
  reads_ = Access{.flags = flags, .align_log2 = function[id].call.align_log2[1]};
}

ValueId Transfer::repeat_byte(Inserter& at, Type type) const {
  Function& function = at.function();
  const Uint128 ones = ~Uint128{0} / 0xff;
  if (function[source].op == Op::Constant) return function.constant(type, ones * function[source].bits);
  const ValueId bytes = at.with_constant(Op::Mul, at.resize(source, type.element().as_integer()), ones);
  const ValueId element = at.reinterpret(bytes, type.element());
  return type.is_vector() ? at.splat(element, type.lanes()) : element;
}

ValueId Transfer::read(Inserter& at, Type type, uint64_t offset) const {
  if (kind == Intrinsic::Memset) return repeat_byte(at, type);
  return at.load(type, at.offset(source, static_cast<int64_t>(offset), kInBounds | kNsw | kNuw),
                 at_offset(reads_, offset));
}

void Transfer::write(Inserter& at, ValueId value, uint64_t offset) const {
  at.store(at.offset(destination, static_cast<int64_t>(offset), kInBounds | kNsw | kNuw), value,
           at_offset(writes_, offset));
}

ValueId Transfer::read_at(Inserter& at, Type type, ValueId offset) const {
  if (kind == Intrinsic::Memset) return repeat_byte(at, type);
  return at.load(type, advance(at, source, offset), at_offset(reads_, type.bits() / 8));
}

void Transfer::write_at(Inserter& at, ValueId value, ValueId offset) const {
  at.store(advance(at, destination, offset), value, at_offset(writes_, at.function().type_of(value).bits() / 8));
}

bool expand_memory_intrinsics(Context& context) {
  if (!std::exchange(context.contents.memory_intrinsics, false)) return false;
  return expand_instructions(
      context, [&](ValueId id) { return is_memory_intrinsic(context.function[id]); },
      [&](Inserter& at, ValueId id) {
        expand(at, Transfer(context.function, id));
        return kNoValue;
      });
}

}  // namespace gcnisel::ir
