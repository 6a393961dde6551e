// The intrinsics that mean the same on every target.
#include <optional>
#include <string>

#include "dag/build/builder.h"

namespace gcnisel::dag {
namespace {

using ir::Intrinsic;
using ir::Predicate;

// The node that takes the intrinsic's operands as they are.
std::optional<Op> float_node_of(Intrinsic intrinsic) {
  switch (intrinsic) {
    case Intrinsic::Canonicalize: return Op::Fcanonicalize;
    case Intrinsic::Fma: return Op::Fma;
    case Intrinsic::FMulAdd: return Op::Fmuladd;
    case Intrinsic::Sqrt: return Op::Fsqrt;
    case Intrinsic::Floor: return Op::Ffloor;
    case Intrinsic::Ceil: return Op::Fceil;
    case Intrinsic::Trunc: return Op::Ftrunc;
    case Intrinsic::Round: return Op::Fround;
    case Intrinsic::RoundEven: return Op::Frint;
    case Intrinsic::Exp: return Op::Fexp;
    case Intrinsic::Exp2: return Op::Fexp2;
    case Intrinsic::Exp10: return Op::Fexp10;
    case Intrinsic::Log: return Op::Flog;
    case Intrinsic::Log2: return Op::Flog2;
    case Intrinsic::Log10: return Op::Flog10;
    case Intrinsic::Sin: return Op::Fsin;
    case Intrinsic::Cos: return Op::Fcos;
    default: return std::nullopt;
  }
}

}  // namespace

void Builder::lower_intrinsic(ir::ValueId id) {
  const ir::Value& call = function()[id];
  const Intrinsic intrinsic = call.call.intrinsic;
  if (ir::has_trait(intrinsic, ir::kLoweredByTarget)) {
    if (!lower_target_intrinsic(id)) fail(module_->intrinsics->name_of(intrinsic) + " is not supported here");
    return;
  }
  if (ir::has_trait(intrinsic, ir::kReducesVector)) return define(id, reduce(id));
  if (lower_packed(id)) return;

  const ir::Type type = function().type_of(function().operand(id, 0));
  Scalars firsts;
  Scalars seconds;
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    dag_.move_to(call.block);
    if (intrinsic == Intrinsic::Frexp) {
      const NodeId x = operand(id, 0, lane).low;
      const NodeId wide = convert_float(x, type.element(), type.element() == ir::kF64 ? ir::kF64 : ir::kF32);
      const Scalar exponent{dag_.make(Op::Fexponent, Type::I32, {wide}), kNoNode, 32};
      firsts.push_back({float_operation(Op::Fmantissa, type.element(), {x}, 0), kNoNode, type.element_bits()});
      seconds.push_back(integers_.resize(exponent, types().member(call.type, 1).element_bits(), true));
    } else if (ir::has_trait(intrinsic, ir::kReturnsPair)) {
      const Scalar a = operand(id, 0, lane);
      const auto [value, overflow] = with_overflow(intrinsic, a, operand(id, 1, lane));
      firsts.push_back(value);
      seconds.push_back(overflow);
    } else {
      firsts.push_back(type.is_float() ? float_intrinsic(id, lane) : integer_intrinsic(id, lane));
    }
  }
  firsts.insert(firsts.end(), seconds.begin(), seconds.end());
  define(id, firsts);
}

