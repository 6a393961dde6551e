#include <algorithm>
#include <iterator>
#include <optional>

#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

using Operands = Inserter::Operands;

ValueId pair_of(Inserter& at, Type type, ValueId old, ValueId success) {
  return at.insert_member(at.insert_member(at.function().poison(type), old, 0), success, 1);
}

// The aligned 32 or 64 bits that hold an atomic's value.
class Word {
 public:
  Word(Inserter& at, ValueId address, Type type, Access access)
      : at_(at), address_(address), field_(type), word_(type.bits() == 64 ? kI64 : kI32), access_(access) {
    access_.flags &= kVolatile | kOneAddressSpace | kNotPrivate;
    access_.align_log2 = std::max<uint8_t>(access.align_log2, 2);
    if (type.bits() >= 32) return;
    shift_ = at.function().constant(kI32, 0);
    if (access.alignment() >= 4) return;
    const Type offset_type = at.function().type_of(address).offset_type();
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

  // Of and, or and xor: the same operation on the whole word, with an operand that leaves the other fields alone.
  ValueId update_bits(const Value& atomic, ValueId field) const {
    const ValueId neutral = at_.function().constant(word_, atomic.atomic_op() == AtomicOp::And ? ~Uint128{0} : 0);
    Access access = access_;
    access.flags = atomic.access.flags;
    const ValueId old = at_.access(Op::AtomicRmw, word_, Operands{address_, with_field(neutral, field)}, access);
    at_.function()[old].detail = atomic.detail;
    return field_of(old);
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
  const auto [found, success] =
      word.exchange(guess, word.with_field(guess, apply_atomic(at, atomic.atomic_op(), old, value)));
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
    at.store(address, apply_atomic(at, atomic.atomic_op(), old, value), plain);
    return old;
  }
  const ValueId success = at.compare(Predicate::Eq, old, value);
  at.store(address, at.select(success, replacement, old), plain);
  return pair_of(at, atomic.type, old, success);
}

class AtomicExpander {
 public:
  explicit AtomicExpander(Context& context)
      : context_(context),
        function_(context.function),
        is_used_(find_used_values(function_)),
        has_private_memory_(!function_.signature.is_kernel) {
    for (ValueId id = 0; id < function_.num_values(); ++id) {
      const Value& value = function_[id];
      has_private_memory_ |=
          value.block != kNoBlock && (value.op == Op::Alloca || value.op == Op::Call || value.is(Intrinsic::GrowStack));
    }
  }

  bool run() {
    return expand_instructions(
        context_, [&](ValueId id) { return is_atomic_update(function_[id].op) && plan(id) != Plan::Keep; },
        [&](Inserter& at, ValueId id) { return expand(at, id); });
  }

 private:
  // The two tests put copies of the atomic into new blocks, where they get plans of their own.
  enum class Plan : uint8_t { Keep, Private, TestForPrivate, TestForLocal, WholeWord, Loop };

  bool is_used(ValueId id) const { return id >= is_used_.size() || is_used_[id] != 0; }

  bool is_native(ValueId id, Type type, AddressSpace space) const {
    const Value& atomic = function_[id];
    const std::optional<NativeAtomics::Terms> terms = context_.options.atomics.find(atomic.atomic_op(), type, space);
    if (!terms || (terms->gives_no_result && is_used(id))) return false;
    const DenormalMode mode = function_.signature.attributes.denormals_f32;
    if (terms->flushes_denormals && !atomic.access.has(kIgnoreDenormals) &&
        !(mode.flush_inputs && mode.flush_results)) {
      return false;
    }
    return terms->needs_one_of == 0 || atomic.access.has(terms->needs_one_of) ||
           (terms->or_stays_in_device && atomic.access.scope != Scope::System);
  }

