#include "dag/fold_floats.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace gcnisel::dag {
namespace {

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;

// The least normal number is left out too: it may be a denormal that was rounded up.
template <typename Float>
bool is_ordinary(Float value) {
  return value == 0 || std::abs(value) > std::numeric_limits<Float>::min();
}

template <typename Float>
std::optional<uint64_t> bits_if_ordinary(Float value) {
  if (!is_ordinary(value)) return std::nullopt;
  return std::bit_cast<BitsOf<Float>>(value);
}

template <typename Integer>
std::optional<uint64_t> to_float(Integer value, Type type) {
  return type == Type::I32 ? bits_if_ordinary(static_cast<float>(value)) : bits_if_ordinary(static_cast<double>(value));
}

std::optional<uint64_t> to_integer(double value, bool is_signed, unsigned width) {
  const double whole = std::trunc(value), limit = std::ldexp(1.0, static_cast<int>(width - is_signed));
  if (whole >= limit || whole < (is_signed ? -limit : 0)) return std::nullopt;
  return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole);
}

template <typename Float>
std::optional<uint64_t> fold_arithmetic(const Graph& graph, const Node& node) {
  std::array<Float, 3> values{};
  for (unsigned i = 0; i < std::min(node.op == Op::Fcmp ? 2u : 3u, unsigned{node.num_operands}); ++i) {
    values[i] = std::bit_cast<Float>(static_cast<BitsOf<Float>>(graph[node.operands[i]].payload));
    if (!is_ordinary(values[i])) return std::nullopt;
  }
  const auto [a, b, c] = values;
  const bool is_below = a < b || (a == b && std::signbit(a));
  switch (node.op) {
    case Op::Fadd: return bits_if_ordinary(a + b);
    case Op::Fmul: return bits_if_ordinary(a * b);
    case Op::Fma: return bits_if_ordinary(std::fma(a, b, c));
    case Op::Fdiv: return bits_if_ordinary(a / b);
    case Op::Fsqrt: return bits_if_ordinary(std::sqrt(a));
    case Op::Fmin: return bits_if_ordinary(is_below ? a : b);
    case Op::Fmax: return bits_if_ordinary(is_below ? b : a);
    case Op::Fcanonicalize: return bits_if_ordinary(a);
    case Op::Ffloor: return bits_if_ordinary(std::floor(a));
    case Op::Fceil: return bits_if_ordinary(std::ceil(a));
    case Op::Ftrunc: return bits_if_ordinary(std::trunc(a));
    case Op::Frint: return bits_if_ordinary(std::nearbyint(a));
    case Op::Fround: return bits_if_ordinary(std::round(a));
    case Op::Fcmp: return graph[node.operands[2]].payload >> (a == b ? 0 : a > b ? 1 : 2) & 1;
    case Op::F32ToF64: return bits_if_ordinary(static_cast<double>(a));
    case Op::F64ToF32: return bits_if_ordinary(static_cast<float>(a));
    case Op::Fptosi: return to_integer(a, true, node.width());
    case Op::Fptoui: return to_integer(a, false, node.width());
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<uint64_t> fold_floats(const Graph& graph, const Node& node) {
  const Node& first = graph[node.operands[0]];
  if (node.op == Op::Sitofp) return to_float(sign_extend(first.payload, first.width()), node.type);
  if (node.op == Op::Uitofp) return to_float(first.payload, node.type);
  if (first.type == Type::I32) return fold_arithmetic<float>(graph, node);
  return first.type == Type::I64 ? fold_arithmetic<double>(graph, node) : std::nullopt;
}

}  // namespace gcnisel::dag