Scalar Builder::integer_intrinsic(ir::ValueId id, size_t lane) {
  const ir::Value& call = function()[id];
  const Intrinsic intrinsic = call.call.intrinsic;
  const Scalar a = operand(id, 0, lane);
  switch (intrinsic) {
    case Intrinsic::Abs: return integers_.abs(a);
    case Intrinsic::BitReverse: return integers_.reverse(Op::Bitreverse, a);
    case Intrinsic::Bswap: return integers_.reverse(Op::Bswap, a);
    case Intrinsic::Ctpop: return integers_.count_bits(Op::Ctpop, a);
    case Intrinsic::Ctlz: return integers_.count_bits(Op::Ctlz, a);
    case Intrinsic::Cttz: return integers_.count_bits(Op::Cttz, a);
    default: break;
  }
  const Scalar b = operand(id, 1, lane);
  switch (intrinsic) {
    case Intrinsic::SMax: return integers_.extreme(Op::Smax, a, b);
    case Intrinsic::SMin: return integers_.extreme(Op::Smin, a, b);
    case Intrinsic::UMax: return integers_.extreme(Op::Umax, a, b);
    case Intrinsic::UMin: return integers_.extreme(Op::Umin, a, b);
    case Intrinsic::PtrMask: return integers_.bitwise(Op::And, a, integers_.resize(b, a.bits, false));
    case Intrinsic::Fshl:
    case Intrinsic::Fshr: return integers_.funnel_shift(intrinsic == Intrinsic::Fshl, a, b, operand(id, 2, lane));
    case Intrinsic::SCmp:
    case Intrinsic::UCmp: {
      const Predicate less = intrinsic == Intrinsic::SCmp ? Predicate::Slt : Predicate::Ult;
      const unsigned bits = call.type.element_bits();
      const Scalar above = integers_.resize({integers_.compare(less, b, a), kNoNode, 1}, bits, false);
      const NodeId below = integers_.compare(less, a, b);
      return integers_.select(below, integers_.constant(bits, ~ir::Uint128{0}), above);
    }
    default: return saturating(intrinsic, a, b);
  }
}

std::array<Scalar, 2> Builder::with_overflow(Intrinsic intrinsic, Scalar a, Scalar b) {
  const auto with_flag = [](Scalar value, NodeId flag) { return std::array{value, Scalar{flag, kNoNode, 1}}; };
  const bool adds = intrinsic == Intrinsic::UAddWithOverflow || intrinsic == Intrinsic::SAddWithOverflow;
  switch (intrinsic) {
    case Intrinsic::UAddWithOverflow:
    case Intrinsic::USubWithOverflow: {
      if (a.bits == 32) {
        const NodeId value = dag_.binary(adds ? Op::AddCarry : Op::SubBorrow, a.low, b.low);
        return with_flag({value, kNoNode, 32}, dag_.make(Op::Second, Type::I1, {value}));
      }
      const Scalar value = adds ? integers_.add(a, b) : integers_.sub(a, b);
      return with_flag(value, integers_.compare(Predicate::Ult, adds ? value : a, b));
    }
    case Intrinsic::SAddWithOverflow:
    case Intrinsic::SSubWithOverflow: {
      // Without overflow, the sign of b tells on which side of a the result lies.
      const Scalar value = adds ? integers_.add(a, b) : integers_.sub(a, b);
      const NodeId moved = integers_.compare(adds ? Predicate::Slt : Predicate::Sgt, value, a);
      return with_flag(value, dag_.binary(Op::Xor, moved, integers_.is_negative(b)));
    }
    default: {
      const bool is_signed = intrinsic == Intrinsic::SMulWithOverflow;
      if (a.is_split()) return with_flag(integers_.mul(a, b), integers_.split_product_overflows(a, b, is_signed));
      const unsigned wide = std::min(128u, std::max(32u, std::bit_ceil(2 * a.bits)));
      const Scalar wide_a = integers_.resize(a, wide, is_signed);
      const Scalar product = integers_.mul(wide_a, integers_.resize(b, wide, is_signed));
      const Scalar value = integers_.resize(product, a.bits, false);
      return with_flag(value, integers_.compare(Predicate::Ne, product, integers_.resize(value, wide, is_signed)));
    }
  }
}

