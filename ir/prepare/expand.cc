#include "ir/prepare/expand.h"

namespace gcnisel::ir {

std::vector<uint8_t> find_used_values(const Function& function) {
  std::vector<uint8_t> is_used(function.num_values());
  for (ValueId id = 0; id < function.num_values(); ++id) {
    if (function[id].block == kNoBlock) continue;
    for (ValueId operand : function.operands(id)) is_used[operand] = true;
  }
  return is_used;
}

ValueId apply_atomic(Inserter& at, AtomicOp op, ValueId old, ValueId value) {
  const auto call = [&](Intrinsic intrinsic) {
    return at.intrinsic(intrinsic, at.function().type_of(old), {old, value});
  };
  switch (op) {
    case AtomicOp::Xchg: return value;
    case AtomicOp::Add: return at.binary(Op::Add, old, value);
    case AtomicOp::Sub: return at.binary(Op::Sub, old, value);
    case AtomicOp::And: return at.binary(Op::And, old, value);
    case AtomicOp::Nand: return at.with_constant(Op::Xor, at.binary(Op::And, old, value), ~Uint128{0});
    case AtomicOp::Or: return at.binary(Op::Or, old, value);
    case AtomicOp::Xor: return at.binary(Op::Xor, old, value);
    case AtomicOp::Max: return call(Intrinsic::SMax);
    case AtomicOp::Min: return call(Intrinsic::SMin);
    case AtomicOp::UMax: return call(Intrinsic::UMax);
    case AtomicOp::UMin: return call(Intrinsic::UMin);
    case AtomicOp::UIncWrap: {
      const ValueId wraps = at.compare(Predicate::Uge, old, value);
      return at.select(wraps, at.constant_like(old, 0), at.with_constant(Op::Add, old, 1));
    }
    case AtomicOp::UDecWrap: {
      // Zero wraps round to the largest value, so one comparison covers it and all above the limit.
      const ValueId less = at.with_constant(Op::Sub, old, 1);
      return at.intrinsic(Intrinsic::UMin, at.function().type_of(old), {less, value});
    }
    case AtomicOp::USubCond: {
      const ValueId fits = at.compare(Predicate::Uge, old, value);
      return at.select(fits, at.binary(Op::Sub, old, value), old);
    }
    case AtomicOp::USubSat: return call(Intrinsic::USubSat);
    case AtomicOp::FAdd: return at.binary(Op::FAdd, old, value);
    case AtomicOp::FSub: return at.binary(Op::FSub, old, value);
    case AtomicOp::FMax: return call(Intrinsic::MaxNum);
    case AtomicOp::FMin: return call(Intrinsic::MinNum);
    case AtomicOp::FMaximum: return call(Intrinsic::Maximum);
    case AtomicOp::FMinimum: return call(Intrinsic::Minimum);
  }
  return kNoValue;
}

}  // namespace gcnisel::ir
