#include "dag/transfer.h"

#include <algorithm>
#include <bit>

namespace gcnisel::dag {
namespace {

uint64_t reverse_bits(uint64_t bits) {
  bits = (bits >> 1 & 0x5555555555555555) | (bits & 0x5555555555555555) << 1;
  bits = (bits >> 2 & 0x3333333333333333) | (bits & 0x3333333333333333) << 2;
  bits = (bits >> 4 & 0x0f0f0f0f0f0f0f0f) | (bits & 0x0f0f0f0f0f0f0f0f) << 4;
  return __builtin_bswap64(bits);
}

// Only small integers, which convert exactly, so that the host's rounding mode plays no part.
std::optional<uint64_t> exact_float(__int128 value, Type type) {
  if (value < -(1 << 24) || value > 1 << 24) return std::nullopt;
  const auto small = static_cast<int32_t>(value);
  if (type == Type::I32) return std::bit_cast<uint32_t>(static_cast<float>(small));
  return std::bit_cast<uint64_t>(static_cast<double>(small));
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
Facts facts_of_pair(const Graph& graph, const Node& node) {
  const Node& low = graph[node.operands[0]];
  const Node& high = graph[node.operands[1]];
  const NodeId signed_as = low.op == Op::Ashr ? low.operands[0] : node.operands[0];
  const bool copies_sign = high.op == Op::Ashr &&
                           (high.operands[0] == node.operands[0] || high.operands[0] == signed_as) &&
                           graph[high.operands[1]].is_constant() && graph[high.operands[1]].payload == 31;
  const bool is_all_sign = node.operands[0] == node.operands[1] && low.facts.sign_bits == 32;
  return copies_sign || is_all_sign ? facts::sext(low.facts, 64) : facts::concat(low.facts, high.facts);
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
    case Op::Sitofp: return exact_float(signed_a, node.type);
    case Op::Uitofp: return exact_float(a, node.type);
    default: return std::nullopt;  // infer_facts is exact for the other integer operations.
  }
}

Facts infer_facts(const Graph& graph, const Node& node) {
  const unsigned width = node.width();
  const auto in = [&](unsigned i) -> const Facts& { return graph[node.operands[i]].facts; };
  const bool no_signed_wrap = (node.flags & kNoSignedWrap) != 0;
  switch (node.op) {
    case Op::Input: return facts_of_input(node);
    case Op::Phi: return graph.phis[node.payload].facts;
    case Op::Load: return facts_of_load(node);
    case Op::Pair: return facts_of_pair(graph, node);
    case Op::Pack: return facts::concat(in(0), in(1));
    case Op::Lo:
    case Op::Trunc: return facts::extract(in(0), 0, width);
    case Op::Hi: return facts::extract(in(0), 32, 32);
    case Op::Zext: return facts::zext(in(0), width);
    case Op::Sext: return facts::sext(in(0), width);
    case Op::SextInreg: return facts::sext(facts::extract(in(0), 0, static_cast<unsigned>(in(1).one)), width);
    case Op::Select: return facts::either(in(1), in(2));
    case Op::Add: return facts::add(in(0), in(1), no_signed_wrap);
    case Op::Sub: return facts::sub(in(0), in(1));
    case Op::Mul: return facts::mul(in(0), in(1), no_signed_wrap);
    case Op::Umulhi: return facts::umulhi(in(0), in(1));
    case Op::MulAddWide: return facts::add(facts::mul(facts::zext(in(0), 64), facts::zext(in(1), 64)), in(2));
    case Op::Udiv: return facts::udiv(in(0), in(1));
    case Op::Urem: return facts::urem(in(0), in(1));
    case Op::And: return facts::bit_and(in(0), in(1));
    case Op::Or: return facts::bit_or(in(0), in(1));
    case Op::Xor: return facts::bit_xor(in(0), in(1));
    case Op::Shl: return facts::shl(in(0), in(1));
    case Op::Lshr: return facts::lshr(in(0), in(1));
    case Op::Ashr: return facts::ashr(in(0), in(1));
    case Op::Smin: return facts::smin(in(0), in(1));
    case Op::Smax: return facts::smax(in(0), in(1));
    case Op::Umin: return facts::umin(in(0), in(1));
    case Op::Umax: return facts::umax(in(0), in(1));
    case Op::Abs: return facts::abs(in(0));
    case Op::Ctpop: return Facts::at_most(width, std::popcount(in(0).max()));
    case Op::Ctlz:
    case Op::Cttz: return Facts::at_most(width, in(0).width - (in(0).one != 0));
    case Op::Eq: return facts::eq(in(0), in(1));
    case Op::Ne: return facts::negate(facts::eq(in(0), in(1)));
    case Op::Ult: return facts::ult(in(0), in(1));
    case Op::Ule: return facts::negate(facts::ult(in(1), in(0)));
    case Op::Slt: return facts::slt(in(0), in(1));
    case Op::Sle: return facts::negate(facts::slt(in(1), in(0)));
    case Op::Fabs: return Facts::at_most(width, low_bits(width - 1));
    default: return Facts::unknown(width);
  }
}

uint64_t demanded_of_operand(const Graph& graph, const Node& node, unsigned operand, uint64_t demanded) {
  constexpr uint64_t kAll = ~uint64_t{0};
  const unsigned width = node.width();
  const uint64_t up_to_highest = low_bits(std::bit_width(demanded));
  // Only constants may narrow a demand: another operand's known bits could be among those that change.
  const auto constant = [&](unsigned i) {
    const Node& other = graph[node.operands[i]];
    return other.is_constant() ? std::optional(other.payload) : std::nullopt;
  };
  switch (node.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return up_to_highest;
    case Op::And: return operand == 0 ? demanded & constant(1).value_or(kAll) : demanded;
    case Op::Or: return operand == 0 ? demanded & ~constant(1).value_or(0) : demanded;
    case Op::Xor:
    case Op::Lo:
    case Op::Trunc:
    case Op::Zext: return demanded;
    case Op::Hi: return demanded << 32;
    case Op::Pair: return demanded >> 32 * operand;
    case Op::Pack: return demanded >> 16 * operand;
    case Op::Select: return operand == 0 ? kAll : demanded;
    case Op::Fshr: return operand == 2 ? width - 1 : kAll;
    case Op::SextInreg: return operand == 0 ? low_bits(static_cast<unsigned>(*constant(1))) : kAll;
    case Op::Store: return operand == 2 ? low_bits(8u * node.access().bytes) : kAll;
    case Op::Shl:
    case Op::Lshr:
    case Op::Ashr: {
      if (operand == 1) return width - 1;
      if (!constant(1)) return node.op == Op::Shl ? up_to_highest : kAll;
      const unsigned amount = *constant(1) % width;
      if (node.op == Op::Shl) return demanded >> amount;
      const bool needs_sign = node.op == Op::Ashr && (demanded & ~low_bits(width - amount)) != 0;
      return demanded << amount | uint64_t{needs_sign} << (width - 1);
    }
    default: return kAll;
  }
}

}  // namespace gcnisel::dag