Scalar Builder::saturating(Intrinsic intrinsic, Scalar a, Scalar b) {
  const bool is_signed_sum = intrinsic == Intrinsic::SAddSat || intrinsic == Intrinsic::SSubSat;
  const bool is_sum = is_signed_sum || intrinsic == Intrinsic::UAddSat || intrinsic == Intrinsic::USubSat;
  const bool adds = intrinsic == Intrinsic::SAddSat || intrinsic == Intrinsic::UAddSat;
  if (is_sum && a.bits == 32 && saturates() && (graph_[a.low].divergent || graph_[b.low].divergent)) {
    const Op op = is_signed_sum ? (adds ? Op::SaddSat : Op::SsubSat) : (adds ? Op::UaddSat : Op::UsubSat);
    return {dag_.binary(op, a.low, b.low), kNoNode, 32};
  }
  if (is_signed_sum && a.bits < 32) {
    const Scalar wide_a = integers_.resize(a, 32, true);
    const Scalar wide_b = integers_.resize(b, 32, true);
    const Scalar sum = adds ? integers_.add(wide_a, wide_b) : integers_.sub(wide_a, wide_b);
    const uint32_t largest = (uint32_t{1} << (a.bits - 1)) - 1;
    const Scalar raised = integers_.extreme(Op::Smax, sum, integers_.constant(32, ~largest));
    return integers_.resize(integers_.extreme(Op::Smin, raised, integers_.constant(32, largest)), a.bits, false);
  }

  const Scalar ones = integers_.constant(a.bits, ~ir::Uint128{0});
  if (intrinsic == Intrinsic::UAddSat) {
    return integers_.add(integers_.extreme(Op::Umin, a, integers_.bitwise(Op::Xor, b, ones)), b);
  }
  if (intrinsic == Intrinsic::USubSat) return integers_.sub(integers_.extreme(Op::Umax, a, b), b);

  std::array<Scalar, 2> exact;
  if (intrinsic == Intrinsic::SShlSat || intrinsic == Intrinsic::UShlSat) {
    const NodeId amount = integers_.resize(b, 32, false).low;
    exact[0] = integers_.shift(Op::Shl, a, amount);
    const Scalar back = integers_.shift(intrinsic == Intrinsic::SShlSat ? Op::Ashr : Op::Lshr, exact[0], amount);
    exact[1].low = integers_.compare(Predicate::Ne, back, a);
  } else {
    exact = with_overflow(adds ? Intrinsic::SAddWithOverflow : Intrinsic::SSubWithOverflow, a, b);
  }
  if (intrinsic == Intrinsic::UShlSat) return integers_.select(exact[1].low, ones, exact[0]);
  // An overflow always goes away from zero on the side of a.
  const Scalar sign = integers_.shift(Op::Ashr, a, dag_.i32(a.bits - 1));
  const Scalar limit = integers_.bitwise(Op::Xor, sign, integers_.constant(a.bits, ir::low_mask(a.bits - 1)));
  return integers_.select(exact[1].low, limit, exact[0]);
}

