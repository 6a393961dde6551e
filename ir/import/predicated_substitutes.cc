// The llvm.vp intrinsics, whose last two arguments are a mask and a number of lanes, and the constrained float
// intrinsics. Both kinds are mostly an instruction or an intrinsic on their first arguments.
//
// A lane that is off gives poison, so computing it does no harm, unless it divides or touches memory. A constrained
// operation names the rounding mode that it may assume, and no exception is ever raised. Importer::call_constrained
// sees to changes of that mode.
#include <array>
#include <bit>
#include <iterator>
#include <vector>

#include "ir/import/expansion.h"

namespace gcnisel::ir {
namespace {

ValueId lanes_below(Expansion& e, unsigned lanes, ValueId count) {
  const ValueId all = e.builder.splat(count, lanes);
  return e.builder.compare(Predicate::Ult, e.steps(e.type_of(all)), all);
}

ValueId lanes_that_are_on(Expansion& e) {
  const size_t count = e.call.arguments.size() - 1;
  return e.builder.binary(Op::And, e[count - 1], lanes_below(e, e.lanes_of(e[count - 1]), e[count]));
}

template <Op kOp>
ValueId as_binary(Expansion& e) {
  if (!is_division(kOp)) return e.builder.binary(kOp, e[0], e[1], e.call.flags);
  const ValueId is_on = lanes_that_are_on(e);
  return e.builder.binary(kOp, e[0], e.builder.select(is_on, e[1], e.like(e[1], 1)));
}

template <Op kOp>
ValueId as_cast(Expansion& e) {
  return e.builder.cast(kOp, e[0], e.result);
}

template <Intrinsic kIntrinsic, size_t kArguments>
ValueId as_intrinsic(Expansion& e) {
  std::array<ValueId, kArguments> arguments;
  for (size_t i = 0; i < kArguments; ++i) arguments[i] = e[i];
  return e.builder.intrinsic(kIntrinsic, e.result, arguments, e.call.flags);
}

ValueId as_negation(Expansion& e) { return e.builder.unary(Op::FNeg, e[0], e.call.flags); }
ValueId as_select(Expansion& e) { return e.builder.select(e[0], e[1], e[2]); }

// Unlike the others, it defines the lanes beyond the count.
ValueId as_merge(Expansion& e) {
  return e.builder.select(e.builder.binary(Op::And, e[0], lanes_below(e, e.result.lanes(), e[3])), e[1], e[2]);
}

// Each list begins with the predicates from `kFirst` on, in the order of Predicate.
constexpr std::string_view kIntegerWords[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
constexpr std::string_view kFloatWords[] = {"oeq",
                                            "ogt",
                                            "oge",
                                            "olt",
                                            "ole",
                                            "one",
                                            "ord",
                                            "uno",
                                            "ueq",
                                            "ugt",
                                            "uge",
                                            "ult",
                                            "ule",
                                            "une",
                                            "fpexcept.ignore",
                                            "fpexcept.maytrap",
                                            "fpexcept.strict",
                                            "round.dynamic",
                                            "round.tonearest"};

template <Predicate kFirst, int64_t kCount>
ValueId as_comparison(Expansion& e) {
  const int64_t index = e.constant(2);
  if (index < 0 || index >= kCount) return e.refuse("the third argument must name a predicate");
  return e.builder.compare(static_cast<Predicate>(static_cast<int>(kFirst) + index), e[0], e[1]);
}

// The start value takes in each lane that is on, in order. kStep combines the first two arguments of a call.
template <ValueId (*kStep)(Expansion&)>
ValueId as_reduction(Expansion& e) {
  const ValueId is_on = lanes_that_are_on(e);
  ValueId total = e[0];
  for (unsigned i = 0; i < e.lanes_of(e[1]); ++i) {
    const std::array pair = {total, e.lane(e[1], i)};
    Call step = e.call;
    step.arguments = pair;
    Expansion one_step(step, e.importer);
    const ValueId next = kStep(one_step);
    total = e.builder.select(e.lane(is_on, i), next, total);
  }
  return total;
}

template <Intrinsic kMasked>
ValueId as_masked(Expansion& e) {
  const size_t address = has_trait(kMasked, kWritesMemory) ? 1 : 0;
  const ValueId is_on = lanes_that_are_on(e);
  const ValueId id = address == 1 ? e.intrinsic(kMasked, kVoid, {e[0], e[1], is_on})
                                  : e.intrinsic(kMasked, e.result, {e[0], is_on, e.builder.poison(e.result)});
  if (id != kNoValue) {
    e.importer.function()[id].call.align_log2[address] =
        static_cast<uint8_t>(std::countr_zero(e.call.alignments[address]));
  }
  return id;
}

}  // namespace

void add_predicated_substitutes(std::vector<Substitute>& substitutes) {
  using enum Intrinsic;
  static constexpr Substitute kRows[] = {
      {"llvm.vp.add", expand<as_binary<Op::Add>>},
      {"llvm.vp.sub", expand<as_binary<Op::Sub>>},
      {"llvm.vp.mul", expand<as_binary<Op::Mul>>},
      {"llvm.vp.and", expand<as_binary<Op::And>>},
      {"llvm.vp.or", expand<as_binary<Op::Or>>},
      {"llvm.vp.xor", expand<as_binary<Op::Xor>>},
      {"llvm.vp.shl", expand<as_binary<Op::Shl>>},
      {"llvm.vp.lshr", expand<as_binary<Op::LShr>>},
      {"llvm.vp.ashr", expand<as_binary<Op::AShr>>},
      {"llvm.vp.udiv", expand<as_binary<Op::UDiv>>},
      {"llvm.vp.sdiv", expand<as_binary<Op::SDiv>>},
      {"llvm.vp.urem", expand<as_binary<Op::URem>>},
      {"llvm.vp.srem", expand<as_binary<Op::SRem>>},
      {"llvm.vp.fadd", expand<as_binary<Op::FAdd>>},
      {"llvm.vp.fsub", expand<as_binary<Op::FSub>>},
      {"llvm.vp.fmul", expand<as_binary<Op::FMul>>},
      {"llvm.vp.fdiv", expand<as_binary<Op::FDiv>>},
      {"llvm.vp.frem", expand<as_binary<Op::FRem>>},
      {"llvm.vp.trunc", expand<as_cast<Op::Trunc>>},
      {"llvm.vp.zext", expand<as_cast<Op::ZExt>>},
      {"llvm.vp.sext", expand<as_cast<Op::SExt>>},
      {"llvm.vp.ptrtoint", expand<as_cast<Op::PtrToInt>>},
      {"llvm.vp.inttoptr", expand<as_cast<Op::IntToPtr>>},
      {"llvm.vp.fptrunc", expand<as_cast<Op::FPTrunc>>},
      {"llvm.vp.fpext", expand<as_cast<Op::FPExt>>},
      {"llvm.vp.fptoui", expand<as_cast<Op::FPToUI>>},
      {"llvm.vp.fptosi", expand<as_cast<Op::FPToSI>>},
      {"llvm.vp.uitofp", expand<as_cast<Op::UIToFP>>},
      {"llvm.vp.sitofp", expand<as_cast<Op::SIToFP>>},
      {"llvm.vp.abs", expand<as_intrinsic<Abs, 2>>},
      {"llvm.vp.smax", expand<as_intrinsic<SMax, 2>>},
      {"llvm.vp.smin", expand<as_intrinsic<SMin, 2>>},
      {"llvm.vp.umax", expand<as_intrinsic<UMax, 2>>},
      {"llvm.vp.umin", expand<as_intrinsic<UMin, 2>>},
      {"llvm.vp.bitreverse", expand<as_intrinsic<BitReverse, 1>>},
      {"llvm.vp.bswap", expand<as_intrinsic<Bswap, 1>>},
      {"llvm.vp.ctpop", expand<as_intrinsic<Ctpop, 1>>},
      {"llvm.vp.ctlz", expand<as_intrinsic<Ctlz, 2>>},
      {"llvm.vp.cttz", expand<as_intrinsic<Cttz, 2>>},
      {"llvm.vp.fshl", expand<as_intrinsic<Fshl, 3>>},
      {"llvm.vp.fshr", expand<as_intrinsic<Fshr, 3>>},
      {"llvm.vp.sadd.sat", expand<as_intrinsic<SAddSat, 2>>},
      {"llvm.vp.uadd.sat", expand<as_intrinsic<UAddSat, 2>>},
      {"llvm.vp.ssub.sat", expand<as_intrinsic<SSubSat, 2>>},
      {"llvm.vp.usub.sat", expand<as_intrinsic<USubSat, 2>>},
      {"llvm.vp.fabs", expand<as_intrinsic<FAbs, 1>>},
      {"llvm.vp.copysign", expand<as_intrinsic<CopySign, 2>>},
      {"llvm.vp.is.fpclass", expand<as_intrinsic<IsFpClass, 2>>},
      {"llvm.vp.roundtozero", expand<as_intrinsic<Trunc, 1>>},
      {"llvm.vp.sqrt", expand<as_intrinsic<Sqrt, 1>>},
      {"llvm.vp.fma", expand<as_intrinsic<Fma, 3>>},
      {"llvm.vp.fmuladd", expand<as_intrinsic<FMulAdd, 3>>},
      {"llvm.vp.minnum", expand<as_intrinsic<MinNum, 2>>},
      {"llvm.vp.maxnum", expand<as_intrinsic<MaxNum, 2>>},
      {"llvm.vp.minimum", expand<as_intrinsic<Minimum, 2>>},
      {"llvm.vp.maximum", expand<as_intrinsic<Maximum, 2>>},
      {"llvm.vp.floor", expand<as_intrinsic<Floor, 1>>},
      {"llvm.vp.ceil", expand<as_intrinsic<Ceil, 1>>},
      {"llvm.vp.round", expand<as_intrinsic<Round, 1>>},
      {"llvm.vp.roundeven", expand<as_intrinsic<RoundEven, 1>>},
      {"llvm.vp.rint", expand<as_intrinsic<RoundEven, 1>>},
      {"llvm.vp.nearbyint", expand<as_intrinsic<RoundEven, 1>>},
      {"llvm.vp.fneg", expand<as_negation>},
      {"llvm.vp.select", expand<as_select>},
      {"llvm.vp.merge", expand<as_merge>},
      {"llvm.vp.icmp", expand<as_comparison<Predicate::Eq, 10>>, kIntegerWords},
      {"llvm.vp.fcmp", expand<as_comparison<Predicate::FOeq, 14>>, kFloatWords},
      {"llvm.vp.reduce.add", expand<as_reduction<as_binary<Op::Add>>>},
      {"llvm.vp.reduce.mul", expand<as_reduction<as_binary<Op::Mul>>>},
      {"llvm.vp.reduce.and", expand<as_reduction<as_binary<Op::And>>>},
      {"llvm.vp.reduce.or", expand<as_reduction<as_binary<Op::Or>>>},
      {"llvm.vp.reduce.xor", expand<as_reduction<as_binary<Op::Xor>>>},
      {"llvm.vp.reduce.fadd", expand<as_reduction<as_binary<Op::FAdd>>>},
      {"llvm.vp.reduce.fmul", expand<as_reduction<as_binary<Op::FMul>>>},
      {"llvm.vp.reduce.smax", expand<as_reduction<as_intrinsic<SMax, 2>>>},
      {"llvm.vp.reduce.smin", expand<as_reduction<as_intrinsic<SMin, 2>>>},
      {"llvm.vp.reduce.umax", expand<as_reduction<as_intrinsic<UMax, 2>>>},
      {"llvm.vp.reduce.umin", expand<as_reduction<as_intrinsic<UMin, 2>>>},
      {"llvm.vp.reduce.fmax", expand<as_reduction<as_intrinsic<MaxNum, 2>>>},
      {"llvm.vp.reduce.fmin", expand<as_reduction<as_intrinsic<MinNum, 2>>>},
      {"llvm.vp.reduce.fmaximum", expand<as_reduction<as_intrinsic<Maximum, 2>>>},
      {"llvm.vp.reduce.fminimum", expand<as_reduction<as_intrinsic<Minimum, 2>>>},
      {"llvm.vp.load", expand<as_masked<MaskedLoad>>},
      {"llvm.vp.store", expand<as_masked<MaskedStore>>},
      {"llvm.vp.gather", expand<as_masked<MaskedGather>>},
      {"llvm.vp.scatter", expand<as_masked<MaskedScatter>>},

      {"llvm.experimental.constrained.fadd", expand<as_binary<Op::FAdd>>, kFloatWords},
      {"llvm.experimental.constrained.fsub", expand<as_binary<Op::FSub>>, kFloatWords},
      {"llvm.experimental.constrained.fmul", expand<as_binary<Op::FMul>>, kFloatWords},
      {"llvm.experimental.constrained.fdiv", expand<as_binary<Op::FDiv>>, kFloatWords},
      {"llvm.experimental.constrained.frem", expand<as_binary<Op::FRem>>, kFloatWords},
      {"llvm.experimental.constrained.fptrunc", expand<as_cast<Op::FPTrunc>>, kFloatWords},
      {"llvm.experimental.constrained.fpext", expand<as_cast<Op::FPExt>>, kFloatWords},
      {"llvm.experimental.constrained.fptoui", expand<as_cast<Op::FPToUI>>, kFloatWords},
      {"llvm.experimental.constrained.fptosi", expand<as_cast<Op::FPToSI>>, kFloatWords},
      {"llvm.experimental.constrained.uitofp", expand<as_cast<Op::UIToFP>>, kFloatWords},
      {"llvm.experimental.constrained.sitofp", expand<as_cast<Op::SIToFP>>, kFloatWords},
      {"llvm.experimental.constrained.sqrt", expand<as_intrinsic<Sqrt, 1>>, kFloatWords},
      {"llvm.experimental.constrained.fma", expand<as_intrinsic<Fma, 3>>, kFloatWords},
      {"llvm.experimental.constrained.fmuladd", expand<as_intrinsic<FMulAdd, 3>>, kFloatWords},
      {"llvm.experimental.constrained.minnum", expand<as_intrinsic<MinNum, 2>>, kFloatWords},
      {"llvm.experimental.constrained.maxnum", expand<as_intrinsic<MaxNum, 2>>, kFloatWords},
      {"llvm.experimental.constrained.minimum", expand<as_intrinsic<Minimum, 2>>, kFloatWords},
      {"llvm.experimental.constrained.maximum", expand<as_intrinsic<Maximum, 2>>, kFloatWords},
      {"llvm.experimental.constrained.floor", expand<as_intrinsic<Floor, 1>>, kFloatWords},
      {"llvm.experimental.constrained.ceil", expand<as_intrinsic<Ceil, 1>>, kFloatWords},
      {"llvm.experimental.constrained.round", expand<as_intrinsic<Round, 1>>, kFloatWords},
      {"llvm.experimental.constrained.roundeven", expand<as_intrinsic<RoundEven, 1>>, kFloatWords},
      {"llvm.experimental.constrained.rint", expand<as_intrinsic<RoundEven, 1>>, kFloatWords},
      {"llvm.experimental.constrained.nearbyint", expand<as_intrinsic<RoundEven, 1>>, kFloatWords},
      {"llvm.experimental.constrained.trunc", expand<as_intrinsic<Trunc, 1>>, kFloatWords},
      {"llvm.experimental.constrained.ldexp", expand<as_intrinsic<Ldexp, 2>>, kFloatWords},
      {"llvm.experimental.constrained.exp", expand<as_intrinsic<Exp, 1>>, kFloatWords},
      {"llvm.experimental.constrained.exp2", expand<as_intrinsic<Exp2, 1>>, kFloatWords},
      {"llvm.experimental.constrained.log", expand<as_intrinsic<Log, 1>>, kFloatWords},
      {"llvm.experimental.constrained.log2", expand<as_intrinsic<Log2, 1>>, kFloatWords},
      {"llvm.experimental.constrained.log10", expand<as_intrinsic<Log10, 1>>, kFloatWords},
      {"llvm.experimental.constrained.sin", expand<as_intrinsic<Sin, 1>>, kFloatWords},
      {"llvm.experimental.constrained.cos", expand<as_intrinsic<Cos, 1>>, kFloatWords},
      {"llvm.experimental.constrained.pow", expand<as_intrinsic<Pow, 2>>, kFloatWords},
      {"llvm.experimental.constrained.powi", expand<as_intrinsic<Powi, 2>>, kFloatWords},
      {"llvm.experimental.constrained.fcmp", expand<as_comparison<Predicate::FOeq, 14>>, kFloatWords},
      {"llvm.experimental.constrained.fcmps", expand<as_comparison<Predicate::FOeq, 14>>, kFloatWords},
  };
  substitutes.insert(substitutes.end(), std::begin(kRows), std::end(kRows));
}

}  // namespace gcnisel::ir
