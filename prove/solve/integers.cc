// Each bit-vector gets an integer, with conditions that its true value meets. An operation that is left out here gets
// no condition but its range. A bit-vector is cut into limbs wherever the formula takes it apart, and products are
// multiplied out into products of limbs. Those stay unknown, so that all arithmetic is linear.
#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "prove/solve/abstraction.h"

namespace gcnisel::prove {
namespace {

Z3_decl_kind kind_of(const Term& term) { return term.decl().decl_kind(); }

std::optional<unsigned> constant_signed_shift(const Term& term) {
  if (kind_of(term) != Z3_OP_BASHR || !term.arg(1).is_numeral()) return std::nullopt;
  return std::min<uint64_t>(term.arg(1).get_numeral_uint64(), width_of(term) - 1);
}

bool is_division(const Term& term) { return kind_of(term) == Z3_OP_BUDIV_I || kind_of(term) == Z3_OP_BUREM_I; }

// As SMT-LIB defines them.
Term without_signed_division(const Term& term) {
  if (kind_of(term) != Z3_OP_BSDIV && kind_of(term) != Z3_OP_BSREM) return term;
  const auto negate_if = [](const Term& condition, const Term& x) { return z3::ite(condition, -x, x); };
  const auto is_below_zero = [](const Term& x) { return x.extract(width_of(x) - 1, width_of(x) - 1) == 1; };
  const Term a = term.arg(0), b = term.arg(1);
  const Term dividend = negate_if(is_below_zero(a), a), divisor = negate_if(is_below_zero(b), b);
  if (kind_of(term) == Z3_OP_BSREM) return negate_if(is_below_zero(a), z3::urem(dividend, divisor));
  return negate_if(is_below_zero(a) != is_below_zero(b), z3::udiv(dividend, divisor));
}

// Where each bit-vector is taken apart, by its id.
using Cuts = std::unordered_map<unsigned, std::set<unsigned>>;

Cuts find_cuts(const Term& formula) {
  Cuts cuts;
  const std::vector<Term> terms = subterms(formula);
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    std::set<unsigned>& own = cuts[term->id()];
    if (term->is_bv()) own.insert({0, width_of(*term)});
    const auto pass_on = [&](const Term& operand, int offset) {
      for (const unsigned cut : own) cuts[operand.id()].insert(std::clamp<int>(cut + offset, 0, width_of(operand)));
    };
    const auto cut_sign = [&](const Term& operand) { cuts[operand.id()].insert(width_of(operand) - 1); };
    const std::optional<unsigned> shift = constant_signed_shift(*term);
    if (shift || kind_of(*term) == Z3_OP_SIGN_EXT) {
      pass_on(term->arg(0), shift.value_or(0));
      cut_sign(term->arg(0));
    } else if (kind_of(*term) == Z3_OP_SLEQ) {
      cut_sign(term->arg(0));
      cut_sign(term->arg(1));
    } else if (kind_of(*term) == Z3_OP_EXTRACT) {
      pass_on(term->arg(0), term->lo());
    } else if (kind_of(*term) == Z3_OP_CONCAT) {
      for (unsigned i = 0, place = width_of(*term); i < term->num_args(); ++i) {
        place -= width_of(term->arg(i));
        pass_on(term->arg(i), -static_cast<int>(place));
      }
    }
  }
  return cuts;
}

class IntegerView {
 public:
  explicit IntegerView(const Term& formula) : owner_(formula.ctx()), conditions_(owner_), cuts_(find_cuts(formula)) {
    conditions_.push_back(holds(formula));
  }

  Term formula() const { return z3::mk_and(conditions_); }

 private:
  // The bits from `first` to before `end`. They hold `number`, or else each is a copy of it.
  struct Limb {
    unsigned first, end;
    Term number;
    bool is_sign = false;
  };
  using Limbs = std::vector<Limb>;

  Term power(unsigned exponent) const {
    return z3::bv2int(z3::shl(owner_.bv_val(1, exponent + 1), static_cast<int>(exponent)), false).simplify();
  }
  Term modulus(const Term& term) const { return power(width_of(term)); }
  Term most(const Limb& limb) const { return (power(limb.is_sign ? 1 : limb.end - limb.first) - 1).simplify(); }
  Term weight(const Limb& limb) const {
    return limb.is_sign ? (power(limb.end) - power(limb.first)).simplify() : power(limb.first);
  }

  Term any_integer() { return owner_.int_const(("integer." + std::to_string(num_variables_++)).c_str()); }
  Term unknown(const char* name, const Term& a, const Term& b) const {
    return owner_.function(name, a.get_sort(), a.get_sort(), a.get_sort())(a, b);
  }

  template <typename Result, typename Make>
  static Result remember(std::unordered_map<unsigned, Result>& memory, const Term& term, Make make) {
    const auto found = memory.find(term.id());
    return found != memory.end() ? found->second : memory.emplace(term.id(), make()).first->second;
  }

  // ---- Conditions

  Term holds(const Term& term) {
    return remember(truths_, term, [&] { return translate_condition(term); });
  }

