#include "prove/terms/ieee.h"

#include <array>
#include <cmath>

#include "isel/rules/values.h"

namespace gcnisel::prove::ieee {
namespace {

struct Layout {
  unsigned exponent_bits;
  unsigned fraction_bits;

  static Layout of(unsigned width) {
    return width == 16 ? Layout{5, 10} : width == 32 ? Layout{8, 23} : Layout{11, 52};
  }
  static Layout of(const Term& x) { return of(width_of(x)); }

  // One in which every number of this one is normal, even after it is scaled by the whole range of this one.
  Layout with_more_range() const { return {exponent_bits + 3, fraction_bits}; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  z3::sort sort() const { return context().fpa_sort(exponent_bits, fraction_bits + 1); }
};

template <typename... Parameters, typename... Arguments>
Term call(Z3_ast (*make)(Z3_context, Parameters...), const Arguments&... arguments) {
  const Z3_ast made = make(context(), arguments...);
  context().check_error();
  return Term(context(), made);
}

Term mode(Rounding rounding = Rounding::NearestEven) {
  constexpr std::array kModes = {Z3_mk_fpa_rne, Z3_mk_fpa_rna, Z3_mk_fpa_rtp, Z3_mk_fpa_rtn, Z3_mk_fpa_rtz};
  return call(kModes[static_cast<size_t>(rounding)]);
}

Term as_float(const Term& x, Layout layout) { return call(Z3_mk_fpa_to_fp_bv, x, layout.sort()); }
Term as_float(const Term& x) { return as_float(x, Layout::of(x)); }

Term bits_of(const Term& value) {
  const Term bits = call(Z3_mk_fpa_to_ieee_bv, value);
  return z3::ite(call(Z3_mk_fpa_is_nan, value), any_nan(width_of(bits), true), bits);
}

Term infinity(unsigned width) { return constant(INFINITY, width); }
Term quiet_bit(const Term& x) { return is_set(x, Layout::of(x).fraction_bits - 1); }

// The bits of a finite number other than zero, in the layout with more range.
Term normalized(const Term& x) {
  const z3::sort wider = Layout::of(x).with_more_range().sort();
  return call(Z3_mk_fpa_to_ieee_bv, call(Z3_mk_fpa_to_fp_float, mode(), as_float(x), wider));
}

Term is_regular(const Term& x) { return is_finite(x) && !is_zero(x); }

}  // namespace

Term constant(double value, unsigned width) {
  if (width == 16 && std::abs(value) >= 0x1p16) return number(value < 0 ? 0xfc00 : 0x7c00, 16);
  return number(rules::Literal{.is_float = true, .real = value}.bits(width), width);
}

Term least_normal(unsigned width) { return number(uint64_t{1} << Layout::of(width).fraction_bits, width); }

Term negate(const Term& x) { return x ^ sign_bit(width_of(x)); }
Term magnitude(const Term& x) { return x & ~sign_bit(width_of(x)); }
Term is_zero(const Term& x) { return magnitude(x) == 0; }
Term is_tiny(const Term& x) { return z3::ult(magnitude(x), least_normal(width_of(x))); }
Term is_finite(const Term& x) { return z3::ult(magnitude(x), infinity(width_of(x))); }
Term is_nan(const Term& x) { return z3::ugt(magnitude(x), infinity(width_of(x))); }
Term is_signaling(const Term& x) { return is_nan(x) && !quiet_bit(x); }

Term any_nan(unsigned width, bool is_quiet) {
  const Term quiet = z3::lshr(least_normal(width), 1);
  const Term bits = any_bits("nan", width) | infinity(width);
  return is_quiet ? bits | quiet : z3::ite(is_signaling(bits), bits, infinity(width) | 1);
}

Term flush_if(const Term& condition, const Term& x) {
  return z3::ite(condition && is_tiny(x), x & sign_bit(width_of(x)), x);
}

Term less(const Term& a, const Term& b) { return call(Z3_mk_fpa_lt, as_float(a), as_float(b)); }
Term equal(const Term& a, const Term& b) { return call(Z3_mk_fpa_eq, as_float(a), as_float(b)); }

Term add(const Term& a, const Term& b) { return bits_of(call(Z3_mk_fpa_add, mode(), as_float(a), as_float(b))); }
Term multiply(const Term& a, const Term& b) { return bits_of(call(Z3_mk_fpa_mul, mode(), as_float(a), as_float(b))); }
Term divide(const Term& a, const Term& b) { return bits_of(call(Z3_mk_fpa_div, mode(), as_float(a), as_float(b))); }
Term square_root(const Term& x) { return bits_of(call(Z3_mk_fpa_sqrt, mode(), as_float(x))); }
Term fma(const Term& a, const Term& b, const Term& c) {
  return bits_of(call(Z3_mk_fpa_fma, mode(), as_float(a), as_float(b), as_float(c)));
}

Term round_to_whole(const Term& x, Rounding rounding) {
  return bits_of(call(Z3_mk_fpa_round_to_integral, mode(rounding), as_float(x)));
}

Term ldexp(const Term& x, const Term& exponent) {
  const Layout layout = Layout::of(x);
  const Term wide = normalized(x);
  const Term limit = number(2 * layout.bias() + layout.fraction_bits + 2, width_of(exponent));
  const Term step = z3::ite(exponent > limit, limit, z3::ite(exponent < -limit, -limit, exponent));
  const Term scaled = wide + z3::shl(resize(step, width_of(wide), true), static_cast<int>(layout.fraction_bits));
  const Term rounded = call(Z3_mk_fpa_to_fp_float, mode(), as_float(scaled, layout.with_more_range()), layout.sort());
  return z3::ite(is_regular(x), call(Z3_mk_fpa_to_ieee_bv, rounded), z3::ite(is_nan(x), any_nan(width_of(x), true), x));
}

Term binary_exponent(const Term& x) {
  const Layout layout = Layout::of(x).with_more_range();
  const Term field = normalized(x).extract(layout.exponent_bits + layout.fraction_bits - 1, layout.fraction_bits);
  return z3::ite(is_regular(x), resize(field, 32) - (layout.bias() - 1), number(0, 32));
}

Term convert(const Term& x, unsigned width, Rounding rounding) {
  return bits_of(call(Z3_mk_fpa_to_fp_float, mode(rounding), as_float(x), Layout::of(width).sort()));
}

Term from_integer(const Term& integer, bool is_signed, unsigned width) {
  const auto make = is_signed ? Z3_mk_fpa_to_fp_signed : Z3_mk_fpa_to_fp_unsigned;
  return call(Z3_mk_fpa_to_ieee_bv, call(make, mode(), integer, Layout::of(width).sort()));
}

// Z3's own conversion makes a far larger circuit.
Term to_integer(const Term& x, unsigned width) {
  const Layout layout = Layout::of(x);
  const unsigned room = layout.fraction_bits + width;
  const Term exponent = resize(x.extract(width_of(x) - 2, layout.fraction_bits), room) - layout.bias();
  const Term significand = resize(z3::concat(number(1, 1), resize(x, layout.fraction_bits)), room);
  const Term whole = z3::shl(significand, resize(resize(exponent, 6), room)).extract(room - 1, layout.fraction_bits);
  return z3::ite(is_negative(exponent), number(0, width), z3::ite(is_negative(x), -whole, whole));
}

Term fits_integer(const Term& x, bool is_signed, unsigned width) {
  const double end = std::ldexp(1, static_cast<int>(width) - is_signed);
  const double least = is_signed ? -end : 0;
  // Where least - 1 is no float, it rounds to least.
  const Term is_high_enough = less(constant(least - 1, width_of(x)), x) || equal(constant(least, width_of(x)), x);
  return is_finite(x) && is_high_enough && less(x, constant(end, width_of(x)));
}

Term hardware(const std::string& name, const std::vector<Term>& operands) {
  const unsigned width = width_of(operands[0]);
  return uninterpreted(name + std::to_string(width), operands, width);
}

Term hardware_flag(const std::string& name, const std::vector<Term>& operands) {
  return uninterpreted(name + "-flag" + std::to_string(width_of(operands[0])), operands, 1) == 1;
}

}  // namespace gcnisel::prove::ieee
