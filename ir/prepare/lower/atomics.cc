#include <algorithm>
#include <iterator>

#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

using Operands = Inserter::Operands;

// What an atomicrmw stores in place of `old`.
ValueId apply(Inserter& at, AtomicOp op, ValueId old, ValueId value) {
  const auto call = [&](Intrinsic intrinsic) {
    return at.intrinsic(intrinsic, at.function().type_of(old), {old, value});
  };
  switch (op) {
    case AtomicOp::Xchg: return value;
    case AtomicOp::Add: return at.binary(Op::Add, old, value);
    case AtomicOp::Sub: return at.binary(Op::Sub, old, value);
    case AtomicOp::And: return at.binary(Op::And, old, value);
    case AtomicOp::Nand: return at.with_constant(Op::Xor, at.binary(Op::And, old, value), ~Uint128{0});
    case AtomicOp::Or: return at.binary(Op::Or, old, value);
    case AtomicOp::Xor: return at.binary(Op::Xor, old, value);
    case AtomicOp::Max: return call(Intrinsic::SMax);
    case AtomicOp::Min: return call(Intrinsic::SMin);
    case AtomicOp::UMax: return call(Intrinsic::UMax);
    case AtomicOp::UMin: return call(Intrinsic::UMin);
    case AtomicOp::UIncWrap: {
      const ValueId wraps = at.compare(Predicate::Uge, old, value);
      return at.select(wraps, at.constant_like(old, 0), at.with_constant(Op::Add, old, 1));
    }
    case AtomicOp::UDecWrap: {
      // Zero wraps round to the largest value, so one comparison covers it and all above the limit.
      const ValueId less = at.with_constant(Op::Sub, old, 1);
      return at.intrinsic(Intrinsic::UMin, at.function().type_of(old), {less, value});
    }
    case AtomicOp::USubCond: {
      const ValueId fits = at.compare(Predicate::Uge, old, value);
      return at.select(fits, at.binary(Op::Sub, old, value), old);
    }
    case AtomicOp::USubSat: return call(Intrinsic::USubSat);
    case AtomicOp::FAdd: return at.binary(Op::FAdd, old, value);
    case AtomicOp::FSub: return at.binary(Op::FSub, old, value);
    case AtomicOp::FMax: return call(Intrinsic::MaxNum);
    case AtomicOp::FMin: return call(Intrinsic::MinNum);
    case AtomicOp::FMaximum: return call(Intrinsic::Maximum);
    case AtomicOp::FMinimum: return call(Intrinsic::Minimum);
  }
  return kNoValue;
}

ValueId pair_of(Inserter& at, Type type, ValueId old, ValueId success) {
  return at.insert_member(at.insert_member(at.function().poison(type), old, 0), success, 1);
}

// The aligned 32 or 64 bits that hold an atomic's value.
class Word {
 public:
  Word(Inserter& at, ValueId address, Type type, Access access)
      : at_(at), address_(address), field_(type), word_(type.bits() == 64 ? kI64 : kI32), access_(access) {
    access_.flags &= kVolatile | kOneAddressSpace;
    access_.align_log2 = std::max<uint8_t>(access.align_log2, 2);
    if (type.bits() >= 32) return;
    shift_ = at.function().constant(kI32, 0);
    if (access.alignment() >= 4) return;
    const Type offset_type = at.function().type_of(address).as_integer();
    const ValueId misalignment = at.with_constant(Op::And, at.cast(Op::PtrToInt, address, offset_type), 3);
    address_ = at.gep(address, at.binary(Op::Sub, at.constant_like(misalignment, 0), misalignment), 1);
    shift_ = at.with_constant(Op::Shl, at.resize(misalignment, kI32), 3);
  }

  // A first guess, which need not be the latest value.
  ValueId load() const {
    Access access = access_;
    access.ordering = access.failure_ordering = Ordering::NotAtomic;
    access.scope = Scope::System;
    access.flags &= kVolatile;
    return at_.load(word_, address_, access);
  }

  // Returns what it found, and whether that was `expected`.
  std::pair<ValueId, ValueId> exchange(ValueId expected, ValueId replacement) const {
    const ValueId pair =
        at_.access(Op::CmpXchg, TypeTable::exchange_result(word_), Operands{address_, expected, replacement}, access_);
    const ValueId found = at_.extract_member(pair, 0, word_);
    return {found, at_.extract_member(pair, 1, kI1)};
  }

  ValueId field_of(ValueId word) const {
    if (shift_ != kNoValue) word = at_.resize(at_.binary(Op::LShr, word, shift_), Type::integer(field_.bits()));
    return at_.reinterpret(word, field_);
  }

  ValueId with_field(ValueId word, ValueId field) const {
    const ValueId bits = at_.reinterpret(field, Type::integer(field_.bits()));
    if (shift_ == kNoValue) return bits;
    const ValueId mask = at_.binary(Op::Shl, at_.constant_like(word, low_mask(field_.bits())), shift_);
    const ValueId others = at_.binary(Op::And, word, at_.with_constant(Op::Xor, mask, ~Uint128{0}));
    return at_.binary(Op::Or, others, at_.binary(Op::Shl, at_.resize(bits, kI32), shift_));
  }