  Term translate_condition(const Term& term) {
    if (kind_of(term) == Z3_OP_EQ && term.arg(0).is_bv()) {
      const Term a = value(term.arg(0));
      return a == value(term.arg(1));
    }
    if (kind_of(term) == Z3_OP_ULEQ || kind_of(term) == Z3_OP_SLEQ) {
      const Term a = value(term.arg(0), kind_of(term) == Z3_OP_SLEQ);
      return a <= value(term.arg(1), kind_of(term) == Z3_OP_SLEQ);
    }
    z3::expr_vector operands(owner_);
    for (unsigned i = 0; i < term.num_args(); ++i) {
      if (!term.arg(i).is_bool()) return any_integer() == 0;
      operands.push_back(holds(term.arg(i)));
    }
    return operands.empty() ? term : term.decl()(operands);
  }

  // ---- Limbs

  Term sum_of(const Limbs& parts) const {
    Term sum = owner_.int_val(0);
    for (const Limb& limb : parts) sum = sum + weight(limb) * limb.number;
    return sum;
  }

  Term value(const Term& term, bool is_signed = false) {
    const Term sum = sum_of(limbs(term));
    return is_signed ? sum - modulus(term) * sign_of(term) : sum;
  }
  Term sign_of(const Term& term) { return slice(term, width_of(term) - 1, width_of(term)).at(0).number; }

  // The bits from `first` to before `end`, moved to `place`. The term has been cut there.
  Limbs slice(const Term& term, unsigned first, unsigned end, unsigned place = 0) {
    Limbs parts;
    for (const Limb& limb : limbs(term)) {
      if (limb.end <= first || limb.first >= end) continue;
      if (!limb.is_sign && (limb.first < first || limb.end > end)) throw std::logic_error("a limb was not cut");
      parts.push_back({std::max(limb.first, first) - first + place, std::min(limb.end, end) - first + place,
                       limb.number, limb.is_sign});
    }
    return parts;
  }

  Limbs limbs(const Term& term) {
    return remember(limbs_, term, [&] { return find_limbs(term); });
  }

  Limbs find_limbs(const Term& term) {
    if (kind_of(term) == Z3_OP_EXTRACT) return slice(term.arg(0), term.lo(), term.hi() + 1);
    Limbs parts;
    if (const std::optional<unsigned> shift = constant_signed_shift(term); shift || kind_of(term) == Z3_OP_SIGN_EXT) {
      const unsigned width = width_of(term.arg(0));
      parts = slice(term.arg(0), shift.value_or(0), width);
      parts.push_back({width - shift.value_or(0), width_of(term), sign_of(term.arg(0)), true});
    } else if (kind_of(term) == Z3_OP_CONCAT) {
      for (unsigned i = term.num_args(), place = 0; i-- > 0; place += width_of(term.arg(i))) {
        for (const Limb& limb : slice(term.arg(i), 0, width_of(term.arg(i)), place)) parts.push_back(limb);
      }
    } else {
      const std::set<unsigned>& cuts = cuts_.at(term.id());
      for (auto cut = cuts.begin(); *cut != width_of(term); ++cut)
        parts.push_back(new_limb(term, *cut, *std::next(cut)));
      conditions_.push_back(laws_of(term, parts));
    }
    return parts;
  }

  Limb new_limb(const Term& term, unsigned first, unsigned end) {
    if (term.is_numeral()) return {first, end, z3::bv2int(term.extract(end - 1, first), false).simplify()};
    Limb limb{first, end, any_integer()};
    conditions_.push_back(0 <= limb.number && limb.number <= most(limb));
    return limb;
  }

  // ---- Operations

  Term laws_of(const Term& term, const Limbs& parts) {
    const Term result = sum_of(parts);
    switch (kind_of(term)) {
      case Z3_OP_BADD:
      case Z3_OP_BMUL: return are_congruent(result, residue(term), width_of(term));
      case Z3_OP_BNOT: return result == modulus(term) - 1 - value(term.arg(0));
      case Z3_OP_BOR:
      case Z3_OP_BXOR: return laws_of_masks(term, result);
      case Z3_OP_BUDIV_I:
      case Z3_OP_BUREM_I: return laws_of_division(term, parts);
      case Z3_OP_ITE: {
        const Term condition = holds(term.arg(0)), yes = value(term.arg(1));
        return result == z3::ite(condition, yes, value(term.arg(2)));
      }
      default: return owner_.bool_val(true);
    }
  }

  Term are_congruent(const Term& a, const Term& b, unsigned width) { return a == b - power(width) * any_integer(); }

  // What `or` and `xor` do with no bits and with all. The simplifier writes `and` in terms of `or`.
  Term laws_of_masks(const Term& term, const Term& result) {
    const Term all = modulus(term) - 1;
    Term laws = owner_.bool_val(true), a = value(term.arg(0));
    for (unsigned i = 1; i < term.num_args(); ++i) {
      const Term b = value(term.arg(i)), both = any_integer();
      const auto with_mask = [&](const Term& mask, const Term& other) {
        return z3::implies(mask == 0, both == other) &&
               z3::implies(mask == all, both == (kind_of(term) == Z3_OP_BOR ? all : all - other));
      };
      laws = laws && with_mask(a, b) && with_mask(b, a);
      a = both;
    }
    return laws && result == a;
  }

