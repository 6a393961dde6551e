#include "prove/terms/symbolic.h"

namespace gcnisel::prove {
namespace {

Term unless_undefined(const Term& is_defined, const Term& value) {
  return is_defined.simplify().is_true() ? value : z3::ite(is_defined, value, any_bits("undefined", width_of(value)));
}

Term if_in_range(const Term& amount, const Term& shifted) {
  return unless_undefined(z3::ult(amount, number(width_of(shifted), width_of(amount))), shifted);
}

Symbolic<int> as_int(const Term& count) { return Symbolic<int>(resize(count, 32)); }

}  // namespace

Term convert(const Term& value, IntegerType from, IntegerType to) {
  if (from.width == 0) return to.width == 0 ? value : as_bits(value, to.width);
  return to.width == 0 ? value != 0 : resize(value, to.width, from.is_signed);
}

Term divide(const Term& a, const Term& b, bool is_signed) {
  return unless_undefined(b != 0, is_signed ? a / b : z3::udiv(a, b));
}

Term remainder(const Term& a, const Term& b, bool is_signed) {
  return unless_undefined(b != 0, is_signed ? z3::srem(a, b) : z3::urem(a, b));
}

Term shift_left(const Term& value, const Term& amount) {
  return if_in_range(amount, z3::shl(value, resize(amount, width_of(value))));
}

Term shift_right(const Term& value, const Term& amount, bool is_signed) {
  const Term distance = resize(amount, width_of(value));
  return if_in_range(amount, is_signed ? z3::ashr(value, distance) : z3::lshr(value, distance));
}

Symbolic<uint64_t> low_bits(const Symbolic<unsigned>& count) {
  return Symbolic<uint64_t>(~z3::shl(ones(64), resize(count.term, 64)));
}

Symbolic<int64_t> sign_extend(const Symbolic<uint64_t>& bits, unsigned width) {
  return Symbolic<int64_t>(resize(resize(bits.term, width), 64, true));
}

Symbolic<int> bit_width(const Symbolic<uint64_t>& bits) { return as_int(64 - leading_zeros(bits.term)); }
Symbolic<int> countl_one(const Symbolic<uint64_t>& bits) { return as_int(leading_zeros(~bits.term)); }
Symbolic<int> countr_one(const Symbolic<uint64_t>& bits) { return as_int(trailing_zeros(~bits.term)); }
Symbolic<int> popcount(const Symbolic<uint64_t>& bits) { return as_int(count_ones(bits.term)); }

}  // namespace gcnisel::prove
