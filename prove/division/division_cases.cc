// The solver treats each product of variables as unknown. The hints are the instances of law_of_scaling that the proof
// on paper uses; being true of all numbers, they can't make a wrong claim hold.
#include "prove/division/division_cases.h"

#include "absl/strings/str_cat.h"
#include "dag/combine/constant_division.h"
#include "prove/solve/laws.h"

namespace gcnisel::prove {
namespace {

struct Division {
  Term takes_divisor(const Term& number) const {
    return 0 < number && number < two_to_the(width - is_signed) && !is_power_of_two(number, width - 1);
  }

  bool is_signed;
  unsigned width;
  Term dividend = context().int_const("dividend");
  Term divisor = context().int_const("divisor");
  Term bound = context().int_const("bound");  // The power of two that the dividend is known to be below.
};

// With factor * divisor = scale + excess, size * factor * divisor is size * scale + size * excess. Where the last term
// is below the scale, size * factor lies between quotient * scale and (quotient + 1) * scale.
Term hints_for_reciprocal(const Division& division, const Term& size, const Term& bound, const Term& factor,
                          const Term& scale) {
  const Term &divisor = division.divisor, zero = context().int_val(0), modulus = two_to_the(division.width);
  const Term quotient = size / divisor, excess = factor * divisor - scale;
  return law_of_scaling(size * factor, quotient * scale, divisor) &&
         law_of_scaling(size * factor, (quotient + 1) * scale, divisor) && law_of_scaling(zero, size, excess) &&
         law_of_scaling(size, bound, excess) && law_of_scaling(excess, scale / bound, bound) &&
         law_of_scaling(factor, modulus, divisor) && law_of_scaling(factor, 2 * modulus, divisor) &&
         law_of_scaling(factor, modulus, size) && law_of_scaling(factor, 2 * modulus, size) &&
         law_of_scaling(zero, factor, size);
}

// To divide by `twos` and then by `rest` is to divide by their product.
Term hints_for_two_steps(const Division& division, const Term& twos, const Term& rest) {
  const Term shifted = division.dividend / twos, quotient = shifted / rest, one = context().int_val(1);
  return law_of_scaling(quotient * rest, shifted, twos) && law_of_scaling(shifted, quotient * rest + rest, twos) &&
         law_of_scaling(rest * twos, division.divisor, quotient) &&
         law_of_scaling(quotient, division.dividend / division.divisor, division.divisor) &&
         law_of_scaling(one, rest, twos) && law_of_scaling(one, twos, rest);
}

// An unsigned factor may lack its top bit, and a signed dividend has two sizes.
Term hints_for_product(const Division& division, const Term& factor, unsigned shift) {
  const Term &dividend = division.dividend, modulus = two_to_the(division.width),
             scale = two_to_the(division.width + shift);
  if (!division.is_signed) {
    return hints_for_reciprocal(division, dividend, division.bound, factor, scale) &&
           hints_for_reciprocal(division, dividend, modulus, factor + modulus, scale);
  }
  const Term bound = two_to_the(division.width - 1);
  return hints_for_reciprocal(division, dividend, bound, factor, scale) &&
         hints_for_reciprocal(division, modulus - dividend, bound, factor, scale);
}

Case division_case(dag::Op op, unsigned width, const Divider& divide) {
  // The last shift that was tried decides the result. Leaving out the earlier ones makes the claim stronger, and small.
  constexpr size_t kDecisionsThatMatter = 4;
  const Division division{op == dag::Op::Sdiv, width};
  const Term &dividend = division.dividend, &divisor = division.divisor;
  const Natural constant(divisor, truth(true));
  IntegerRewriter rewriter({dividend, {Exponent(division.bound)}, width});
  const Term result = divide(rewriter, dividend, constant),
             quotient = meaning_on_integers(op, width, dividend, divisor);

  const IntegerRewriter::Outline& outline = rewriter.outline();
  Case query{
      absl::StrCat("a division of i", width, " with a shift of ", outline.shift),
      division.takes_divisor(divisor) && 0 <= dividend && dividend < division.bound &&
          division.bound <= two_to_the(width) && path_condition(kDecisionsThatMatter),
      result == quotient && rewriter.has_proper_constants(),
      {{"the dividend", dividend}, {"the divisor", divisor}, {"the quotient", quotient}, {"the result", result}}};
  if (outline.factor) query.hints = hints_for_product(division, *outline.factor, outline.shift);
  if (const std::optional<Term>& rest = outline.smaller_divisor) {
    const Exponent twos = factors_of_two(constant);
    query.premise = query.premise && are_factors_of_two(twos, divisor);
    query.goal = query.goal && truth(!division.is_signed) && division.takes_divisor(*rest) && *rest < divisor;
    query.hints = hints_for_two_steps(division, twos.power, *rest);
  }
  return query;
}

}  // namespace

std::vector<Case> division_cases(dag::Op op, unsigned width, const Divider& divide) {
  std::vector<Case> cases;
  for_each_path([&] {
    restart_names();
    cases.push_back(division_case(op, width, divide));
  });
  return cases;
}

std::vector<Case> division_cases(dag::Op op, unsigned width) {
  return division_cases(op, width, [op](IntegerRewriter& cx, const Term& dividend, const Natural& divisor) {
    return op == dag::Op::Sdiv ? dag::sdiv_by_reciprocal(cx, dividend, divisor)
                               : dag::udiv_by_reciprocal(cx, dividend, divisor);
  });
}

}  // namespace gcnisel::prove
