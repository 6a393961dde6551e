// A case holds if no values meet its premise and fail its goal. Z3 is asked for such values in several ways, the
// cheapest first, until one of them answers:
//
//   1. By the case's own steps, if it has any, each of which may use the earlier ones.
//   2. Briefly: with products and quotients as unknown values, then as circuits, then as integers.
//   3. For each value of a term that the case names, such as a shift's amount.
//   4. As in 2, but at length.
//
// Unknown values and integers are weaker forms of the formula, so they can only prove. A circuit can refute too. If a
// transfer function stays open, it is tried on narrow numbers, where a fault is likely to show.
#include "prove/solve/solver.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "prove/solve/abstraction.h"

namespace gcnisel::prove {
namespace {

// Steps of Z3's resource counter.
constexpr unsigned kGlance = 50'000;
constexpr unsigned kFirstTry = 1'000'000;
constexpr unsigned kLastTry = 20'000'000;
constexpr size_t kMostSplits = 500;
// Z3's numbers for its two solvers for arithmetic.
constexpr unsigned kOlderSolver = 2, kNewerSolver = 6;

std::string in_hex(const Term& value) {
  if (value.is_bool()) return value.is_true() ? "true" : "false";
  uint64_t bits = 0;
  return value.is_numeral_u64(bits) ? absl::StrCat("0x", absl::Hex(bits)) : value.to_string();
}

bool is_on_integers(const Case& query) { return std::ranges::any_of(subterms(query.premise), &Term::is_int); }

Term with_guesses(Term goal, const std::vector<Choice>& choices) {
  for (const Choice& choice : choices) goal = replace(goal, choice.variable, choice.guess.value_or(choice.variable));
  return goal;
}

Term with_all_choices(Term goal, const std::vector<Choice>& choices, bool value) {
  for (const Choice& choice : choices) goal = replace(goal, choice.variable, truth(value));
  return goal;
}

Term for_some_choice(Term goal, const std::vector<Choice>& choices) {
  for (const Choice& choice : choices) {
    const Term without = replace(goal, choice.variable, truth(false));
    if (!z3::eq(without, goal)) goal = without || replace(goal, choice.variable, truth(true));
  }
  return goal;
}

// Solves the cases of one claim in a context of its own, so that no earlier work can sway the search.
class Solver {
 public:
  explicit Solver(unsigned effort) : effort_(effort) {}

  // Without patience it makes only the brief attempts.
  Answer decide(const Case& query, bool has_patience) {
    if (is_on_integers(query)) return decide_on_integers(query);
    if (has_patience && !query.steps.empty() && follows_by_steps(query)) return {};
    const Term premise = adopt(query.premise);
    const auto fails = [&](const Term& goal) { return premise && !adopt(goal); };
    const auto attempt = [&](const Term& goal) {
      z3::check_result result = try_briefly(fails(goal));
      if (result == z3::unknown && has_patience) result = try_by_values(query, premise, fails(goal));
      return result == z3::unknown && has_patience ? try_at_length(fails(goal)) : result;
    };

    // A goal with fewer choices is stronger, and smaller. Only a model of the whole refutes.
    const Term guessed = with_guesses(query.goal, query.choices);
    for (const bool value : {false, true}) {
      const Term fixed = with_all_choices(guessed, query.choices, value);
      if (!z3::eq(fixed, guessed) && try_briefly(fails(fixed)) == z3::unsat) return {};
    }
    z3::check_result result = attempt(for_some_choice(guessed, query.choices));
    if (result == z3::sat && !z3::eq(guessed, query.goal)) result = attempt(for_some_choice(query.goal, query.choices));
    return answer_to(query, result);
  }

  bool can_apply(const Case& query) {
    const Term premise = adopt(query.premise);
    return (is_on_integers(query) ? check_integers(premise) : check_bits(premise, kLastTry)) == z3::sat;
  }

