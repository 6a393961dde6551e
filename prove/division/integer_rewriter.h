// Stands in for dag::Rewriter where a division is rewritten. A node is its value, as an integer from 0 to 2^width - 1.
//
// The meanings of its few operations are trusted, and tests/prove compares them with those on bits.
#pragma once

#include <optional>
#include <vector>

#include "dag/ops.h"
#include "prove/division/natural.h"

namespace gcnisel::prove {

// The amount of a shift is given as 2^amount. Throws an Obstacle for an operation that division has no use for.
Term meaning_on_integers(dag::Op op, unsigned width, const Term& a, const Term& b);

class IntegerRewriter {
 public:
  // All that is asked of the dividend.
  struct Dividend {
    struct Facts {
      const Exponent& unsigned_bits() const { return bits; }
      Exponent bits;
    };

    unsigned width() const { return type_width; }

    Term value;
    Facts facts;
    unsigned type_width;
  };

  // What the result is made of, from which the proof takes its hints.
  struct Outline {
    std::optional<Term> factor;
    unsigned shift = 0;  // Of the high product, in all.
    std::optional<Term> smaller_divisor;
  };

  explicit IntegerRewriter(const Dividend& dividend) : dividend_(dividend) {}

  const Dividend& node(const Term& value) const;
  Term binary(dag::Op op, const Term& a, const Term& b) const;
  Term with_constant(dag::Op op, const Term& a, const Natural& constant);
  Term with_constant(dag::Op op, const Term& a, const Exponent& amount);
  Term with_constant(dag::Op op, const Term& a, unsigned amount);
  // It is right by induction, if the outline's smaller divisor is one that the rewrite takes.
  Term udiv_by_constant(const Term& a, const Natural& divisor);

  const Outline& outline() const { return outline_; }
  // Each constant is exact and fits its node, and each shift is by less than the width.
  Term has_proper_constants() const { return all_of(requirements_); }

 private:
  Dividend dividend_;
  Outline outline_;
  std::vector<Term> requirements_;
};

}  // namespace gcnisel::prove
