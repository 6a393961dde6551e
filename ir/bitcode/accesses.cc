// Loads, stores, atomics and fences.
#include <bit>
#include <iterator>

#include "ir/bitcode/decoder.h"

namespace gcnisel::ir::bitcode {

Ordering Decoder::take_ordering() {
  using enum Ordering;
  static constexpr Ordering kOrderings[] = {Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst};
  const uint64_t code = record_.take();
  if (code - 1 < std::size(kOrderings)) return kOrderings[code - 1];
  fail_unknown("an ordering", code);
  return SeqCst;
}

void Decoder::take_ordering_and_scope(Access& access) {
  access.ordering = take_ordering();
  importer_.set_scope(access, entry_at(scopes_, record_.take()), record_.location);
}

void Decoder::take_alignment(Access& access, Type type) {
  const uint32_t stated = alignment_of(record_.take_optional());
  access.align_log2 = static_cast<uint8_t>(std::countr_zero(stated != 0 ? stated : module_.types.alignment(type)));
}

Access Decoder::take_plain_access(Type type, bool is_atomic) {
  Access access;
  take_alignment(access, type);
  if (record_.take() != 0) access.flags |= kVolatile;
  if (is_atomic) take_ordering_and_scope(access);
  return access;
}

ValueId Decoder::read_load(bool is_atomic) {
  const ValueId address = use_next();
  const Type type = sized_type_at(record_.take());
  return builder_.load(type, address, take_plain_access(type, is_atomic));
}

ValueId Decoder::read_store(bool is_atomic) {
  const Operand place = take_typed_operand(), data = take_typed_operand();
  const ValueId value = use(data), address = use(place);
  return builder_.store(address, value, take_plain_access(data.type, is_atomic));
}

ValueId Decoder::read_exchange() {
  const ValueId address = use_next();
  const Operand compared = take_typed_operand();
  const ValueId expected = use(compared), replacement = use(take_operand(compared.type));
  Access access{.flags = static_cast<AccessFlags>(record_.take() != 0 ? kVolatile : 0)};
  take_ordering_and_scope(access);
  access.failure_ordering = take_ordering();
  record_.take();  // Whether it is weak. One that never fails without cause will do.
  take_alignment(access, compared.type);
  return builder_.cmpxchg(address, expected, replacement, access);
}

ValueId Decoder::read_atomic_update() {
  using enum AtomicOp;
  static constexpr AtomicOp kOperations[] = {Xchg, Add,      Sub,      And,      Nand,    Or,       Xor,
                                             Max,  Min,      UMax,     UMin,     FAdd,    FSub,     FMax,
                                             FMin, UIncWrap, UDecWrap, USubCond, USubSat, FMaximum, FMinimum};
  const ValueId address = use_next();
  const Operand data = take_typed_operand();
  const ValueId value = use(data);
  const uint64_t code = record_.take();
  if (code >= std::size(kOperations)) return fail_unknown("an atomic operation", code);
  Access access{.flags = importer_.implied_flags(kOperations[code], data.type)};
  if (record_.take() != 0) access.flags |= kVolatile;
  take_ordering_and_scope(access);
  take_alignment(access, data.type);
  return builder_.atomic_rmw(kOperations[code], address, value, access);
}

ValueId Decoder::read_fence() {
  Access access;
  take_ordering_and_scope(access);
  return builder_.fence(access);
}

}  // namespace gcnisel::ir::bitcode
