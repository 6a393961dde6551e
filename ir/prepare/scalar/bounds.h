// Upper bounds of small integers, found on demand. They show that index arithmetic cannot wrap where its flags do not
// say.
#pragma once

#include <cstdint>

#include "ir/prepare/context.h"

namespace gcnisel::ir {

// How a value is widened to a pointer's width.
enum class Widening : uint8_t { None, Zero, Sign };

constexpr Op extension_for(Widening widening) { return widening == Widening::Sign ? Op::SExt : Op::ZExt; }

class Bounds {
 public:
  explicit Bounds(Context& context)
      : function_(context.function),
        cfg_(context.cfg()),
        bounds_(context.table<uint32_t>(function_.num_values(), kNotAsked)) {}

  // Whether an add, sub, mul, shl or `or` gives the same as exact arithmetic (a sum, for `or`) on its widened operands.
  bool commutes(ValueId id, Widening widening);

  // How a zext or sext may be taken to widen its operand.
  Widening widening_of(ValueId extension) const;

  unsigned trailing_zeros(ValueId id, int depth = 0) const;

 private:
  static constexpr uint32_t kNotAsked = ~uint32_t{0};
  static constexpr uint64_t kUnbounded = uint64_t{1} << 31;

  uint64_t bound(ValueId id, int depth);
  uint64_t find_bound(ValueId id, int depth);
  uint64_t bound_of_counter(ValueId phi) const;

  const Function& function_;
  const Cfg& cfg_;
  Scratch<uint32_t> bounds_;
};

}  // namespace gcnisel::ir