 private:
  Inserter& at_;
  ValueId address_;
  Type field_;
  Type word_;
  Access access_;
  ValueId shift_ = kNoValue;  // Of a field that is narrower than the word.
};

ValueId expand_read_modify_write(Inserter& at, const Value& atomic, ValueId address, ValueId value) {
  Access access = atomic.access;
  access.failure_ordering = access.ordering == Ordering::SeqCst ? Ordering::SeqCst
                            : acquires(access.ordering)         ? Ordering::Acquire
                                                                : Ordering::Monotonic;
  const Word word(at, address, atomic.type, access);
  const ValueId first_guess = word.load();
  BottomTestedLoop loop(at);
  const ValueId guess = loop.variable(first_guess);
  const ValueId old = word.field_of(guess);
  const auto [found, success] = word.exchange(guess, word.with_field(guess, apply(at, atomic.atomic_op(), old, value)));
  loop.set_next(guess, found);
  loop.repeat_while(at.with_constant(Op::Xor, success, 1));
  return old;
}

// It tries again for as long as only the field's neighbours differ.
ValueId expand_narrow_exchange(Inserter& at, const Value& atomic, ValueId address, ValueId expected,
                               ValueId replacement) {
  const Word word(at, address, at.function().type_of(expected), atomic.access);
  const ValueId first_guess = word.load();
  BottomTestedLoop loop(at);
  const ValueId guess = loop.variable(first_guess);
  const ValueId expected_word = word.with_field(guess, expected);
  const auto [found, success] = word.exchange(expected_word, word.with_field(guess, replacement));
  const ValueId old = word.field_of(found);
  const ValueId failure = at.with_constant(Op::Xor, success, 1);
  loop.set_next(guess, found);
  loop.repeat_while(at.binary(Op::And, failure, at.compare(Predicate::Eq, old, expected)));
  return pair_of(at, atomic.type, old, success);
}

// No other lane can see private memory.
ValueId expand_private(Inserter& at, const Value& atomic, ValueId address, ValueId value, ValueId replacement) {
  const Access plain{.flags = static_cast<AccessFlags>(atomic.access.flags & kVolatile),
                     .align_log2 = atomic.access.align_log2};
  const ValueId old = at.load(at.function().type_of(value), address, plain);
  if (atomic.op == Op::AtomicRmw) {
    at.store(address, apply(at, atomic.atomic_op(), old, value), plain);
    return old;
  }
  const ValueId success = at.compare(Predicate::Eq, old, value);
  at.store(address, at.select(success, replacement, old), plain);
  return pair_of(at, atomic.type, old, success);
}

}  // namespace

int NativeAtomics::index_of(AtomicOp op, Type type, AddressSpace space) {
  constexpr Type kTypes[kNumTypes] = {kI32, kI64, kF32, kF64, Type::vector(kF16, 2), Type::vector(kBF16, 2)};
  if (op == AtomicOp::Xchg) type = Type::integer(type.bits());
  const auto type_index = static_cast<unsigned>(std::find(std::begin(kTypes), std::end(kTypes), type) - kTypes);
  if (type_index == kNumTypes) return -1;
  return static_cast<int>((static_cast<unsigned>(op) * kNumTypes + type_index) * kNumSpaces +
                          static_cast<unsigned>(space));
}

void NativeAtomics::allow(AtomicOp op, Type type, AddressSpace space, AccessFlags needed) {
  if (const int index = index_of(op, type, space); index >= 0) entries_[index] = {true, needed};
}

bool NativeAtomics::has(AtomicOp op, Type type, AddressSpace space, AccessFlags access_flags) const {
  const int index = index_of(op, type, space);
  return index >= 0 && entries_[index].allowed && (entries_[index].needed & ~access_flags) == 0;
}

bool expand_atomics(Context& context) {
  if (!context.contents.atomics) return false;
  const Function& function = context.function;
  const auto space_of = [&](ValueId id) { return function.type_of(function.operand(id, 0)).address_space(); };
  const auto is_missing = [&](ValueId id) {
    const Value& value = function[id];
    if (value.op != Op::AtomicRmw && value.op != Op::CmpXchg) return false;
    if (space_of(id) == AddressSpace::Private) return true;
    if (value.op == Op::CmpXchg) return function.type_of(function.operand(id, 1)).bits() < 32;
    return !context.options.atomics.has(value.atomic_op(), value.type, space_of(id), value.access.flags);
  };
  return expand_instructions(context, is_missing, [&](Inserter& at, ValueId id) {
    const Value atomic = function[id];
    const ValueId address = function.operand(id, 0);
    const ValueId value = function.operand(id, 1);
    const ValueId last = function.operands(id).back();
    if (space_of(id) == AddressSpace::Private) return expand_private(at, atomic, address, value, last);
    if (atomic.op == Op::CmpXchg) return expand_narrow_exchange(at, atomic, address, value, last);
    return expand_read_modify_write(at, atomic, address, value);
  });
}

}  // namespace gcnisel::ir
