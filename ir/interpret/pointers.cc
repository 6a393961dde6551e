// Arithmetic on pointers. Where an object lies is not known, so only what holds for every place has a result.
#include <cstdint>

#include "ir/interpret/machine.h"

namespace gcnisel::ir::interpret {

void Machine::offset_pointer(ValueId id) {
  const Value& value = function()[id];
  const unsigned bits = value.type.element_bits();
  for (unsigned lane = 0; lane < value.type.lanes(); ++lane) {
    const Scalar base = operand(id, 0)[lane], index = operand(id, 1)[lane];
    const Int128 distance = sign_extend(index.bits, bits) * value.stride;
    const Uint128 pointer = Memory::wrap(Memory::advance(base.bits, static_cast<uint64_t>(distance)), bits);
    // Only a step within an object is sure not to wrap.
    const bool stays_inside =
        memory_.holds(base.bits, 0) && memory_.holds(pointer, 0) && distance == sign_extend(distance, bits);
    const bool breaks_flags = (value.flags != 0 && !stays_inside) || (value.has(kNuw) && distance < 0);
    const Answer answer = {Scalar::of(pointer), breaks_flags ? Answer::Problem::BreaksFlags : Answer::Problem::None};
    scalars(id)[lane] = base.is_poison() || index.is_poison() ? Scalar{} : accept(id, answer);
  }
}

void Machine::cast_pointer(ValueId id) {
  const Type from = operand_type(id, 0), to = function().type_of(id);
  for (unsigned lane = 0; lane < to.lanes(); ++lane) {
    Scalar pointer = operand(id, 0)[lane];
    if (pointer.bits == null_bits(from)) {
      pointer.bits = null_bits(to);
    } else if (from.element_bits() < to.element_bits() && !memory_.holds(pointer.bits, 0)) {
      // Whether a short address outside its object has wrapped depends on where that lies.
      pointer = accept(id, {pointer, Answer::Problem::ManyResults});
    } else {
      pointer.bits = Memory::wrap(pointer.bits, to.element_bits());
    }
    scalars(id)[lane] = pointer;
  }
}

// Objects have no addresses here, so it works only for a pointer that is a mere number, such as a block's address.
void Machine::pointer_as_integer(ValueId id) {
  const Type to = function().type_of(id);
  for (unsigned lane = 0; lane < to.lanes(); ++lane) {
    const Scalar pointer = operand(id, 0)[lane];
    const bool has_object = pointer.bits >> 64 != 0;
    scalars(id)[lane] = accept(id, {{pointer.bits & low_mask(to.element_bits()), pointer.state},
                                    has_object ? Answer::Problem::Unsupported : Answer::Problem::None});
  }
}

void Machine::compare_pointers(ValueId id) {
  const Type type = operand_type(id, 0);
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const Scalar a = operand(id, 0)[lane], b = operand(id, 1)[lane];
    const Answer answer = compare_pointers(function()[id].predicate(), type.element(), a.bits, b.bits);
    scalars(id)[lane] = a.is_poison() || b.is_poison() ? Scalar{} : accept(id, answer);
  }
}

Answer Machine::compare_pointers(Predicate predicate, Type type, Uint128 a, Uint128 b) const {
  // No object lies within this many bytes of either end of a 64-bit space. A short space has no such margin.
  constexpr int64_t kMarginBelow = 4096, kMarginAbove = int64_t{1} << 40;
  const auto object = [](Uint128 pointer) { return pointer >> 64; };
  const auto offset = [](Uint128 pointer) { return static_cast<int64_t>(Memory::offset_of(pointer)); };
  const auto is_unwrapped = [&](Uint128 pointer) {
    return memory_.holds(pointer, 0) ||
           (type.bits() == 64 && -kMarginBelow < offset(pointer) && offset(pointer) < kMarginAbove);
  };
  // A number that is ordered as the address is: null is the lowest of 64 bits and the highest of 32.
  const auto rank = [&](Uint128 pointer) -> Uint128 {
    if (object(pointer) == 0) return pointer == 0 ? 0 : ~Uint128{0};
    return object(pointer) << 64 | (Memory::offset_of(pointer) ^ uint64_t{1} << 63);
  };

  Value comparison;
  comparison.op = Op::ICmp;
  comparison.type = kI1;
  comparison.detail = static_cast<uint8_t>(predicate);
  if (object(a) == 0 && object(b) == 0)
    return compute(comparison, type.as_integer(), Scalar::of(a), Scalar::of(b), Scalar::of(0));
  Answer answer = compute(comparison, kI128, Scalar::of(rank(a)), Scalar::of(rank(b)), Scalar::of(0));
  bool is_sure = !is_signed(predicate);
  if (object(a) == object(b)) {
    is_sure &= is_equality(predicate) || (is_unwrapped(a) && is_unwrapped(b));
  } else if (object(a) == 0 || object(b) == 0) {
    is_sure &= (object(a) == 0 ? a : b) == null_bits(type) && is_unwrapped(object(a) == 0 ? b : a);
  } else {
    is_sure &= is_equality(predicate) && memory_.holds(a, 1) && memory_.holds(b, 1);
  }
  if (!is_sure) answer.problem = Answer::Problem::ManyResults;
  return answer;
}

}  // namespace gcnisel::ir::interpret