Scalar Builder::float_intrinsic(ir::ValueId id, size_t lane) {
  const ir::Value& call = function()[id];
  const Intrinsic intrinsic = call.call.intrinsic;
  const ir::Type type = function().type_of(function().operand(id, 0)).element();
  const Flags flags = float_flags(call);
  const auto argument = [&](size_t i) {
    return operand(id, i, function().type_of(function().operand(id, i)).is_vector() ? lane : 0);
  };
  const auto result = [&](NodeId node) { return Scalar{node, kNoNode, call.type.element_bits()}; };
  const NodeId a = argument(0).low;

  if (type == ir::kF64 && ir::has_trait(intrinsic, ir::kTranscendental)) {
    fail(module_->intrinsics->name_of(intrinsic) + " is not supported on double\nhelp: link a math library");
    return result(a);
  }
  if (const std::optional<Op> op = float_node_of(intrinsic)) {
    if (call.num_operands == 1) return result(float_operation(*op, type, {a}, flags));
    return result(float_operation(*op, type, {a, argument(1).low, argument(2).low}, flags));
  }
  switch (intrinsic) {
    case Intrinsic::FAbs: return result(dag_.unary(Op::Fabs, a));
    case Intrinsic::CopySign: return result(dag_.binary(Op::Fcopysign, a, argument(1).low));
    case Intrinsic::Pow: return result(real_power(type, a, argument(1).low, flags));
    case Intrinsic::FpTruncRound: {
      const auto rounding = static_cast<ir::Rounding>(function()[function().operand(id, 1)].bits);
      return result(round_directed(a, type, call.type.element(), rounding));
    }
    case Intrinsic::Powi: return result(whole_power(type, a, argument(1), flags));
    case Intrinsic::IsFpClass: return result(classify(type, a, function()[function().operand(id, 1)].bits));
    case Intrinsic::FpToSiSat:
    case Intrinsic::FpToUiSat:
      return saturate_to_integer(a, type, call.type.element_bits(), intrinsic == Intrinsic::FpToSiSat);
    case Intrinsic::Ldexp: {
      Scalar exponent = argument(1);
      if (exponent.bits > 32) {
        constexpr ir::Uint128 kFarEnough = 1 << 16;
        exponent = integers_.extreme(Op::Smin, exponent, integers_.constant(exponent.bits, kFarEnough));
        exponent = integers_.extreme(Op::Smax, exponent, integers_.constant(exponent.bits, -kFarEnough));
      }
      return result(float_operation(Op::Fldexp, type, {a, integers_.resize(exponent, 32, true).low}, 0));
    }
    default: return result(float_extreme(intrinsic, type, a, argument(1).low, flags));
  }
}

Scalar Builder::reduce(ir::ValueId id) {
  const ir::Value& call = function()[id];
  const auto combine = [&](Scalar a, Scalar b) {
    const auto of_floats = [&](NodeId node) { return Scalar{node, kNoNode, a.bits}; };
    const auto arithmetic = [&](Op op) { return of_floats(float_operation(op, call.type, {a.low, b.low}, 0)); };
    const auto extreme = [&](Intrinsic which) {
      return of_floats(float_extreme(which, call.type, a.low, b.low, float_flags(call)));
    };
    switch (call.call.intrinsic) {
      case Intrinsic::ReduceAdd: return integers_.add(a, b);
      case Intrinsic::ReduceMul: return integers_.mul(a, b);
      case Intrinsic::ReduceAnd: return integers_.bitwise(Op::And, a, b);
      case Intrinsic::ReduceOr: return integers_.bitwise(Op::Or, a, b);
      case Intrinsic::ReduceXor: return integers_.bitwise(Op::Xor, a, b);
      case Intrinsic::ReduceSMax: return integers_.extreme(Op::Smax, a, b);
      case Intrinsic::ReduceSMin: return integers_.extreme(Op::Smin, a, b);
      case Intrinsic::ReduceUMax: return integers_.extreme(Op::Umax, a, b);
      case Intrinsic::ReduceUMin: return integers_.extreme(Op::Umin, a, b);
      case Intrinsic::ReduceFAdd: return arithmetic(Op::Fadd);
      case Intrinsic::ReduceFMul: return arithmetic(Op::Fmul);
      case Intrinsic::ReduceFMax: return extreme(Intrinsic::MaxNum);
      case Intrinsic::ReduceFMin: return extreme(Intrinsic::MinNum);
      case Intrinsic::ReduceFMaximum: return extreme(Intrinsic::Maximum);
      default: return extreme(Intrinsic::Minimum);
    }
  };
  std::optional<Scalar> total;
  for (const ir::ValueId operand : function().operands(id)) {
    for (const Scalar& lane : scalars(operand)) {
      dag_.move_to(call.block);
      total = total ? combine(*total, lane) : lane;
    }
  }
  return *total;
}

}  // namespace gcnisel::dag
