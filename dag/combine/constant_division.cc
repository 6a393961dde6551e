#include "dag/combine/constant_division.h"

#include "dag/combine/rewriter.h"

namespace gcnisel::dag {

NodeId Rewriter::udiv_by_constant(NodeId dividend, uint64_t divisor) {
  return udiv_by_reciprocal(*this, dividend, ir::Uint128{divisor});
}

NodeId Rewriter::sdiv_by_constant(NodeId dividend, uint64_t divisor) {
  return sdiv_by_reciprocal(*this, dividend, ir::Uint128{divisor});
}

}  // namespace gcnisel::dag
