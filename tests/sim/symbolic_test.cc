// The integer meanings that the simulator runs, instantiated on Z3's terms and compared with Z3's own operations.

#include <gtest/gtest.h>
#include <z3++.h>

#include <optional>
#include <utility>
#include <vector>

#include "target/amdgpu/sim/meanings/integers.h"

namespace gcnisel::amdgpu::sim {
namespace {

z3::context& context() {
  static z3::context shared;
  return shared;
}

struct Truth {
  Truth(bool value) : term(context().bool_val(value)) {}
  Truth(z3::expr term) : term(std::move(term)) {}
  friend Truth operator!(const Truth& a) { return !a.term; }
  friend Truth operator&&(const Truth& a, const Truth& b) { return a.term && b.term; }

  z3::expr term;
};

template <unsigned kBits>
struct Term {
  Term(uint64_t value) : term(context().bv_val(value, kBits)) {}
  Term(z3::expr term) : term(std::move(term)) {}
  friend Term operator~(const Term& a) { return ~a.term; }
  friend Term operator+(const Term& a, const Term& b) { return a.term + b.term; }
  friend Term operator-(const Term& a, const Term& b) { return a.term - b.term; }
  friend Term operator*(const Term& a, const Term& b) { return a.term * b.term; }
  friend Term operator&(const Term& a, const Term& b) { return a.term & b.term; }
  friend Term operator|(const Term& a, const Term& b) { return a.term | b.term; }
  friend Term operator^(const Term& a, const Term& b) { return a.term ^ b.term; }
  friend Term operator<<(const Term& a, const Term& b) { return z3::shl(a.term, b.term); }
  friend Term operator>>(const Term& a, const Term& b) { return z3::lshr(a.term, b.term); }
  friend Truth operator<(const Term& a, const Term& b) { return z3::ult(a.term, b.term); }
  friend Truth operator==(const Term& a, const Term& b) { return a.term == b.term; }
  friend Truth operator!=(const Term& a, const Term& b) { return a.term != b.term; }

  z3::expr term;
};

struct Terms {
  using Word = Term<32>;
  using Wide = Term<64>;
  using Bool = Truth;

  template <typename T>
  static T select(const Bool& condition, const T& if_true, const T& if_false) {
    return z3::ite(condition.term, if_true.term, if_false.term);
  }
  static Wide widen(const Word& word) { return z3::zext(word.term, 32); }
  static Word low(const Wide& wide) { return wide.term.extract(31, 0); }
};

z3::expr as_bit(const z3::expr& truth) { return z3::ite(truth, context().bv_val(1, 1), context().bv_val(0, 1)); }

// A flag goes above its value.
template <typename Meaning, typename Result, typename... Parameters>
z3::expr evaluate(Result (Meaning::*)(Parameters...) const, const std::vector<z3::expr>& sources) {
  Result result = [&]<size_t... kIndices>(std::index_sequence<kIndices...>) {
    return Meaning{}(Parameters(sources.at(kIndices))...);
  }
  (std::index_sequence_for<Parameters...>{});
  if constexpr (requires { result.flag; }) {
    return z3::concat(as_bit(result.flag.term), result.value.term);
  } else {
    return result.term;
  }
}

z3::expr meaning_of(Opcode opcode, const std::vector<z3::expr>& sources) {
  std::optional<z3::expr> result;
  auto visit = [&]<typename Meaning>(Meaning) { result = evaluate(&Meaning::operator(), sources); };
  row(opcode).unit == Unit::Salu ? IntegerMeanings<Terms>::scalar(opcode, visit)
                                 : IntegerMeanings<Terms>::vector(opcode, false, visit);
  return result.value();
}

bool always_equal(const z3::expr& a, const z3::expr& b) {
  z3::solver solver(context(), "QF_BV");
  solver.add(a != b);
  return solver.check() == z3::unsat;
}

TEST(SymbolicMeanings, EqualTheSolversOwnOperations) {
  z3::expr a = context().bv_const("a", 32), b = context().bv_const("b", 32), carry = context().bool_const("carry");
  z3::expr wide = context().bv_const("wide", 64);
  z3::expr carry_in = z3::zext(as_bit(carry), 32);
  EXPECT_TRUE(always_equal(meaning_of(op::v_addc_co_u32, {a, b, carry}), z3::zext(a, 1) + z3::zext(b, 1) + carry_in));
  EXPECT_TRUE(always_equal(meaning_of(op::s_subb_u32, {a, b, carry}), z3::zext(a, 1) - z3::zext(b, 1) - carry_in));
  EXPECT_TRUE(always_equal(meaning_of(op::s_add_i32, {a, b}),
                           z3::concat(as_bit(z3::sext(a, 1) + z3::sext(b, 1) != z3::sext(a + b, 1)), a + b)));
  EXPECT_TRUE(always_equal(meaning_of(op::v_ashrrev_i64, {a, wide}), z3::ashr(wide, z3::zext(a & 63, 32))));
  EXPECT_TRUE(always_equal(meaning_of(op::v_cmp_le_i32, {a, b}), a <= b));
  EXPECT_TRUE(always_equal(meaning_of(op::v_bfe_i32, {a, context().bv_val(3, 32), context().bv_val(9, 32)}),
                           z3::sext(a.extract(11, 3), 23)));
  EXPECT_FALSE(always_equal(meaning_of(op::v_mul_u32_u24, {a, b}), a * b));
}

}  // namespace
}  // namespace gcnisel::amdgpu::sim
