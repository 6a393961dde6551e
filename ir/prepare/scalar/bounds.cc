#include "ir/prepare/scalar/bounds.h"

#include <algorithm>
#include <bit>

namespace gcnisel::ir {
namespace {

constexpr int kMaxDepth = 12;

}  // namespace

bool Bounds::commutes(ValueId id, Widening widening) {
  if (function_[id].op == Op::Or) return function_[id].has(kDisjoint);
  return widening == Widening::None || function_[id].has(widening == Widening::Sign ? kNsw : kNuw) ||
         bound(id, 0) < kUnbounded;
}

Widening Bounds::widening_of(ValueId extension) const {
  // Either will do for an operand that is not negative, so take the one that its flags allow.
  const bool is_either = function_[extension].has(kNonNegative);
  const bool prefers_sign = is_either && !function_[function_.operand(extension, 0)].has(kNuw | kDisjoint);
  return function_[extension].op == Op::SExt || prefers_sign ? Widening::Sign : Widening::Zero;
}

unsigned Bounds::trailing_zeros(ValueId id, int depth) const {
  constexpr int kMaxWalkDepth = 5;
  constexpr unsigned kMostZeros = 16;
  const Value& value = function_[id];
  if (value.op == Op::Constant) return std::min<unsigned>(std::countr_zero(value.bits), kMostZeros);
  if (depth == kMaxWalkDepth) return 0;
  const auto of = [&](size_t index) { return trailing_zeros(function_.operand(id, index), depth + 1); };
  switch (value.op) {
    case Op::Trunc:
    case Op::ZExt:
    case Op::SExt: return of(0);
    case Op::Add:
    case Op::Sub:
    case Op::Or: return std::min(of(0), of(1));
    case Op::And: return std::max(of(0), of(1));
    case Op::Mul: return std::min(of(0) + of(1), kMostZeros);
    case Op::Shl: {
      const Value& amount = function_[function_.operand(id, 1)];
      const uint64_t added = amount.op == Op::Constant ? std::min<uint64_t>(amount.bits, kMostZeros) : 0;
      return std::min(of(0) + static_cast<unsigned>(added), kMostZeros);
    }
    default: return 0;
  }
}

// The largest value that it can have, or kUnbounded, as any instruction of less than 32 bits is.
uint64_t Bounds::bound(ValueId id, int depth) {
  if (function_[id].op == Op::Constant)
    return static_cast<uint64_t>(std::min<Uint128>(function_.constant_bits(id), kUnbounded));
  const Type type = function_.type_of(id);
  if (id >= bounds_.size() || depth > kMaxDepth || !type.is_scalar() || type.bits() < 32) return kUnbounded;
  if (bounds_[id] == kNotAsked) bounds_[id] = static_cast<uint32_t>(std::min(find_bound(id, depth), kUnbounded));
  return bounds_[id];
}

uint64_t Bounds::find_bound(ValueId id, int depth) {
  const Value& value = function_[id];
  if (value.op == Op::Intrinsic && dimension_of(value.call.intrinsic, kWorkItemIds)) {
    return function_.signature.attributes.max_work_group_size - 1;
  }
  if (const Range* range = function_.range_of(id)) return range->lower < range->upper ? range->upper - 1 : kUnbounded;
  if (value.op == Op::Phi) return bound_of_counter(id);
  if (value.op != Op::ZExt && !is_integer_binary(value.op)) return kUnbounded;

  const uint64_t left = bound(function_.operand(id, 0), depth + 1);
  if (value.op == Op::ZExt) {
    return static_cast<uint64_t>(std::min<Uint128>(left, low_mask(function_.type_of(function_.operand(id, 0)).bits())));
  }
  const uint64_t right = bound(function_.operand(id, 1), depth + 1);
  const bool is_shift_known = function_[function_.operand(id, 1)].op == Op::Constant && right < 32;
  switch (value.op) {
    case Op::Add:
    case Op::Or:
    case Op::Xor: return left + right;
    case Op::Mul: return left * right;
    case Op::And: return std::min(left, right);
    case Op::URem: return right;
    case Op::UDiv: return left;
    case Op::Shl: return is_shift_known ? left << right : kUnbounded;
    case Op::LShr: return is_shift_known && left < kUnbounded ? left >> right : left;
    default: return kUnbounded;
  }
}

// Of a phi that starts at a constant and grows by a constant for as long as it is below a constant.
uint64_t Bounds::bound_of_counter(ValueId phi) const {
  const auto small_constant = [&](ValueId id) {
    return function_[id].op == Op::Constant
               ? static_cast<uint64_t>(std::min<Uint128>(function_.constant_bits(id), kUnbounded))
               : kUnbounded;
  };
  if (function_[phi].num_operands != 2) return kUnbounded;
  const size_t back = function_[function_.operand(phi, 0)].op == Op::Constant;
  const ValueId next = function_.operand(phi, back);
  if (function_[next].op != Op::Add || function_.operand(next, 0) != phi) return kUnbounded;
  const uint64_t first = small_constant(function_.operand(phi, 1 - back));
  const uint64_t step = small_constant(function_.operand(next, 1));

  const BlockId latch = function_.extras(phi)[back];
  if (cfg_.predecessors(latch).size() != 1) return kUnbounded;
  const ValueId branch = function_.terminator(cfg_.predecessors(latch)[0]);
  if (function_[branch].op != Op::CondBr) return kUnbounded;
  const ValueId test = function_.operand(branch, 0);
  if (function_[test].op != Op::ICmp || function_.operand(test, 0) != next) return kUnbounded;
  const uint64_t limit = small_constant(function_.operand(test, 1));
  if (first >= limit || step == 0 || limit + step >= kUnbounded) return kUnbounded;

  const Predicate predicate = function_[test].predicate();
  const bool goes_on_if = function_.extras(branch)[0] == latch;
  const bool stops_at_limit = predicate == (goes_on_if ? Predicate::Ne : Predicate::Eq) && (limit - first) % step == 0;
  return stops_at_limit || (goes_on_if && (predicate == Predicate::Ult || predicate == Predicate::Slt)) ? limit - 1
                                                                                                        : kUnbounded;
}

}  // namespace gcnisel::ir
