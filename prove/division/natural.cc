#include "prove/division/natural.h"

#include "absl/numeric/int128.h"
#include "absl/strings/str_format.h"

namespace gcnisel::prove {
namespace {

Term numeral(ir::Uint128 number) { return context().int_val(absl::StrFormat("%d", absl::uint128(number)).c_str()); }

Natural unless_wrapped(const Term& value, const Term& has_exact_operands) {
  return {value, has_exact_operands && 0 <= value && value <= numeral(~ir::Uint128{0})};
}

Truth if_exact(const Natural& a, const Natural& b, const Term& holds) {
  return Truth(z3::ite(a.is_exact && b.is_exact, holds, any_truth("inexact")));
}

}  // namespace

Term two_to_the(unsigned exponent) {
  if (exponent >= 128) return (two_to_the(127) * two_to_the(exponent - 127)).simplify();
  return numeral(ir::Uint128{1} << exponent);
}

Term is_power_of_two(const Term& number, unsigned most_exponent) {
  z3::expr_vector cases(context());
  for (unsigned exponent = 0; exponent <= most_exponent; ++exponent) cases.push_back(number == two_to_the(exponent));
  return z3::mk_or(cases);
}

Natural::Natural(ir::Uint128 number) : value(numeral(number)), is_exact(truth(true)) {}

Natural operator+(const Natural& a, const Natural& b) {
  return unless_wrapped(a.value + b.value, a.is_exact && b.is_exact);
}
Natural operator-(const Natural& a, const Natural& b) {
  return unless_wrapped(a.value - b.value, a.is_exact && b.is_exact);
}
Natural operator*(const Natural& a, const Natural& b) {
  return unless_wrapped(a.value * b.value, a.is_exact && b.is_exact);
}
Natural operator/(const Natural& a, const Natural& b) {
  return {a.value / b.value, a.is_exact && b.is_exact && b.value > 0};
}

Natural operator<<(const Natural& a, const Exponent& count) {
  return unless_wrapped(a.value * count.power, a.is_exact && count.power <= two_to_the(127));
}
Natural operator>>(const Natural& a, const Exponent& count) {
  return {a.value / count.power, a.is_exact && count.power <= two_to_the(127)};
}

Truth operator!=(const Natural& a, const Natural& b) { return if_exact(a, b, a.value != b.value); }
Truth operator<=(const Natural& a, const Natural& b) { return if_exact(a, b, a.value <= b.value); }

Exponent factors_of_two(const Natural& number) {
  const z3::sort integers = context().int_sort();
  return Exponent(context().function("factors-of-two", integers, integers)(number.value));
}

Term are_factors_of_two(const Exponent& twos, const Term& number) {
  const Term rest = number / twos.power;
  return is_power_of_two(twos.power, 63) && rest * twos.power == number && rest == 2 * (rest / 2) + 1;
}

}  // namespace gcnisel::prove
