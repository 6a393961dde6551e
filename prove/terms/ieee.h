// IEEE 754 on the bits of floats, whose width says their format. The meanings of nodes and of instructions are both
// made of these. Results round to nearest even, and a NaN that an operation makes is any quiet one.
#pragma once

#include <string>
#include <vector>

#include "prove/terms/terms.h"

namespace gcnisel::prove::ieee {

Term constant(double value, unsigned width);
Term least_normal(unsigned width);

Term negate(const Term& x);
Term magnitude(const Term& x);
Term is_zero(const Term& x);
Term is_tiny(const Term& x);  // Zero or denormal.
Term is_finite(const Term& x);
Term is_nan(const Term& x);
Term is_signaling(const Term& x);
Term any_nan(unsigned width, bool is_quiet);
Term flush_if(const Term& condition, const Term& x);

Term less(const Term& a, const Term& b);
Term equal(const Term& a, const Term& b);

enum class Rounding { NearestEven, NearestAway, Up, Down, TowardZero };

Term add(const Term& a, const Term& b);
Term multiply(const Term& a, const Term& b);
Term divide(const Term& a, const Term& b);
Term square_root(const Term& x);
Term fma(const Term& a, const Term& b, const Term& c);
Term round_to_whole(const Term& x, Rounding rounding);
Term ldexp(const Term& x, const Term& exponent);
// As frexp gives it, in 32 bits. It is 0 for zeros, infinities and NaNs.
Term binary_exponent(const Term& x);

Term convert(const Term& x, unsigned width, Rounding rounding = Rounding::NearestEven);
Term from_integer(const Term& integer, bool is_signed, unsigned width);
// Truncates. The result means something only if it fits.
Term to_integer(const Term& x, unsigned width);
Term fits_integer(const Term& x, bool is_signed, unsigned width);

// An operation that only the hardware defines, such as an approximate reciprocal.
Term hardware(const std::string& name, const std::vector<Term>& operands);
Term hardware_flag(const std::string& name, const std::vector<Term>& operands);

}  // namespace gcnisel::prove::ieee
