// Float operations and conversions. The DAG knows no bfloat: it is computed in f32.
#include <bit>
#include <cmath>

#include "dag/build/builder.h"

namespace gcnisel::dag {
namespace {

constexpr unsigned kEqual = unsigned(ir::Predicate::FOeq);
constexpr unsigned kUnequal = unsigned(ir::Predicate::FUne);
constexpr unsigned kGreaterOrEqual = unsigned(ir::Predicate::FOge);
constexpr unsigned kLess = unsigned(ir::Predicate::FOlt);
constexpr unsigned kUnordered = unsigned(ir::Predicate::FUno);

ir::Type at_least_f32(ir::Type type) { return type == ir::kF64 ? type : ir::kF32; }

}  // namespace

Flags Builder::float_flags(const ir::Value& value) {
  Flags flags = 0;
  if (value.has(ir::kNoNans)) flags |= kNoNans;
  if (value.has(ir::kNoSignedZeros)) flags |= kNoSignedZeros;
  if (value.has(ir::kAllowContract)) flags |= kContract;
  if (value.has(ir::kApproximate)) flags |= kApproximate;
  if (value.max_ulps() >= 1) flags |= kOneUlp;
  if (value.max_ulps() >= 2.5) flags |= kFewUlps;
  return flags;
}

NodeId Builder::float_operation(Op op, ir::Type type, std::initializer_list<NodeId> operands, Flags flags) {
  Node node = make_node(op, part_type(type), operands, flags);
  if (type != ir::kBF16) return dag_.make(node);
  // Only f64 holds a product exactly, whatever its exponent.
  const ir::Type wide = op == Op::Fma ? ir::kF64 : ir::kF32;
  node.type = part_type(wide);
  for (unsigned i = 0; i < node.num_operands; ++i) {
    if (dag_.type_of(node.operands[i]) == Type::I16) node.operands[i] = convert_float(node.operands[i], type, wide);
  }
  if (op != Op::Fma) return convert_float(dag_.make(node), wide, type);
  const NodeId product = dag_.binary(Op::Fmul, node.operands[0], node.operands[1]);
  return convert_float(sum_rounded_to_odd(product, node.operands[2]), wide, type);
}

// Of two f64. An inexact sum that came out even moves towards the exact one, so that a second rounding is harmless.
NodeId Builder::sum_rounded_to_odd(NodeId a, NodeId b) {
  const auto minus = [&](NodeId x, NodeId y) { return dag_.binary(Op::Fadd, x, dag_.unary(Op::Fneg, y)); };
  const NodeId sum = dag_.binary(Op::Fadd, a, b);
  const NodeId from_b = minus(sum, a);
  const NodeId lost_of_a = minus(a, minus(sum, from_b));
  const NodeId outwards = dag_.binary(Op::Fmul, dag_.binary(Op::Fadd, lost_of_a, minus(b, from_b)), sum);
  const NodeId zero = float_constant(ir::kF64, 0);
  const NodeId too_large = float_compare(kLess, ir::kF64, outwards, zero);
  const NodeId too_small = float_compare(kLess, ir::kF64, zero, outwards);
  const NodeId truncated = dag_.select(too_large, dag_.with_constant(Op::Sub, sum, 1), sum);
  return dag_.select(dag_.binary(Op::Or, too_large, too_small), dag_.with_constant(Op::Or, truncated, 1), sum);
}

NodeId Builder::float_compare(unsigned outcomes, ir::Type type, NodeId a, NodeId b) {
  const ir::Type compared = type == ir::kBF16 ? ir::kF32 : type;
  return dag_.make(Op::Fcmp, Type::I1,
                   {convert_float(a, type, compared), convert_float(b, type, compared), dag_.i32(outcomes)});
}

NodeId Builder::classify(ir::Type type, NodeId value, uint64_t classes) {
  if (type == ir::kBF16) value = convert_float(value, type, ir::kF32);
  return dag_.make(Op::Fclass, Type::I1, {value, dag_.i32(classes & 0x3ff)});
}

// Of f32 or f64.
NodeId Builder::float_constant(ir::Type type, double value) {
  if (type == ir::kF64) return dag_.constant(Type::I64, std::bit_cast<uint64_t>(value));
  return dag_.i32(std::bit_cast<uint32_t>(static_cast<float>(value)));
}

NodeId Builder::convert_float(NodeId value, ir::Type from, ir::Type to) {
  if (from == to) return value;
  if (from == ir::kF16) value = dag_.make(Op::F16ToF32, Type::I32, {value});
  if (from == ir::kBF16) value = dag_.with_constant(Op::Shl, dag_.make(Op::Zext, Type::I32, {value}), 16);
  if (from == ir::kF64) value = dag_.make(to == ir::kF32 ? Op::F64ToF32 : Op::F64ToF32Odd, Type::I32, {value});

  if (to == ir::kF32) return value;
  if (to == ir::kF64) return dag_.make(Op::F32ToF64, Type::I64, {value});
  if (to == ir::kF16) return dag_.make(Op::F32ToF16, Type::I16, {value});
  return round_to_bfloat(value);
}

// To nearest even. A NaN becomes quiet, so that it doesn't lose all of its payload.
NodeId Builder::round_to_bfloat(NodeId value) {
  const NodeId odd = dag_.with_constant(Op::And, dag_.with_constant(Op::Lshr, value, 16), 1);
  const NodeId rounded = dag_.with_constant(Op::Add, dag_.binary(Op::Add, value, odd), 0x7fff);
  const NodeId quiet = dag_.with_constant(Op::Or, value, 0x400000);
  const NodeId chosen = dag_.select(float_compare(kUnordered, ir::kF32, value, value), quiet, rounded);
  return dag_.make(Op::Trunc, Type::I16, {dag_.with_constant(Op::Lshr, chosen, 16)});
}

Scalar Builder::float_to_integer(NodeId value, ir::Type from, unsigned bits, bool is_signed) {
  const unsigned width = bits <= 32 || from == ir::kF16 ? 32 : 64;
  const NodeId converted = dag_.make(is_signed ? Op::Fptosi : Op::Fptoui, type_of_words(width / 32),
                                     {convert_float(value, from, at_least_f32(from))});
  return integers_.resize({converted, kNoNode, width}, bits, is_signed);
}

Scalar Builder::saturate_to_integer(NodeId value, ir::Type from, unsigned bits, bool is_signed) {
  if (bits > 64) fail("a saturating conversion gives at most 64 bits");
  const ir::Type type = at_least_f32(from);
  value = convert_float(value, from, type);
  const unsigned magnitude = bits - is_signed;
  const double limit = std::ldexp(1.0, static_cast<int>(std::min(magnitude, 64u)));
  const NodeId too_low = float_compare(kLess, type, value, float_constant(type, is_signed ? -limit : 0));
  const NodeId too_high = float_compare(kGreaterOrEqual, type, value, float_constant(type, limit));
  const NodeId is_nan = float_compare(kUnordered, type, value, value);
  Scalar result = float_to_integer(value, type, bits, is_signed);
  result = integers_.select(too_low, integers_.constant(bits, ~ir::low_mask(magnitude)), result);
  result = integers_.select(too_high, integers_.constant(bits, ir::low_mask(magnitude)), result);
  return integers_.select(is_nan, integers_.constant(bits, 0), result);
}

NodeId Builder::integer_to_float(Scalar value, ir::Type to, bool is_signed) {
  NodeId integer = integers_.fill(value, is_signed).low;
  // What f32 rounds is beyond the range of f16, but not of bfloat. That needs a first step that is exact.
  const ir::Type first = to == ir::kBF16 && value.bits > 24 ? ir::kF64 : at_least_f32(to);
  if (to == ir::kBF16 && value.bits > 53) {
    const NodeId low = dag_.with_constant(Op::And, integer, 0x7ff);
    const NodeId sticky = dag_.with_constant(
        Op::And, dag_.binary(Op::Or, integer, dag_.with_constant(Op::Add, low, 0x7ff)), ~uint64_t{0x7ff});
    const NodeId biased = dag_.with_constant(Op::Add, integer, is_signed ? uint64_t{1} << 52 : 0);
    integer = dag_.select(dag_.compare(Op::Ult, biased, dag_.constant(Type::I64, uint64_t{1} << 53)), integer, sticky);
  }
  return convert_float(dag_.make(is_signed ? Op::Sitofp : Op::Uitofp, part_type(first), {integer}), first, to);
}

NodeId Builder::float_extreme(ir::Intrinsic intrinsic, ir::Type type, NodeId a, NodeId b, Flags flags) {
  using enum ir::Intrinsic;
  const Op op = intrinsic == MinNum || intrinsic == Minimum || intrinsic == MinimumNum ? Op::Fmin : Op::Fmax;
  if ((flags & kNoNans) != 0 || intrinsic == MinNum || intrinsic == MaxNum) return float_operation(op, type, {a, b}, 0);
  if (intrinsic == MinimumNum || intrinsic == MaximumNum) {
    const auto quiet = [&](NodeId x) { return float_operation(Op::Fcanonicalize, type, {x}, 0); };
    return float_operation(op, type, {quiet(a), quiet(b)}, 0);
  }
  const NodeId extreme = float_operation(op, type, {a, b}, 0);
  const uint64_t nan = type == ir::kF16   ? 0x7e00
                       : type == ir::kF64 ? uint64_t{0x7ff8} << 48
                                          : 0x7fc00000 >> (32 - type.bits());
  const NodeId has_nan = float_compare(kUnordered, type, a, b);
  return dag_.select(has_nan, dag_.constant(part_type(type), nan), extreme);
}

// C's pow, from the power of the base's magnitude. That is already right where the exponent is 0, NaN or infinite.
NodeId Builder::real_power(ir::Type type, NodeId base, NodeId exponent, Flags flags) {
  constexpr uint64_t kNegativeAndFinite = 0x18, kSign = 0x80000000, kNan = 0x7fc00000;
  const NodeId x = convert_float(base, type, ir::kF32);
  const NodeId y = convert_float(exponent, type, ir::kF32);
  if (graph_[x].facts.is_non_negative()) return convert_float(dag_.binary(Op::Fpow, x, y, flags), ir::kF32, type);

  NodeId power = dag_.binary(Op::Fpow, dag_.unary(Op::Fabs, x), y, flags);
  const NodeId half = dag_.binary(Op::Fmul, y, float_constant(ir::kF32, 0.5));
  const NodeId fraction = dag_.binary(Op::Fadd, half, dag_.unary(Op::Fneg, dag_.unary(Op::Ftrunc, half)));
  const NodeId is_odd = float_compare(kEqual, ir::kF32, dag_.unary(Op::Fabs, fraction), float_constant(ir::kF32, 0.5));
  power = dag_.binary(Op::Or, power, dag_.select(is_odd, dag_.with_constant(Op::And, x, kSign), dag_.i32(0)));
  if ((flags & kNoNans) == 0) {
    const NodeId is_broken = float_compare(kUnequal, ir::kF32, dag_.unary(Op::Ftrunc, y), y);
    const NodeId is_complex = dag_.binary(Op::And, is_broken, classify(ir::kF32, x, kNegativeAndFinite));
    power = dag_.select(is_complex, dag_.i32(kNan), power);
  }
  return convert_float(power, ir::kF32, type);
}

// Rounds to nearest, and steps to the neighbour if that went the wrong way. Floats of one sign are ordered as their
// bits are, so the step also leads from an infinity to the largest number, and from a zero to the smallest.
NodeId Builder::round_directed(NodeId value, ir::Type from, ir::Type to, ir::Rounding rounding) {
  const NodeId nearest = convert_float(value, from, to);
  if (rounding == ir::Rounding::ToNearest) return nearest;
  const NodeId back = convert_float(nearest, to, from);
  const NodeId bits = to.bits() == 16 ? dag_.make(Op::Zext, Type::I32, {nearest}) : nearest;
  const NodeId sign = dag_.with_constant(Op::Ashr, dag_.with_constant(Op::Shl, bits, 32 - to.bits()), 31);
  const NodeId upwards = dag_.with_constant(Op::Or, sign, 1);
  NodeId is_wrong = kNoNode, stepped = kNoNode;
  if (rounding == ir::Rounding::TowardZero) {
    const NodeId magnitude = dag_.unary(Op::Fabs, value);
    is_wrong = float_compare(kLess, from, magnitude, dag_.unary(Op::Fabs, back));
    stepped = dag_.with_constant(Op::Sub, bits, 1);
  } else if (rounding == ir::Rounding::Upward) {
    is_wrong = float_compare(kLess, from, back, value);
    stepped = dag_.binary(Op::Add, bits, upwards);
  } else {
    is_wrong = float_compare(kLess, from, value, back);
    stepped = dag_.binary(Op::Sub, bits, upwards);
  }
  const NodeId rounded = dag_.select(is_wrong, stepped, bits);
  return to.bits() == 16 ? dag_.make(Op::Trunc, Type::I16, {rounded}) : rounded;
}

NodeId Builder::whole_power(ir::Type type, NodeId base, Scalar exponent, Flags flags) {
  const ir::Type wide = at_least_f32(type);
  const NodeId count = integers_.resize(exponent, 32, true).low;
  NodeId factor = convert_float(base, type, wide);
  NodeId power = float_constant(wide, 1);
  if (dag_.is_constant(count)) {
    const int64_t times = sign_extend(graph_[count].payload, 32);
    for (int64_t rest = std::abs(times); rest != 0; rest /= 2) {
      if (rest % 2 != 0) power = dag_.binary(Op::Fmul, power, factor);
      factor = dag_.binary(Op::Fmul, factor, factor);
    }
    if (times < 0) power = dag_.binary(Op::Fdiv, float_constant(wide, 1), power, flags);
  } else if (wide == ir::kF64) {
    fail("llvm.powi on double needs a constant exponent");
  } else {
    power = dag_.binary(Op::Fpow, dag_.unary(Op::Fabs, factor), dag_.make(Op::Sitofp, Type::I32, {count}));
    power = dag_.binary(Op::Or, power, dag_.binary(Op::And, factor, dag_.with_constant(Op::Shl, count, 31)));
  }
  return convert_float(power, wide, type);
}

}  // namespace gcnisel::dag
