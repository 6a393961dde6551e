// Fixed-point and carry-less arithmetic, and the float functions with two results.
#include <array>
#include <iterator>
#include <vector>

#include "ir/import/expansion.h"

namespace gcnisel::ir {
namespace {

// Rounds towards minus infinity, as LLVM's code does.
ValueId floor_of_quotient(Expansion& e, ValueId a, ValueId b) {
  Builder& builder = e.builder;
  const ValueId quotient = builder.binary(Op::SDiv, a, b);
  const ValueId is_inexact = builder.compare(Predicate::Ne, builder.binary(Op::Mul, quotient, b), a);
  const ValueId is_negative = builder.compare(Predicate::Slt, builder.binary(Op::Xor, a, b), e.like(a, 0));
  return builder.binary(Op::Sub, quotient,
                        builder.resize(builder.binary(Op::And, is_inexact, is_negative), e.type_of(a)));
}

// The third argument is the number of bits behind the point. At twice the width, the product or the scaled dividend is
// exact.
template <Op kOp, bool kIsSigned, bool kSaturates>
ValueId fixed_point(Expansion& e) {
  const unsigned bits = e.result.element_bits();
  const auto scale = static_cast<uint64_t>(e.constant(2));
  if (!e.result.is_integer() || 2 * bits > kMaxIntegerBits || scale > bits) {
    return e.refuse("a fixed-point number has at most 64 bits, and no more than those behind its point");
  }
  const Type wide = e.result.with_element(Type::integer(2 * bits));
  const ValueId a = e.builder.resize(e[0], wide, kIsSigned), b = e.builder.resize(e[1], wide, kIsSigned),
                amount = e.like(a, scale);
  ValueId exact = kNoValue;
  if (kOp == Op::Mul) {
    exact = e.builder.binary(kIsSigned ? Op::AShr : Op::LShr, e.builder.binary(Op::Mul, a, b), amount);
  } else {
    const ValueId scaled = e.builder.binary(Op::Shl, a, amount);
    exact = kIsSigned ? floor_of_quotient(e, scaled, b) : e.builder.binary(Op::UDiv, scaled, b);
  }
  const Uint128 largest = low_mask(bits - kIsSigned);
  if (kSaturates) exact = e.intrinsic(kIsSigned ? Intrinsic::SMin : Intrinsic::UMin, wide, {exact, e.like(a, largest)});
  if (kSaturates && kIsSigned) exact = e.intrinsic(Intrinsic::SMax, wide, {exact, e.like(a, ~largest)});
  return e.builder.resize(exact, e.result);
}

ValueId carryless_product(Expansion& e) {
  if (!e.result.is_integer()) return e.refuse("a carry-less product needs integers of at most 128 bits");
  ValueId product = e.builder.zero(e.result);
  for (unsigned bit = 0; bit < e.result.element_bits(); ++bit) {
    const ValueId power_of_two = e.builder.binary(Op::And, e[1], e.like(product, Uint128{1} << bit));
    product = e.builder.binary(Op::Xor, product, e.builder.binary(Op::Mul, e[0], power_of_two));
  }
  return product;
}

ValueId sine_and_cosine(Expansion& e) {
  const Type type = e.type_of(e[0]);
  return e.builder.aggregate(
      e.result, std::array{e.intrinsic(Intrinsic::Sin, type, {e[0]}), e.intrinsic(Intrinsic::Cos, type, {e[0]})});
}

// The fraction and the whole part, both with the argument's sign. An infinity has no fraction.
ValueId split_at_the_point(Expansion& e) {
  const Type type = e.type_of(e[0]);
  const ValueId whole = e.intrinsic(Intrinsic::Trunc, type, {e[0]});
  const ValueId is_whole = e.builder.compare(Predicate::FOeq, e[0], whole);
  const ValueId difference = e.builder.binary(Op::FSub, e[0], whole);
  const ValueId fraction = e.builder.select(is_whole, e.like(whole, 0), difference);
  return e.builder.aggregate(e.result, std::array{e.intrinsic(Intrinsic::CopySign, type, {fraction, e[0]}), whole});
}

// No pass moves arithmetic across a freeze.
ValueId arithmetic_fence(Expansion& e) { return e.builder.unary(Op::Freeze, e[0]); }

ValueId plain_trap(Expansion& e) { return e.intrinsic(Intrinsic::Trap, kVoid, {}); }

}  // namespace

void add_arithmetic_substitutes(std::vector<Substitute>& substitutes) {
  static constexpr Substitute kRows[] = {
      {"llvm.arithmetic.fence", expand<arithmetic_fence>},
      {"llvm.clmul", expand<carryless_product>},
      {"llvm.modf", expand<split_at_the_point>},
      {"llvm.sdiv.fix", expand<fixed_point<Op::SDiv, true, false>>},
      {"llvm.sdiv.fix.sat", expand<fixed_point<Op::SDiv, true, true>>},
      {"llvm.sincos", expand<sine_and_cosine>},
      {"llvm.smul.fix", expand<fixed_point<Op::Mul, true, false>>},
      {"llvm.smul.fix.sat", expand<fixed_point<Op::Mul, true, true>>},
      {"llvm.ubsantrap", expand<plain_trap>},
      {"llvm.udiv.fix", expand<fixed_point<Op::UDiv, false, false>>},
      {"llvm.udiv.fix.sat", expand<fixed_point<Op::UDiv, false, true>>},
      {"llvm.umul.fix", expand<fixed_point<Op::Mul, false, false>>},
      {"llvm.umul.fix.sat", expand<fixed_point<Op::Mul, false, true>>},
  };
  substitutes.insert(substitutes.end(), std::begin(kRows), std::end(kRows));
}

}  // namespace gcnisel::ir