 private:
  Answer answer_to(const Case& query, z3::check_result has_counterexample) {
    if (has_counterexample == z3::unknown) return {Verdict::Unproved, "the solver gave up on " + query.label};
    return has_counterexample == z3::unsat ? Answer{} : Answer{Verdict::Refuted, counterexample(query)};
  }

  Answer decide_on_integers(const Case& query) {
    const Term fails = adopt(query.premise && !query.goal);
    const Term linear = with_unknown_monomials(fails && adopt(query.hints));
    if (check(arithmetic_solver(kOlderSolver), linear, kFirstTry * 5 * effort_) == z3::unsat) return {};
    return answer_to(query, check_integers(fails));
  }

  z3::check_result check_integers(const Term& formula) {
    return check(arithmetic_solver(kNewerSolver), formula, kFirstTry);
  }

  // A step that fails shows nothing, since it may be stronger than the goal.
  bool follows_by_steps(const Case& query) {
    z3::expr_vector hidden(context_), variables(context_);
    Term known = query.premise;
    const auto follows = [&](const Term& statement) {
      const Term fails = adopt(known && !statement).substitute(hidden, variables);
      // Many steps need no law, and are far smaller without.
      if (check_bits(with_unknown_arithmetic(fails).value_or(fails), kGlance) == z3::unsat) return true;
      return check_bits(with_unknown_arithmetic(fails, Laws::All).value_or(fails), kLastTry * 2 * effort_) == z3::unsat;
    };
    for (const Step& step : query.steps) {
      if (!follows(step.statement)) return false;
      known = known && step.statement;
      for (const Term& term : step.hides) {
        hidden.push_back(adopt(term));
        variables.push_back(
            context_.constant(("hidden." + std::to_string(hidden.size())).c_str(), hidden.back().get_sort()));
      }
    }
    return follows(query.goal);
  }

  Term adopt(const Term& term) { return Term(context_, Z3_translate(term.ctx(), term, context_)); }

  z3::check_result check(const z3::tactic& tactic, const Term& formula, unsigned steps) {
    z3::solver solver = tactic.mk_solver();
    solver.set("rlimit", steps);
    solver.add(formula);
    const z3::check_result result = solver.check();
    if (result == z3::sat) model_ = solver.get_model();
    return result;
  }

  z3::check_result check_bits(const Term& formula, unsigned steps) { return check(bit_blaster_, formula, steps); }

  z3::check_result try_briefly(const Term& formula) {
    const std::optional<Term> weaker = with_unknown_arithmetic(formula);
    if (weaker && check_bits(*weaker, kFirstTry * 3) == z3::unsat) return z3::unsat;
    if (const z3::check_result result = check_bits(formula, kGlance); result != z3::unknown) return result;
    return is_false_in_integers(formula, kFirstTry * 2) ? z3::unsat : check_bits(formula, kFirstTry);
  }

  z3::check_result try_at_length(const Term& formula) {
    if (is_false_in_integers(formula, kLastTry)) return z3::unsat;
    const std::optional<Term> weaker = with_unknown_arithmetic(formula);
    return weaker && check_bits(*weaker, kLastTry) == z3::unsat ? z3::unsat : check_bits(formula, kLastTry * effort_);
  }

  // Each of Z3's two solvers for arithmetic finds proofs that the other misses. A step of the newer takes far longer.
  bool is_false_in_integers(const Term& formula, unsigned steps) {
    const std::optional<Term> integers = in_integers(formula);
    if (!integers) return false;
    z3::check_result result = check(arithmetic_solver(kOlderSolver), *integers, steps);
    if (result == z3::unknown) result = check(arithmetic_solver(kNewerSolver), *integers, steps / 100);
    return result == z3::unsat;
  }

  z3::tactic arithmetic_solver(unsigned number) {
    z3::params choice(context_);
    choice.set("arith.solver", number);
    return z3::with(tactic("smt"), choice);
  }

