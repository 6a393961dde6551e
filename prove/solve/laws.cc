#include "prove/solve/laws.h"

#include <algorithm>
#include <optional>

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

// The first of two operands that may change places.
std::optional<unsigned> commuting_operand(const Term& term) {
  const Z3_decl_kind kind = term.decl().decl_kind();
  if (kind == Z3_OP_FPA_ADD || kind == Z3_OP_FPA_MUL || kind == Z3_OP_FPA_FMA) return 1;
  return kind == Z3_OP_BMUL ? std::optional(0u) : std::nullopt;
}

Term have_equal_operands(const Term& a, const Term& b) {
  z3::expr_vector straight(a.ctx()), crossed(a.ctx());
  const std::optional<unsigned> first = commuting_operand(a);
  for (unsigned i = 0; i < a.num_args(); ++i) {
    straight.push_back(a.arg(i) == b.arg(i));
    crossed.push_back(a.arg(i) == b.arg(!first ? i : i == *first ? i + 1 : i == *first + 1 ? *first : i));
  }
  return z3::mk_and(straight) || z3::mk_and(crossed);
}

Term has_minus_sign(const Term& x) { return Term(x.ctx(), Z3_mk_fpa_is_negative(x.ctx(), x)); }

}  // namespace

Term laws_of_one(const Unknown& x) {
  if (x.is(Z3_OP_BUDIV) || x.is(Z3_OP_BUREM)) {
    const Term dividend = x.operation.arg(0);
    return z3::implies(z3::ult(dividend, x.operation.arg(1)), x.is(Z3_OP_BUDIV) ? x.result == 0 : x.result == dividend);
  }
  Term laws = x.result.ctx().bool_val(true);
  for (unsigned i = 0; i < x.operation.num_args() && x.result.is_fpa(); ++i) {
    if (x.operation.arg(i).is_fpa()) laws = laws && z3::implies(x.operation.arg(i).mk_is_nan(), x.result.mk_is_nan());
  }
  if (!x.is(Z3_OP_FPA_MUL)) return laws;
  const Term signs_differ = has_minus_sign(x.operation.arg(1)) != has_minus_sign(x.operation.arg(2));
  return laws && (x.result.mk_is_nan() || has_minus_sign(x.result) == signs_differ);
}

Term laws_of_two(const Unknown& a, const Unknown& b) {
  const auto agree_in = [&](const auto& part) {
    const auto of_parts = [&](const Term& x) { return part(x.arg(x.num_args() - 2)) * part(x.arg(x.num_args() - 1)); };
    return z3::implies(have_equal_operands(of_parts(a.operation), of_parts(b.operation)),
                       part(a.result) == part(b.result));
  };
  if (a.is(Z3_OP_BMUL) && b.is(Z3_OP_BMUL)) {
    return agree_in([&](const Term& x) { return resize(x, std::min(width_of(a.result), width_of(b.result))); });
  }
  if (!z3::eq(a.operation.decl(), b.operation.decl())) return a.result.ctx().bool_val(true);
  // ieee.cc rounds every product to nearest.
  if (a.is(Z3_OP_FPA_MUL)) return agree_in([](const Term& x) { return z3::abs(x); });
  return z3::implies(have_equal_operands(a.operation, b.operation), a.result == b.result);
}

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
