#include "prove/division/integer_rewriter.h"

#include "prove/claim.h"

namespace gcnisel::prove {

using dag::Op;

Term meaning_on_integers(Op op, unsigned width, const Term& a, const Term& b) {
  const Term modulus = two_to_the(width), zero = context().int_val(0);
  const auto wrapped = [&](const Term& x) {
    return z3::ite(x < 0, x + modulus, z3::ite(x >= modulus, x - modulus, x));
  };
  const auto if_negative = [&](const Term& x, const Term& term) {
    return z3::ite(x >= two_to_the(width - 1), term, zero);
  };
  switch (op) {
    case Op::Add: return wrapped(a + b);
    case Op::Sub: return wrapped(a - b);
    case Op::Umulhi: return a * b / modulus;
    case Op::Smulhi: return wrapped(wrapped(a * b / modulus - if_negative(a, b)) - if_negative(b, a));
    case Op::Lshr:
    case Op::Udiv: return a / b;
    case Op::Ashr: return wrapped((a - if_negative(a, modulus)) / b);
    // The divisor is positive.
    case Op::Sdiv: return z3::ite(a >= two_to_the(width - 1), wrapped(-((modulus - a) / b)), a / b);
    default: throw Obstacle{"an operation has no meaning on integers"};
  }
}

const IntegerRewriter::Dividend& IntegerRewriter::node(const Term& value) const {
  if (!z3::eq(value, dividend_.value)) throw Obstacle{"it looks at another node than the dividend"};
  return dividend_;
}

Term IntegerRewriter::binary(Op op, const Term& a, const Term& b) const {
  if (op != Op::Add && op != Op::Sub) throw Obstacle{"only sums and differences may have two variable operands"};
  return meaning_on_integers(op, dividend_.width(), a, b);
}

Term IntegerRewriter::with_constant(Op op, const Term& a, const Natural& constant) {
  requirements_.push_back(truth(op == Op::Umulhi || op == Op::Smulhi) && constant.is_exact &&
                          constant.value < two_to_the(dividend_.width()));
  outline_.factor = constant.value;
  return meaning_on_integers(op, dividend_.width(), a, constant.value);
}

Term IntegerRewriter::with_constant(Op op, const Term& a, const Exponent& amount) {
  requirements_.push_back(truth(op == Op::Lshr || op == Op::Ashr) && amount.power < two_to_the(dividend_.width()));
  return meaning_on_integers(op, dividend_.width(), a, amount.power);
}

Term IntegerRewriter::with_constant(Op op, const Term& a, unsigned amount) {
  amount %= dividend_.width();
  if (!z3::eq(a, dividend_.value)) outline_.shift += amount;
  return with_constant(op, a, Exponent(amount));
}

Term IntegerRewriter::udiv_by_constant(const Term& a, const Natural& divisor) {
  requirements_.push_back(divisor.is_exact && truth(!outline_.smaller_divisor));
  outline_.smaller_divisor = divisor.value;
  return meaning_on_integers(Op::Udiv, dividend_.width(), a, divisor.value);
}

}  // namespace gcnisel::prove