  // All that a term can be under the premise, unless that is too many.
  std::vector<Term> values_of(const Term& term, Term premise) {
    std::vector<Term> values;
    while (values.size() <= kMostSplits) {
      const z3::check_result result = check_bits(premise, kFirstTry);
      if (result == z3::unsat) return values;
      if (result == z3::unknown) break;
      premise = premise && term != values.emplace_back(model_->eval(term, true));
    }
    return {};
  }

  // With a constant in place of a shift amount or a factor, most of a circuit vanishes.
  z3::check_result try_by_values(const Case& query, const Term& premise, const Term& formula) {
    for (const Term& given : query.splits) {
      const Term term = adopt(given);
      const std::vector<Term> values = values_of(term, premise);
      for (const Term& value : values) {
        const Term part = replace(formula, term, value) && term == value;
        z3::check_result result = try_briefly(part);
        if (result == z3::unknown) result = check_bits(part, kLastTry);
        if (result != z3::unsat) return result;
      }
      if (!values.empty()) return z3::unsat;
    }
    return z3::unknown;
  }

  std::string counterexample(const Case& query) {
    const auto value = [&](const Term& term) { return model_->eval(adopt(term), true); };
    std::string text = "  at " + query.label;
    for (const Shown& line : query.shown) {
      if (!value(line.matters).is_true()) continue;
      absl::StrAppend(&text, "\n  ", line.name);
      if (z3::eq(line.value, line.matters)) continue;
      absl::StrAppend(&text, " = ", value(line.poison).is_true() ? "poison" : in_hex(value(line.value)));
    }
    return text;
  }

  z3::tactic tactic(const char* name) { return {context_, name}; }

  z3::context context_;
  unsigned effort_;
  z3::tactic bit_blaster_ = tactic("simplify") & tactic("propagate-values") & tactic("fpa2bv") & tactic("simplify") &
                            tactic("ackermannize_bv") & tactic("qfbv");
  std::optional<z3::model> model_;
};

// A refutation counts for more than a case that is left open. Once one is, the rest get only a brief search for one.
Answer decide_all(Solver& solver, const std::vector<Case>& cases, bool has_patience) {
  Answer worst;
  for (const Case& query : cases) {
    const Answer answer = solver.decide(query, worst.verdict == Verdict::Proved && has_patience);
    if (answer.verdict > worst.verdict) worst = answer;
    if (worst.verdict == Verdict::Refuted) break;
  }
  return worst;
}

const Case* find_vacuous_group(Solver& solver, const std::vector<Case>& cases) {
  std::map<unsigned, bool> applies;
  for (const Case& query : cases) applies[query.group] = applies[query.group] || solver.can_apply(query);
  const auto found = std::ranges::find_if(cases, [&](const Case& query) { return !applies[query.group]; });
  return found == cases.end() ? nullptr : &*found;
}

}  // namespace

Answer solve(const Statement& statement, unsigned effort) {
  // Otherwise Z3 leaves what IEEE 754 doesn't define to functions. ieee.cc never lets such a value matter.
  z3::set_param("rewriter.hi_fp_unspecified", true);
  Solver solver(effort);
  Answer answer = decide_all(solver, statement.cases, statement.obstacle.empty());
  if (answer.verdict == Verdict::Refuted) return answer;
  if (!statement.obstacle.empty()) return {Verdict::Unproved, statement.obstacle};
  if (const Case* vacuous = find_vacuous_group(solver, statement.cases)) {
    return {Verdict::Unproved, "vacuous: nothing was found to meet the conditions of " + vacuous->label};
  }
  if (answer.verdict == Verdict::Unproved && !statement.narrower.empty()) {
    const Answer narrow = decide_all(solver, statement.narrower, true);
    if (narrow.verdict == Verdict::Refuted) return narrow;
    if (narrow.verdict == Verdict::Proved) absl::StrAppend(&answer.detail, "; it holds at ", kNarrowWidth, " bits");
  }
  return answer;
}

}  // namespace gcnisel::prove
