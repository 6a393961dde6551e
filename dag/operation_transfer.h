// What each generic operation passes forwards, as facts, and backwards, as demanded bits. Both are generic over the
// domains of facts.h.
#pragma once

#include <cstdint>

#include "dag/fact_operations.h"
#include "dag/ops.h"

namespace gcnisel::dag {

// `in(i)` gives the facts of an operand.
template <typename F>
[[gnu::always_inline]] inline F facts_of_operation(Op op, unsigned width, const auto& in,
                                                   typename F::Bool no_signed_wrap) {
  switch (op) {
    case Op::Pair:
    case Op::Pack: return facts::concat(in(0), in(1));
    case Op::Lo:
    case Op::Trunc: return facts::extract(in(0), 0, width);
    case Op::Hi: return facts::extract(in(0), 32, 32);
    case Op::Zext: return facts::zext(in(0), width);
    case Op::Sext: return facts::sext(in(0), width);
    case Op::SextInreg: return facts::sext(facts::extract(in(0), 0, static_cast<unsigned>(in(1).one)), width);
    case Op::Select: return facts::either(in(1), in(2));
    case Op::Add: return facts::add(in(0), in(1), no_signed_wrap);
    case Op::Sub: return facts::sub(in(0), in(1));
    case Op::Mul: return facts::mul(in(0), in(1), no_signed_wrap);
    case Op::Umulhi: return facts::umulhi(in(0), in(1));
    case Op::MulAddWide: return facts::add(facts::mul(facts::zext(in(0), 64), facts::zext(in(1), 64)), in(2));
    case Op::Udiv: return facts::udiv(in(0), in(1));
    case Op::Urem: return facts::urem(in(0), in(1));
    case Op::And: return facts::bit_and(in(0), in(1));
    case Op::Or: return facts::bit_or(in(0), in(1));
    case Op::Xor: return facts::bit_xor(in(0), in(1));
    case Op::Shl: return facts::shl(in(0), in(1));
    case Op::Lshr: return facts::lshr(in(0), in(1));
    case Op::Ashr: return facts::ashr(in(0), in(1));
    case Op::Smin: return facts::smin(in(0), in(1));
    case Op::Smax: return facts::smax(in(0), in(1));
    case Op::Umin: return facts::umin(in(0), in(1));
    case Op::Umax: return facts::umax(in(0), in(1));
    case Op::Abs: return facts::abs(in(0));
    case Op::Ctpop: return F::at_most(width, popcount(in(0).max()));
    case Op::Ctlz:
    case Op::Cttz: return F::at_most(width, in(0).width - (in(0).one != 0u));
    case Op::Eq: return facts::eq(in(0), in(1));
    case Op::Ne: return facts::bit_not(facts::eq(in(0), in(1)));
    case Op::Ult: return facts::ult(in(0), in(1));
    case Op::Ule: return facts::bit_not(facts::ult(in(1), in(0)));
    case Op::Slt: return facts::slt(in(0), in(1));
    case Op::Sle: return facts::bit_not(facts::slt(in(1), in(0)));
    case Op::Fabs: return F::at_most(width, low_bits(width - 1));
    default: return F::unknown(width);
  }
}

// The bits of an operand on which the `demanded` bits of the result depend. `constant()` gives the second operand, if
// it is a constant. Only that may narrow a demand: another operand's known bits could be among those that change.
template <typename Bits>
[[gnu::always_inline]] inline Bits demanded_by_operation(Op op, unsigned width, unsigned operand, Bits demanded,
                                                         const auto& constant) {
  const Bits all = ~uint64_t{0};
  const Bits up_to_highest = low_bits(bit_width(demanded));
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return up_to_highest;
    case Op::And: return operand == 0 ? demanded & constant().value_or(all) : demanded;
    case Op::Or: return operand == 0 ? demanded & ~constant().value_or(0) : demanded;
    case Op::Xor:
    case Op::Lo:
    case Op::Trunc:
    case Op::Zext: return demanded;
    case Op::Hi: return demanded << 32;
    case Op::Pair: return demanded >> 32 * operand;
    case Op::Pack: return demanded >> 16 * operand;
    case Op::Select: return operand == 0 ? all : demanded;
    case Op::Fshr: return operand == 2 ? width - 1 : all;
    case Op::SextInreg: return operand == 0 ? low_bits(*constant()) : all;
    case Op::Shl:
    case Op::Lshr:
    case Op::Ashr: {
      if (operand == 1) return width - 1;
      if (!constant()) return op == Op::Shl ? up_to_highest : all;
      const Bits amount = *constant() & (width - 1);
      if (op == Op::Shl) return demanded >> amount;
      const Bits needs_sign = op == Op::Ashr && (demanded & ~low_bits(width - amount)) != 0u;
      return demanded << amount | needs_sign << (width - 1);
    }
    default: return all;
  }
}

}  // namespace gcnisel::dag
