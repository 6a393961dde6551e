// Makes a formula on integers linear: each quotient becomes a variable with bounds, all products are multiplied out,
// and each product of variables becomes a variable.
#include <algorithm>
#include <climits>
#include <map>

#include "prove/solve/abstraction.h"

namespace gcnisel::prove {
namespace {

Term without_quotients(const Term& formula) {
  z3::expr_vector bounds(formula.ctx());
  const Term zero = formula.ctx().int_val(0);
  const Term rest = rebuild(formula, [&](const Term& term) {
    if (term.decl().decl_kind() != Z3_OP_IDIV) return term;
    const Term a = term.arg(0), b = term.arg(1);
    Term quotient = formula.ctx().int_const(("quotient." + std::to_string(bounds.size())).c_str());
    bounds.push_back(z3::implies(
        b > 0, quotient * b <= a && a < quotient * b + b && z3::implies(a >= 0, 0 <= quotient && quotient <= a)));
    // It follows, but only by rounding, at which the solver is poor. This is how a sign bit is taken.
    bounds.push_back(z3::implies(0 <= a && a < 2 * b, quotient == z3::ite(a < b, zero, zero + 1)));
    return quotient;
  });
  return rest && z3::mk_and(bounds);
}

Term multiplied_out(const Term& formula) {
  z3::params sums_of_monomials(formula.ctx());
  sums_of_monomials.set("som", true);
  sums_of_monomials.set("som_blowup", UINT_MAX);
  return formula.simplify(sums_of_monomials);
}

}  // namespace

Term with_unknown_monomials(const Term& formula) {
  z3::context& owner = formula.ctx();
  std::map<std::vector<unsigned>, Term> monomials;  // By the ids of their factors.
  const Term expanded = multiplied_out(without_quotients(formula));
  return rebuild(expanded, [&](const Term& term) {
    if (term.decl().decl_kind() != Z3_OP_MUL) return term;
    Term coefficient = owner.int_val(1);
    std::vector<unsigned> factors;
    for (unsigned i = 0; i < term.num_args(); ++i) {
      if (term.arg(i).is_numeral()) {
        coefficient = coefficient * term.arg(i);
      } else {
        factors.push_back(term.arg(i).id());
      }
    }
    if (factors.size() < 2) return term;
    std::ranges::sort(factors);
    const Term fresh = owner.int_const(("monomial." + std::to_string(monomials.size())).c_str());
    return coefficient * monomials.try_emplace(factors, fresh).first->second;
  });
}

}  // namespace gcnisel::prove
