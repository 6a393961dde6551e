// An ir::Uint128 as an integer term, on which the search for a reciprocal can run. As bits, its products and quotients
// are far beyond the solver; as integers, they obey algebra.
#pragma once

#include "ir/value.h"
#include "prove/terms/symbolic.h"

namespace gcnisel::prove {

Term two_to_the(unsigned exponent);
Term is_power_of_two(const Term& number, unsigned most_exponent);

// A count of bits, of which only 2^count is needed.
struct Exponent {
  Exponent(unsigned count) : power(two_to_the(count)) {}
  explicit Exponent(const Term& power) : power(power) {}
  Truth operator!=(const Exponent& other) const { return Truth(power != other.power); }

  Term power;
};

// Where a step of its computation wraps or divides by zero it is not exact, and a test of it may go either way.
struct Natural {
  Natural(ir::Uint128 number);
  Natural(const Term& value, const Term& is_exact) : value(value), is_exact(is_exact) {}

  Term value;
  Term is_exact;
};

Natural operator+(const Natural& a, const Natural& b);
Natural operator-(const Natural& a, const Natural& b);
Natural operator*(const Natural& a, const Natural& b);
Natural operator/(const Natural& a, const Natural& b);
Natural operator<<(const Natural& a, const Exponent& count);
Natural operator>>(const Natural& a, const Exponent& count);
Truth operator!=(const Natural& a, const Natural& b);
Truth operator<=(const Natural& a, const Natural& b);

// An unknown function, of which `are_factors_of_two` says what is true for a number below 2^64 and other than zero.
Exponent factors_of_two(const Natural& number);
Term are_factors_of_two(const Exponent& twos, const Term& number);

}  // namespace gcnisel::prove
