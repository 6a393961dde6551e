// The facts and the demanded bits of the target's operations, as dag/operation_transfer.h has them for generic ones.
#pragma once

#include <cstdint>

#include "dag/fact_operations.h"
#include "target/amdgpu/lower/target_ops.h"

namespace gcnisel::amdgpu {

template <typename F>
F facts_of_target_operation(dag::Op op, unsigned width, const auto& in) {
  namespace facts = dag::facts;
  const auto product = [&](unsigned bits, unsigned wide, auto extend) {
    return facts::mul(extend(facts::extract(in(0), 0, bits), wide), extend(facts::extract(in(1), 0, bits), wide));
  };
  if (op == node::MulU24) return product(24, 32, facts::zext<F>);
  if (op == node::MulI24) return product(24, 32, facts::sext<F>);
  if (op == node::MulhiU24) return facts::extract(product(24, 64, facts::zext<F>), 32, 32);
  if (op == node::MulAddWideSigned)
    return facts::add(facts::mul(facts::sext(in(0), 64), facts::sext(in(1), 64)), in(2));
  if (op == node::ToScalar) return in(0);
  // Each v_mbcnt adds at most 32.
  if (op == node::CountLanesInstruction) return facts::add(F::at_most(32, 32), in(1));
  return F::unknown(width);
}

inline uint64_t demanded_by_target_operation(dag::Op op) {
  const bool is_narrow = op == node::MulU24 || op == node::MulI24 || op == node::MulhiU24 || op == node::MulhiI24;
  return dag::low_bits(is_narrow ? 24 : 64);
}

}  // namespace gcnisel::amdgpu