  Plan plan(ValueId id) const {
    const Value& atomic = function_[id];
    const AddressSpace space = function_.type_of(function_.operand(id, 0)).address_space();
    const Type type = function_.type_of(function_.operand(id, 1));
    if (space == AddressSpace::Private) return Plan::Private;
    const bool may_be_private =
        space == AddressSpace::Generic && has_private_memory_ && !atomic.access.has(kNotPrivate);
    if (may_be_private && type.bits() > context_.options.atomics.widest_on_generic_private) return Plan::TestForPrivate;
    if (atomic.op == Op::CmpXchg) return type.bits() < 32 ? Plan::Loop : Plan::Keep;
    if (is_native(id, type, space)) return Plan::Keep;
    if (space == AddressSpace::Generic && is_native(id, type, AddressSpace::Global) &&
        is_native(id, type, AddressSpace::Local)) {
      return may_be_private ? Plan::TestForPrivate : Plan::TestForLocal;
    }
    const AtomicOp op = atomic.atomic_op();
    const bool is_bitwise = op == AtomicOp::And || op == AtomicOp::Or || op == AtomicOp::Xor;
    return is_bitwise && type.bits() < 32 && is_native(id, kI32, space) ? Plan::WholeWord : Plan::Loop;
  }

  // The same atomic on an address that is known to be in `space`, or for Generic not to be private.
  ValueId copy_in(Inserter& at, ValueId id, AddressSpace space) {
    ValueId address = function_.operand(id, 0);
    if (space != AddressSpace::Generic) address = at.cast(Op::AddrSpaceCast, address, Type::pointer(space));
    const ValueId copy = at.place(function_.clone(function_, id));
    function_.operands(copy)[0] = address;
    if (space == AddressSpace::Generic) function_[copy].access.flags |= kNotPrivate;
    if (is_used(id)) return copy;
    is_used_.resize(function_.num_values(), true);
    is_used_[copy] = false;
    return kNoValue;
  }

  ValueId expand(Inserter& at, ValueId id) {
    const Value atomic = function_[id];
    const ValueId address = function_.operand(id, 0);
    const ValueId value = function_.operand(id, 1);
    const ValueId last = function_.operands(id).back();
    const auto either = [&](Intrinsic test, AddressSpace if_true, AddressSpace if_false) {
      return if_else(
          at, at.intrinsic(test, kI1, {address}), [&] { return copy_in(at, id, if_true); },
          [&] { return copy_in(at, id, if_false); });
    };
    switch (plan(id)) {
      case Plan::Private: return expand_private(at, atomic, address, value, last);
      case Plan::TestForPrivate: return either(Intrinsic::IsPrivate, AddressSpace::Private, AddressSpace::Generic);
      case Plan::TestForLocal: return either(Intrinsic::IsLocal, AddressSpace::Local, AddressSpace::Global);
      case Plan::WholeWord: return Word(at, address, atomic.type, atomic.access).update_bits(atomic, value);
      default: break;
    }
    if (atomic.op == Op::CmpXchg) return expand_narrow_exchange(at, atomic, address, value, last);
    return expand_read_modify_write(at, atomic, address, value);
  }

  Context& context_;
  Function& function_;
  std::vector<uint8_t> is_used_;
  bool has_private_memory_;
};

}  // namespace

int NativeAtomics::index_of(AtomicOp op, Type type, AddressSpace space) {
  constexpr Type kTypes[kNumTypes] = {kI32, kI64, kF32, kF64, Type::vector(kF16, 2), Type::vector(kBF16, 2)};
  if (op == AtomicOp::Xchg) type = Type::integer(type.bits());
  const auto type_index = static_cast<unsigned>(std::find(std::begin(kTypes), std::end(kTypes), type) - kTypes);
  if (type_index == kNumTypes) return -1;
  return static_cast<int>((static_cast<unsigned>(op) * kNumTypes + type_index) * kNumAddressSpaces +
                          static_cast<unsigned>(space));
}

void NativeAtomics::allow(AtomicOp op, Type type, AddressSpace space, Terms terms) {
  if (const int index = index_of(op, type, space); index >= 0) entries_[index] = terms;
}

std::optional<NativeAtomics::Terms> NativeAtomics::find(AtomicOp op, Type type, AddressSpace space) const {
  const int index = index_of(op, type, space);
  return index >= 0 ? entries_[index] : std::nullopt;
}

bool expand_atomics(Context& context) { return context.contents.atomics && AtomicExpander(context).run(); }

}  // namespace gcnisel::ir
