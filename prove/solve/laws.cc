#include "prove/solve/laws.h"

#include <algorithm>

namespace gcnisel::prove {
namespace {

// The bits below the lowest one.
Term trailing_mask(const Term& x) { return ~x & (x - 1); }

// The bits up to the highest one.
Term covering_mask(Term x) {
  for (unsigned distance = 1; distance < width_of(x); distance *= 2) x = x | z3::lshr(x, static_cast<int>(distance));
  return x;
}

// The bits up to the highest that differs from the sign.
Term signed_covering_mask(const Term& x) { return covering_mask(x ^ z3::ashr(x, static_cast<int>(width_of(x) - 1))); }

// Of masks of low bits: the one with `count` more.
Term lengthened(const Term& mask, unsigned count) { return ~z3::shl(~mask, static_cast<int>(count)); }

// Of masks of low bits: the one with as many as both together. Unlike a sum of counts, it leaves no arithmetic to do.
Term joined(const Term& first, const Term& second) {
  Term mask = second;
  for (unsigned i = 0; i < width_of(first); ++i)
    mask = z3::ite(first.extract(i, i) == 1, lengthened(second, i + 1), mask);
  return mask;
}

Term lies_within(const Term& bits, const Term& mask) { return (bits & ~mask) == 0; }

Term bounds_product(const Unknown& large, const Unknown& small) {
  const unsigned width = width_of(large.result);
  if (width < width_of(small.result)) return large.result.ctx().bool_val(true);
  const auto covers = [&](unsigned i) {
    const Term factor = large.operation.arg(i);
    return factor.extract(width - 1, width / 2) == 0 && z3::ule(resize(small.operation.arg(i), width), factor);
  };
  return z3::implies(covers(0) && covers(1), z3::ule(resize(small.result, width), large.result));
}

Term bounds_quotient(const Unknown& large, const Unknown& small) {
  const unsigned width = std::max(width_of(large.result), width_of(small.result));
  const auto is_at_most = [&](const Term& a, const Term& b) { return z3::ule(resize(a, width), resize(b, width)); };
  return z3::implies(is_at_most(small.operation.arg(0), large.operation.arg(0)) && large.operation.arg(1) != 0 &&
                         is_at_most(large.operation.arg(1), small.operation.arg(1)),
                     is_at_most(small.result, large.result));
}

Term share_low_bits(const Unknown& a, const Unknown& b) {
  const unsigned width = std::min(width_of(a.result), width_of(b.result));
  const auto difference = [&](const Term& x, const Term& y) { return resize(x, width) ^ resize(y, width); };
  const Term of_factors =
      difference(a.operation.arg(0), b.operation.arg(0)) | difference(a.operation.arg(1), b.operation.arg(1));
  return (difference(a.result, b.result) & trailing_mask(of_factors)) == 0;
}

}  // namespace

Term laws_of_size(const Unknown& x) {
  if (!x.is(Z3_OP_BMUL) && !x.is(Z3_OP_BUREM)) return x.result.ctx().bool_val(true);
  const Term a = x.operation.arg(0), b = x.operation.arg(1);
  if (x.is(Z3_OP_BUREM)) return z3::ule(x.result, a) && (b == 0 || z3::ult(x.result, b));
  const Term signed_room = lengthened(joined(signed_covering_mask(a), signed_covering_mask(b)), 1);
  return lies_within(x.result, ~joined(trailing_mask(a), trailing_mask(b))) &&
         lies_within(x.result, joined(covering_mask(a), covering_mask(b))) &&
         lies_within(signed_covering_mask(x.result), signed_room);
}

Term laws_of_comparison(const Unknown& a, const Unknown& b) {
  if (a.is(Z3_OP_BMUL) && b.is(Z3_OP_BMUL)) return share_low_bits(a, b) && bounds_product(a, b) && bounds_product(b, a);
  if (a.is(Z3_OP_BUDIV) && b.is(Z3_OP_BUDIV)) return bounds_quotient(a, b) && bounds_quotient(b, a);
  return a.result.ctx().bool_val(true);
}

Term law_of_scaling(const Term& a, const Term& b, const Term& factor) {
  const Term gap = b * factor - a * factor;
  return z3::implies(a == b || factor == 0, gap == 0) &&
         z3::implies(factor > 0, z3::implies(a < b, gap >= factor) && z3::implies(b < a, gap <= -factor));
}

}  // namespace gcnisel::prove
