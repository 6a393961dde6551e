// A 64-bit division takes over a hundred instructions, and a 32-bit one about twenty. Most such divisions are of
// indices that would fit either, so a test comes first:
//
//   q = sdiv i64 a, b    ->    q = ((a | b) >> 32) == 0 ? zext(udiv(trunc a, trunc b)) : sdiv a, b
//
// The remainder of the same operands comes out of the same two branches.
#include <tuple>

#include "ir/hash_map.h"
#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

class DivisionBypasser {
 public:
  explicit DivisionBypasser(Context& context)
      : context_(context), function_(context.function), num_old_values_(function_.num_values()) {}

  bool run() {
    return expand_instructions(
        context_, [&](ValueId id) { return is_worth_a_test(id); },
        [&](Inserter& at, ValueId id) { return bypass(at, id); });
  }

 private:
  struct Results {
    ValueId quotient = kNoValue, remainder = kNoValue;
  };

  // The DAG narrows such a division without a test.
  bool is_plainly_short(ValueId id) const {
    const Value& value = function_[id];
    if (value.op == Op::Constant) return value.bits <= UINT32_MAX;
    return value.op == Op::ZExt && function_.type_of(function_.operand(id, 0)).bits() <= 32;
  }

  bool is_worth_a_test(ValueId id) const {
    if (id >= num_old_values_ || !is_division(function_[id].op) || function_.type_of(id) != kI64) return false;
    const ValueId dividend = function_.operand(id, 0), divisor = function_.operand(id, 1);
    const bool is_unsigned = function_[id].op == Op::UDiv || function_[id].op == Op::URem;
    if (is_constant(function_[divisor].op)) return false;
    if (is_plainly_short(dividend)) return !is_unsigned && !is_plainly_short(divisor);
    return !is_constant(function_[dividend].op);
  }

  ValueId bypass(Inserter& at, ValueId id) {
    const Op op = function_[id].op;
    const bool is_signed = op == Op::SDiv || op == Op::SRem;
    const ValueId dividend = function_.operand(id, 0), divisor = function_.operand(id, 1);
    if (at.block() != last_join_) results_.clear();  // Another block's results may not dominate this.
    Results& results = results_[{dividend, divisor, is_signed}];
    if (results.quotient == kNoValue) results = divide(at, dividend, divisor, is_signed);
    last_join_ = at.block();
    return op == Op::SDiv || op == Op::UDiv ? results.quotient : results.remainder;
  }

  static Results divide(Inserter& at, ValueId dividend, ValueId divisor, bool is_signed) {
    // The dividend may be poison, which no branch may depend on.
    const ValueId both = at.binary(Op::Or, at.unary(Op::Freeze, dividend), divisor);
    const ValueId high = at.resize(at.with_constant(Op::LShr, both, 32), kI32);
    const BlockId sides[] = {at.add_block(), at.add_block()};
    const BlockId join = at.add_block();
    at.branch(at.compare(Predicate::Eq, high, at.constant_like(high, 0)), sides[0], sides[1]);
    ValueId quotients[2], remainders[2];
    for (const int side : {0, 1}) {
      at.move_to(sides[side]);
      const Type type = side == 0 ? kI32 : kI64;
      const ValueId a = at.resize(dividend, type), b = at.resize(divisor, type);
      const bool keeps_sign = is_signed && side == 1;
      quotients[side] = at.resize(at.binary(keeps_sign ? Op::SDiv : Op::UDiv, a, b), kI64);
      remainders[side] = at.resize(at.binary(keeps_sign ? Op::SRem : Op::URem, a, b), kI64);
      at.branch(join);
    }
    at.move_to(join);
    return {at.phi(join, kI64, quotients, sides), at.phi(join, kI64, remainders, sides)};
  }

  Context& context_;
  Function& function_;
  const ValueId num_old_values_;
  BlockId last_join_ = kNoBlock;
  HashMap<std::tuple<ValueId, ValueId, bool>, Results> results_;
};

}  // namespace

bool bypass_long_divisions(Context& context) {
  return context.contents.long_divisions && DivisionBypasser(context).run();
}

}  // namespace gcnisel::ir
