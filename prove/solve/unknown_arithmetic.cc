#include <algorithm>
#include <unordered_map>

#include "prove/solve/abstraction.h"
#include "prove/solve/laws.h"

namespace gcnisel::prove {
namespace {

bool is_costly(const Term& term) {
  switch (term.decl().decl_kind()) {
    case Z3_OP_BMUL:
    case Z3_OP_BUDIV:
    case Z3_OP_BUREM:
    case Z3_OP_BSDIV:
    case Z3_OP_BSREM: return !term.arg(1).simplify().is_numeral();
    case Z3_OP_FPA_ADD:
    case Z3_OP_FPA_MUL:
    case Z3_OP_FPA_DIV:
    case Z3_OP_FPA_SQRT:
    case Z3_OP_FPA_FMA:
    case Z3_OP_FPA_ROUND_TO_INTEGRAL:
    case Z3_OP_FPA_TO_FP_UNSIGNED: return true;
    case Z3_OP_FPA_TO_FP: return term.num_args() == 2;  // With one, it only reads bits.
    default: return false;
  }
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

// A dividend below its divisor is all remainder. A NaN is passed on, and a float product has the sign that its factors
// give it.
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

// Equal operands give equal results. Of a product, the low bits depend on no higher ones, and the size on no sign.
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

}  // namespace

Term rebuild(const Term& formula, const std::function<Term(const Term&)>& change) {
  std::unordered_map<unsigned, Term> rebuilt;
  for (const Term& term : subterms(formula)) {
    z3::expr_vector operands(formula.ctx());
    for (unsigned i = 0; i < term.num_args(); ++i) operands.push_back(rebuilt.at(term.arg(i).id()));
    rebuilt.emplace(term.id(), change(operands.empty() ? term : term.decl()(operands)));
  }
  return rebuilt.at(formula.id());
}

std::optional<Term> with_unknown_arithmetic(const Term& formula, Laws laws) {
  z3::context& owner = formula.ctx();
  std::vector<Unknown> unknowns;
  z3::expr_vector conditions(owner);
  const Term weaker = rebuild(formula, [&](const Term& term) {
    if (!is_costly(term)) return term;
    Term unknown = owner.constant(("unknown." + std::to_string(unknowns.size())).c_str(), term.get_sort());
    conditions.push_back(laws_of_one({term, unknown}));
    for (const Unknown& other : unknowns) conditions.push_back(laws_of_two({term, unknown}, other));
    if (laws == Laws::All) {
      conditions.push_back(laws_of_size({term, unknown}));
      for (const Unknown& other : unknowns) conditions.push_back(laws_of_comparison({term, unknown}, other));
    }
    unknowns.push_back({term, unknown});
    return unknown;
  });
  if (unknowns.empty()) return std::nullopt;
  return weaker && z3::mk_and(conditions);
}

}  // namespace gcnisel::prove
