// What the solver may assume of a product or a quotient that it doesn't compute. The laws are trusted, and
// tests/prove checks each of them.
#pragma once

#include "prove/terms/terms.h"

namespace gcnisel::prove {

struct Unknown {
  Term operation;
  Term result;  // The variable that stands for it.

  bool is(Z3_decl_kind kind) const { return operation.decl().decl_kind() == kind; }
};

// A dividend below its divisor is all remainder. A NaN is passed on, and a float product has the sign that its factors
// give it.
Term laws_of_one(const Unknown& x);

// Equal operands give equal results. Of a product, the low bits depend on no higher ones, and the size on no sign.
Term laws_of_two(const Unknown& a, const Unknown& b);

// A product has the trailing zeros of both factors together, and no more bits than both together, signed or unsigned.
// A remainder is below its divisor, and not above its dividend.
Term laws_of_size(const Unknown& x);

// Products whose factors agree up to some bit agree so far too. A product that can't wrap grows with its factors. A
// quotient grows with its dividend, and shrinks with its divisor.
Term laws_of_comparison(const Unknown& a, const Unknown& b);

// On integers: a factor of zero makes a and b equal, and a positive one keeps their order and widens their gap.
Term law_of_scaling(const Term& a, const Term& b, const Term& factor);

}  // namespace gcnisel::prove