  // Equal numbers divide alike at every width. Nothing is said of a division by zero.
  Term laws_of_division(const Term& term, const Limbs& parts) {
    const Term a = value(term.arg(0)), b = value(term.arg(1)), result = sum_of(parts);
    const Term quotient = unknown("quotient", a, b), remainder = unknown("remainder", a, b);
    if (kind_of(term) == Z3_OP_BUREM_I) return b == 0 || (result == remainder && result <= a && result < b);
    const Term rest = a - times(parts, term.arg(1));
    return b == 0 || (result == quotient && result <= a && are_congruent(remainder, rest, width_of(term)));
  }

  // ---- Numbers modulo 2^width

  Term residue(const Term& term) {
    if (term.is_numeral()) return nearest_to_zero(term);
    if (kind_of(term) == Z3_OP_BADD) {
      Term sum = residue(term.arg(0));
      for (unsigned i = 1; i < term.num_args(); ++i) sum = sum + residue(term.arg(i));
      return sum;
    }
    if (kind_of(term) != Z3_OP_BMUL) return value(term);
    const bool is_scaled = term.arg(0).is_numeral();
    const Term scale = is_scaled ? nearest_to_zero(term.arg(0)) : owner_.int_val(1);
    const unsigned last = term.num_args() - 1;
    if (last == unsigned{is_scaled}) return scale * residue(term.arg(last));
    if (last != is_scaled + 1u) return remember(long_products_, term, [&] { return any_integer(); });
    return scale * by_cases(term.arg(last - 1), [&](const Limbs& factor) { return times(factor, term.arg(last)); });
  }

  Term nearest_to_zero(const Term& numeral) const { return z3::bv2int(numeral, true).simplify(); }

  // Applies a linear function, so that a number and its negation give the same products.
  Term by_cases(const Term& term, const std::function<Term(const Limbs&)>& linear) {
    if (kind_of(term) == Z3_OP_ITE) {
      const Term condition = holds(term.arg(0)), yes = by_cases(term.arg(1), linear);
      return z3::ite(condition, yes, by_cases(term.arg(2), linear));
    }
    const bool is_scaled = kind_of(term) == Z3_OP_BMUL && term.num_args() == 2 && term.arg(0).is_numeral();
    return is_scaled ? nearest_to_zero(term.arg(0)) * by_cases(term.arg(1), linear) : linear(limbs(term));
  }

  Term times(const Limbs& first, const Term& second) {
    return by_cases(second, [&](const Limbs& parts) {
      Term sum = owner_.int_val(0);
      for (const Limb& a : first) {
        for (const Limb& b : parts) {
          if (a.first + b.first >= width_of(second)) continue;
          const Term factor = z3::mod(weight(a) * weight(b), modulus(second)).simplify();
          sum =
              sum + z3::ite(2 * factor > modulus(second), factor - modulus(second), factor).simplify() * product(a, b);
        }
      }
      return sum;
    });
  }

  // Its bounds are exact where either limb is at an end of its range.
  Term product(const Limb& a, const Limb& b) {
    if (a.number.is_numeral() || b.number.is_numeral()) return a.number * b.number;
    const auto [entry, is_new] = products_.try_emplace(std::minmax({a.number.id(), b.number.id()}), owner_);
    if (!is_new) return entry->second;
    const Term result = entry->second = any_integer();
    const Term by_a = most(b) * a.number, by_b = most(a) * b.number;
    conditions_.push_back(0 <= result && result <= by_a && result <= by_b && result >= by_a + by_b - most(a) * most(b));
    return result;
  }

  z3::context& owner_;
  z3::expr_vector conditions_;
  Cuts cuts_;
  std::unordered_map<unsigned, Term> truths_;
  std::unordered_map<unsigned, Limbs> limbs_;
  std::unordered_map<unsigned, Term> long_products_;
  std::map<std::pair<unsigned, unsigned>, Term> products_;
  unsigned num_variables_ = 0;
};

Term simplified(const Term& formula) {
  z3::context& owner = formula.ctx();
  z3::params keeps_extensions(owner);
  keeps_extensions.set("elim_sign_ext", false);
  z3::goal goal(owner);
  goal.add(formula);
  const auto step = [&](const char* name) { return z3::with(z3::tactic(owner, name), keeps_extensions); };
  return (step("simplify") & step("propagate-values"))(goal)[0].as_expr();
}

}  // namespace

std::optional<Term> in_integers(const Term& formula) {
  if (std::ranges::any_of(subterms(formula), &Term::is_fpa)) return std::nullopt;
  const Term simple = simplified(rebuild(formula, without_signed_division));
  const auto is_hard = [](const Term& term) { return kind_of(term) == Z3_OP_BMUL || is_division(term); };
  if (std::ranges::none_of(subterms(simple), is_hard)) return std::nullopt;
  return IntegerView(simple).formula();
}

}  // namespace gcnisel::prove
