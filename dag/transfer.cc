#include "dag/transfer.h"

#include <algorithm>
#include <bit>

#include "dag/fold_floats.h"

namespace gcnisel::dag {
namespace {

uint64_t reverse_bits(uint64_t bits) {
  bits = (bits >> 1 & 0x5555555555555555) | (bits & 0x5555555555555555) << 1;
  bits = (bits >> 2 & 0x3333333333333333) | (bits & 0x3333333333333333) << 2;
  bits = (bits >> 4 & 0x0f0f0f0f0f0f0f0f) | (bits & 0x0f0f0f0f0f0f0f0f) << 4;
  return __builtin_bswap64(bits);
}

Facts facts_of_load(const Node& node) {
  const Access access = node.access();
  const unsigned width = node.width();
  if (!is_scalar(node.type)) return Facts::unknown(width);
  Facts loaded = Facts::unknown(8u * access.bytes);
  if (access.value_bits != 0) loaded = Facts::at_most(loaded.width, low_bits(access.value_bits));
  return access.sign_extends ? facts::sext(loaded, width) : facts::zext(loaded, width);
}

Facts facts_of_input(const Node& node) {
  const Input input = node.input();
  return Facts::of(node.width(), low_bits(input.align_log2) | (input.value_bits == 0 ? 0 : ~low_bits(input.value_bits)),
                   0);
}

// The high word of a sign extension is a node of its own, whose facts don't tell that it copies the low word's sign.
bool extends_sign(const Graph& graph, const Node& node) {
  const Node& low = graph[node.operands[0]];
  const Node& high = graph[node.operands[1]];
  const NodeId signed_as = low.op == Op::Ashr ? low.operands[0] : node.operands[0];
  const bool copies_sign = high.op == Op::Ashr &&
                           (high.operands[0] == node.operands[0] || high.operands[0] == signed_as) &&
                           graph[high.operands[1]].is_constant() && graph[high.operands[1]].payload == 31;
  const bool is_all_sign = node.operands[0] == node.operands[1] && low.facts.sign_bits == 32;
  return copies_sign || is_all_sign;
}

}  // namespace

std::optional<uint64_t> fold(const Graph& graph, const Node& node) {
  const unsigned width = graph[node.operands[0]].width();
  const uint64_t a = graph[node.operands[0]].payload;
  const uint64_t b = node.num_operands > 1 ? graph[node.operands[1]].payload : 0;
  const __int128 signed_a = sign_extend(a, width);
  const __int128 signed_b = sign_extend(b, width);
  const uint64_t sign = uint64_t{1} << (width - 1);
  switch (node.op) {
    case Op::Mul: return a * b;
    case Op::Umulhi: return static_cast<uint64_t>(static_cast<unsigned __int128>(a) * b >> width);
    case Op::Smulhi: return static_cast<uint64_t>(signed_a * signed_b >> width);
    case Op::Udiv: return b == 0 ? 0 : a / b;
    case Op::Urem: return b == 0 ? 0 : a % b;
    case Op::Sdiv: return b == 0 ? 0 : static_cast<uint64_t>(signed_a / signed_b);
    case Op::Srem: return b == 0 ? 0 : static_cast<uint64_t>(signed_a % signed_b);
    case Op::Fshr: {
      const unsigned amount = graph[node.operands[2]].payload % width;
      return amount == 0 ? b : b >> amount | a << (width - amount);
    }
    case Op::Smin: return signed_a < signed_b ? a : b;
    case Op::Smax: return signed_a < signed_b ? b : a;
    case Op::Umin: return std::min(a, b);
    case Op::Umax: return std::max(a, b);
    case Op::Abs: return signed_a < 0 ? -a : a;
    case Op::Ctpop: return std::popcount(a);
    case Op::Ctlz: return width - std::bit_width(a);
    case Op::Cttz: return std::min<unsigned>(width, std::countr_zero(a));
    case Op::Bswap: return __builtin_bswap64(a) >> (64 - width);
    case Op::Bitreverse: return reverse_bits(a) >> (64 - width);
    case Op::Fneg: return a ^ sign;
    case Op::Fabs: return a & ~sign;
    default: return fold_floats(graph, node);  // infer_facts is exact for the other integer operations.
  }
}

Facts infer_facts(const Graph& graph, const Node& node) {
  const auto in = [&](unsigned i) -> const Facts& { return graph[node.operands[i]].facts; };
  switch (node.op) {
    case Op::Input: return facts_of_input(node);
    case Op::Phi: return graph.phis[node.payload].facts;
    case Op::Load: return facts_of_load(node);
    case Op::Pair:
      if (extends_sign(graph, node)) return facts::sext(in(0), 64);
      [[fallthrough]];
    default: return facts_of_operation<Facts>(node.op, node.width(), in, (node.flags & kNoSignedWrap) != 0);
  }
}

}  // namespace gcnisel::dag
