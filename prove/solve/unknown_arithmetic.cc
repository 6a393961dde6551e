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

}  // namespace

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
