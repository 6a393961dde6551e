// An address that each iteration accesses is never poison, so the flags on its arithmetic hold, and widening commutes
// with it. The first address is the old computation on the counters' first values; the step is computed at the
// pointer's width.
#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"
#include "ir/prepare/scalar/bounds.h"

namespace gcnisel::ir {
namespace {

using Operands = Inserter::Operands;

constexpr int kMaxDepth = 8;
constexpr unsigned kMaxPointersInLoop = 8;  // Each takes registers for the whole loop.
constexpr unsigned kMultiplyCost = 4;
constexpr unsigned kLeastCostOfShortAddress = 4;  // A 32-bit base plus a scaled index is one instruction already.

class Reducer {
 public:
  Reducer(Context& context, Bounds& bounds, LoopId loop)
      : function_(context.function),
        cfg_(context.cfg()),
        loops_(context.loops()),
        bounds_(bounds),
        loop_(loop),
        at_(function_) {}

  bool run() {
    unsigned count = 0;
    for (BlockId block : loops_.blocks(loop_)) {
      if (loops_.loop_of(block) != loop_ || !loops_.dominates_latch(block)) continue;
      for (ValueId id : function_.instructions(block)) {
        if (accesses_memory(function_[id].op) && count < kMaxPointersInLoop) count += reduce(operand(id, 0));
      }
    }
    return count != 0;
  }

 private:
  ValueId operand(ValueId id, size_t index) { return function_.resolve(function_.operand(id, index)); }
  bool is_invariant(ValueId id) const { return !loops_.contains(loop_, function_[id].block); }

  // Whether the value, once widened, changes by the same amount in each iteration.
  bool is_affine(ValueId id, Widening widening, int depth) {
    if (is_invariant(id)) return true;
    if (depth == kMaxDepth) return false;
    const auto holds_for = [&](size_t index, Widening how) { return is_affine(operand(id, index), how, depth + 1); };
    const Op op = function_[id].op;
    cost_ += op == Op::Mul ? kMultiplyCost : op != Op::Phi;
    switch (op) {
      case Op::Phi: {
        if (function_[id].block != loops_.header(loop_)) return false;
        const ValueId next = function_.resolve(function_.phi_input(id, loops_.latch(loop_)));
        return function_[next].op == Op::Add && bounds_.commutes(next, widening) &&
               ((operand(next, 0) == id && is_invariant(operand(next, 1))) ||
                (operand(next, 1) == id && is_invariant(operand(next, 0))));
      }
      case Op::Gep: return holds_for(0, widening) && holds_for(1, widening);
      case Op::Add:
      case Op::Sub:
      case Op::Or: return bounds_.commutes(id, widening) && holds_for(0, widening) && holds_for(1, widening);
      case Op::Mul:
        return bounds_.commutes(id, widening) && (is_invariant(operand(id, 0)) || is_invariant(operand(id, 1))) &&
               holds_for(0, widening) && holds_for(1, widening);
      case Op::Shl:
        return bounds_.commutes(id, widening) && function_[operand(id, 1)].op == Op::Constant &&
               function_.constant_bits(operand(id, 1)) < 31 && holds_for(0, widening);
      case Op::SExt: return widening != Widening::Zero && holds_for(0, Widening::Sign);
      case Op::ZExt: return holds_for(0, bounds_.widening_of(id));
      default: return false;
    }
  }

  ValueId first_value(ValueId id) {
    if (is_invariant(id)) return id;
    if (function_[id].op == Op::Phi) return function_.phi_input(id, loops_.preheader(loop_));
    const ValueId copy = function_.clone(function_, id);
    for (uint32_t i = 0; i < function_[id].num_operands; ++i) {
      const ValueId first = first_value(operand(id, i));
      function_.operands(copy)[i] = first;
    }
    return at_.place(copy);
  }

  ValueId step_of(ValueId id, Widening widening, Type type) {
    if (is_invariant(id)) return function_.constant(type, 0);
    const auto step = [&](size_t index) { return step_of(operand(id, index), widening, type); };
    const Op op = function_[id].op;
    switch (op) {
      case Op::Phi: {
        const ValueId next = function_.resolve(function_.phi_input(id, loops_.latch(loop_)));
        return at_.resize(operand(next, operand(next, 0) == id), type, extension_for(widening));
      }
      case Op::Mul: {
        const size_t fixed = is_invariant(operand(id, 1));
        const ValueId factor = at_.resize(operand(id, fixed), type, extension_for(widening));
        return at_.binary(Op::Mul, step(1 - fixed), factor);
      }
      case Op::Shl: return at_.with_constant(Op::Shl, step(0), function_.constant_bits(operand(id, 1)));
      case Op::SExt:
      case Op::ZExt: return step_of(operand(id, 0), bounds_.widening_of(id), type);
      default: {
        const int64_t scale = op == Op::Gep ? function_[id].stride : 1;
        const ValueId left = step(0);
        return at_.binary(op == Op::Sub ? Op::Sub : Op::Add, left, at_.with_constant(Op::Mul, step(1), scale));
      }
    }
  }

  bool reduce(ValueId address) {
    while (function_[address].op == Op::Gep && function_[operand(address, 1)].op == Op::Constant)
      address = operand(address, 0);
    if (function_[address].op != Op::Gep || is_invariant(address)) return false;
    const Type type = function_.type_of(address);
    cost_ = 0;
    if (!is_affine(address, Widening::None, 0) || (type.bits() == 32 && cost_ < kLeastCostOfShortAddress)) return false;

    const BlockId preheader = loops_.preheader(loop_);
    const BlockId latch = loops_.latch(loop_);
    at_.move_before(function_.terminator(preheader));
    const ValueId first = first_value(address);
    const ValueId step = step_of(address, Widening::None, type.as_integer());
    const ValueId phi = at_.phi(loops_.header(loop_), type, Operands{first}, Operands{preheader});
    // A block that holds only the back edge should stay empty.
    const std::span<const BlockId> sources = cfg_.predecessors(latch);
    at_.move_before(
        function_.terminator(sources.size() == 1 && loops_.loop_of(sources[0]) == loop_ ? sources[0] : latch));
    function_.add_phi_inputs(phi, Operands{at_.gep(phi, step, 1)}, Operands{latch});
    function_.replace(address, phi);
    return true;
  }

  Function& function_;
  const Cfg& cfg_;
  const LoopNest& loops_;
  Bounds& bounds_;
  LoopId loop_;
  Inserter at_;
  unsigned cost_ = 0;  // Of the address at hand, in each iteration.
};

}  // namespace

bool reduce_strength(Context& context) {
  const LoopNest& loops = context.loops();
  Bounds bounds(context);
  bool changed = false;
  for (LoopId loop = 0; loop < loops.num_loops(); ++loop) changed |= Reducer(context, bounds, loop).run();
  return changed;
}

}  // namespace gcnisel::ir
