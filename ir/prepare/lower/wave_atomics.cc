// Atomics of a wave's lanes on one address are served one after another. So the wave combines its operands first, and
// one lane goes to memory. Each lane then works out what it would have found, had the lanes gone in their order:
//
//   old = atomicrmw add p, 4    ->    if (rank == 0) first = atomicrmw add p, 4 * lanes
//                                     old = readfirstlane(first) + 4 * rank
//
// Operands that differ take a round of a loop each. That pays only for global memory, which all waves contend for, and
// is done only where nothing reads the result.
#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

bool is_counting(AtomicOp op) { return op == AtomicOp::Add || op == AtomicOp::Sub || op == AtomicOp::Xor; }

// Whether a second application of the same operand changes nothing.
bool is_idempotent(AtomicOp op) {
  return op == AtomicOp::And || op == AtomicOp::Or || op == AtomicOp::Max || op == AtomicOp::Min ||
         op == AtomicOp::UMax || op == AtomicOp::UMin;
}

class Candidates {
 public:
  Candidates(const Function& function, const Uniformity& uniformity)
      : function_(function), uniformity_(uniformity), is_used_(find_used_values(function)) {}

  bool is_used(ValueId id) const { return is_used_[id]; }
  bool is_uniform(ValueId id) const { return is_constant(function_[id].op) || !uniformity_.is_divergent(id); }

  bool contains(ValueId id) const {
    const Value& atomic = function_[id];
    if (id >= is_used_.size() || atomic.op != Op::AtomicRmw || atomic.access.has(kVolatile)) return false;
    if (atomic.type != kI32 && atomic.type != kI64) return false;
    if (!is_counting(atomic.atomic_op()) && !is_idempotent(atomic.atomic_op())) return false;
    const ValueId address = function_.operand(id, 0);
    const bool is_global = function_.type_of(address) == Type::pointer(AddressSpace::Global);
    // One generic address is a different place for each lane, if it is private.
    if (!is_uniform(address) || (!is_global && function_.type_of(address) != Type::pointer(AddressSpace::Local)))
      return false;
    return is_uniform(function_.operand(id, 1)) || (is_global && !is_used(id));
  }

 private:
  const Function& function_;
  const Uniformity& uniformity_;
  std::vector<uint8_t> is_used_;
};

ValueId value_found_by_lane(Inserter& at, AtomicOp op, ValueId first, ValueId operand, ValueId rank) {
  if (is_idempotent(op)) {
    const ValueId is_first = at.compare(Predicate::Eq, rank, at.constant_like(rank, 0));
    return at.select(is_first, first, apply_atomic(at, op, first, operand));
  }
  const ValueId times = op == AtomicOp::Xor ? at.with_constant(Op::And, rank, 1) : rank;
  return apply_atomic(at, op, first, at.binary(Op::Mul, operand, at.resize(times, at.function().type_of(operand))));
}

}  // namespace

bool has_atomics_to_combine(const PreparedFunction& prepared) {
  const Candidates candidates(prepared.function, prepared.uniformity);
  for (ValueId id = 0; id < prepared.function.num_values(); ++id) {
    if (candidates.contains(id)) return true;
  }
  return false;
}

bool combine_atomics(Context& context) {
  const Target* target = context.options.target;
  if (target == nullptr || context.uniformity == nullptr) return false;
  Function& function = context.function;
  const Candidates candidates(function, *context.uniformity);
  const auto wants = [&](ValueId id) { return candidates.contains(id); };
  return expand_instructions(context, wants, [&](Inserter& at, ValueId id) {
    const AtomicOp op = function[id].atomic_op();
    const Type type = function.type_of(id);
    const ValueId operand = function.operand(id, 1);
    const auto [total, rank] =
        target->combine_lanes(at, op == AtomicOp::Sub ? AtomicOp::Add : op, operand, candidates.is_uniform(operand));
    const ValueId single = function.clone(function, id);
    function.operands(single)[1] = total;
    const ValueId found =
        only_if(at, at.compare(Predicate::Eq, rank, at.constant_like(rank, 0)),
                candidates.is_used(id) ? function.poison(type) : kNoValue, [&] { return at.place(single); });
    if (found == kNoValue) return kNoValue;
    return value_found_by_lane(at, op, at.intrinsic(Intrinsic::ReadFirstLane, type, {found}), operand, rank);
  });
}

}  // namespace gcnisel::ir
