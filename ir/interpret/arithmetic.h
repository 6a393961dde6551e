// What the IR's operations mean on one scalar. This is a second opinion: it shares no code with any constant folder.
#pragma once

#include <cstdint>

#include "ir/value.h"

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
