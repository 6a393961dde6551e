// What the IR's operations mean on one scalar. This is a second opinion: it shares no code with any constant folder.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ir/function.h"

namespace gcnisel::ir::interpret {

struct Scalar {
  enum class State : uint8_t {
    Poison,  // Also undef, and anything else whose bits the IR leaves open.
    Defined,
    SomeNan,  // The result of float arithmetic, whose sign and payload are left open.
  };

  Uint128 bits = 0;
  State state = State::Poison;

  static Scalar of(Uint128 bits) { return {bits, State::Defined}; }
  bool is_poison() const { return state == State::Poison; }
  bool is_defined() const { return state == State::Defined; }
};

// Reads one sequence of bits in units of another size. Bits past its end are zero.
template <typename Get, typename Set>
void regroup(size_t from_count, unsigned from_bits, Get get, size_t to_count, unsigned to_bits, Set set) {
  size_t source = 0;
  unsigned taken = 0;  // Of that source's bits.
  for (size_t i = 0; i < to_count; ++i) {
    Scalar result = Scalar::of(0);
    for (unsigned done = 0; done < to_bits && source < from_count;) {
      const Scalar part = get(source);
      if (!part.is_defined()) result.state = Scalar::State::Poison;
      result.bits |= part.bits >> taken << done;
      const unsigned count = std::min(from_bits - taken, to_bits - done);
      done += count;
      taken += count;
      if (taken == from_bits) ++source, taken = 0;
    }
    result.bits &= low_mask(to_bits);
    set(i, result);
  }
}

struct Answer {
  enum class Problem : uint8_t { None, BreaksFlags, ManyResults, UndefinedDivision, Unsupported };

  Scalar value = {};  // With BreaksFlags: what it would be without them. With ManyResults: one of them.
  Problem problem = Problem::None;
  int32_t second = 0;  // Of an intrinsic that gives a pair.
};

// One lane of arithmetic, a comparison, a cast other than a bitcast, or an intrinsic. `from` is the element type of the
// first operand. Floats keep their denormals.
Answer compute(const Value& operation, Type from, const Scalar& a, const Scalar& b, const Scalar& c);

// The operand of ldexp as compute() takes it.
uint32_t exponent_as_word(Uint128 bits, Type type);

// A float's value, and the float that is nearest to a value.
double decode(Type type, const Scalar& x);
Scalar encode(Type type, double x);

// A denormal becomes the zero of its sign.
Scalar flushed(Type type, const Scalar& x);

// What an atomicrmw stores.
Answer compute_atomic(AtomicOp op, Type type, const Scalar& old, const Scalar& operand);

// One step of a vector.reduce intrinsic.
Answer compute_reduction(Intrinsic reduction, Type type, const Scalar& so_far, const Scalar& next);

}  // namespace gcnisel::ir::interpret
