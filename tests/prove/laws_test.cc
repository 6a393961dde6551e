// What the prover takes on trust about arithmetic is true, as far as small numbers show.
#include "prove/solve/laws.h"

#include <gtest/gtest.h>

#include "prove/division/integer_rewriter.h"
#include "prove/meanings/nodes.h"
#include "prove/meanings/operations.h"
#include "prove/solve/abstraction.h"

namespace gcnisel::prove {
namespace {

// Not by `solve`, which would assume the very laws.
bool always_holds(const Term& law) {
  z3::solver solver(context());
  solver.add(!law);
  return solver.check() == z3::unsat;
}

// An operation that stands for itself.
Unknown computed(Term (*operation)(const Term&, const Term&), unsigned width) {
  const Term result = operation(any_bits("a", width), any_bits("b", width));
  return {result, result};
}

Term product(const Term& a, const Term& b) { return a * b; }

// Floats of six bits have denormals, infinities and NaNs too.
Unknown float_product() {
  const auto any = [] { return any_bits("x", 6).mk_from_ieee_bv(context().fpa_sort(3, 3)); };
  const Term result = any() * any();
  return {result, result};
}

TEST(Laws, OfOneOperation) {
  EXPECT_TRUE(always_holds(laws_of_one(computed(z3::udiv, 6))));
  EXPECT_TRUE(always_holds(laws_of_one(computed(z3::urem, 6))));
  EXPECT_TRUE(always_holds(laws_of_one(float_product())));
}

TEST(Laws, OfTwoOperations) {
  EXPECT_TRUE(always_holds(laws_of_two(computed(product, 4), computed(product, 8))));
  EXPECT_TRUE(always_holds(laws_of_two(computed(z3::udiv, 6), computed(z3::udiv, 6))));
  EXPECT_TRUE(always_holds(laws_of_two(float_product(), float_product())));
}

// If a law of masks or of division were false, the formula on integers would lose the model that it has on bits.
TEST(Laws, OnIntegersKeepEveryModel) {
  constexpr unsigned kWidth = 3, kEnd = 1 << kWidth;
  const Term x = any_bits("x", kWidth), y = any_bits("y", kWidth);
  // An equation for an operand would be substituted, and leave no operation.
  const auto lies_at = [](const Term& a, unsigned b) { return z3::ult(a - number(b, kWidth), 1); };
  const auto may_give = [&](const Term& operation, unsigned a, unsigned b, const Term& result) {
    const std::optional<Term> integers = in_integers(operation == result && lies_at(x, a) && lies_at(y, b));
    return integers && !always_holds(!*integers);
  };
  for (const Term& operation : {(x | y) * y, (x ^ y) * y, z3::udiv(x, y), z3::urem(x, y)}) {
    for (unsigned a = 0; a < kEnd; ++a) {
      for (unsigned b = 1; b < kEnd; ++b) {
        const Term result = replace(replace(operation, x, number(a, kWidth)), y, number(b, kWidth)).simplify();
        EXPECT_TRUE(may_give(operation, a, b, result)) << operation << ' ' << a << ' ' << b;
      }
    }
  }
  EXPECT_FALSE(may_give(z3::udiv(x, y), 2, 3, number(5, kWidth)));
}

TEST(Laws, OfSize) {
  for (const unsigned width : {4, 7, 8}) {
    EXPECT_TRUE(always_holds(laws_of_size(computed(product, width)))) << width;
    EXPECT_TRUE(always_holds(laws_of_size(computed(z3::urem, width)))) << width;
  }
}

TEST(Laws, OfComparison) {
  for (const auto& [first, second] : {std::pair(6u, 6u), {4u, 8u}, {8u, 4u}}) {
    EXPECT_TRUE(always_holds(laws_of_comparison(computed(product, first), computed(product, second))));
    EXPECT_TRUE(always_holds(laws_of_comparison(computed(z3::udiv, first), computed(z3::udiv, second))));
  }
}

TEST(Laws, OfScaling) {
  const auto integer = [](int value) { return context().int_val(value); };
  for (int a = -4; a <= 4; ++a) {
    for (int b = -4; b <= 4; ++b) {
      for (int factor = -4; factor <= 4; ++factor) {
        EXPECT_TRUE(law_of_scaling(integer(a), integer(b), integer(factor)).simplify().is_true());
      }
    }
  }
}

TEST(Integers, AnOperationMeansWhatItDoesOnBits) {
  constexpr unsigned kWidth = 4, kEnd = 1 << kWidth;
  const Setting setting;
  Liberties liberties;
  for (const std::string name : {"add", "sub", "umulhi", "smulhi", "lshr", "ashr", "udiv", "sdiv"}) {
    const bool shifts = name.ends_with("shr");
    for (unsigned b = name.ends_with("div"); b < (shifts ? kWidth : name == "sdiv" ? kEnd / 2 : kEnd); ++b) {
      for (unsigned a = 0; a < kEnd; ++a) {
        const std::vector<Value> operands = {{number(a, kWidth)}, {number(b, kWidth)}};
        const Term bits = integer_meaning({name, kWidth, operands, number(0, kFlagsWidth), liberties, setting})->bits;
        const Term integer =
            meaning_on_integers(*op_named(name), kWidth, context().int_val(a), context().int_val(shifts ? 1 << b : b));
        ASSERT_EQ(integer.simplify().get_numeral_int(), bits.simplify().get_numeral_int())
            << name << ' ' << a << ' ' << b;
      }
    }
  }
}

TEST(Integers, ANumberThatWrapsIsNotExact) {
  const Natural largest = ~ir::Uint128{0}, one = ir::Uint128{1}, zero = ir::Uint128{0};
  for (const Natural& wrapped : {largest + one, zero - one, largest * largest, largest << 1, one / zero, one >> 128}) {
    EXPECT_TRUE((wrapped * zero).is_exact.simplify().is_false()) << wrapped.value;
  }
  EXPECT_TRUE(((largest - one + one) / largest << 127 >> 127).is_exact.simplify().is_true());
}

}  // namespace
}  // namespace gcnisel::prove
