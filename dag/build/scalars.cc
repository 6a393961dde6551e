#include "dag/build/scalars.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gcnisel::dag {
namespace {

using ir::Predicate;

Type integer_type(unsigned bits) { return bits == 1 ? Type::I1 : bits <= 32 ? Type::I32 : Type::I64; }
unsigned container_bits(unsigned bits) { return std::max(32u, std::bit_ceil(bits)); }

}  // namespace

Type part_type(ir::Type type) {
  return type.is_float() && type.element_bits() == 16 ? Type::I16 : integer_type(type.element_bits());
}

Scalar Integers::constant(unsigned bits, ir::Uint128 value) {
  value &= ir::low_mask(bits);
  const NodeId low = dag_.constant(integer_type(bits), static_cast<uint64_t>(value));
  return {low, bits > 64 ? dag_.constant(Type::I64, static_cast<uint64_t>(value >> 64)) : kNoNode, bits};
}

Scalar Integers::result(NodeId low, unsigned bits) {
  if (bits == 1) low = dag_.compare(Op::Ne, dag_.with_constant(Op::And, low, 1), dag_.i32(0));
  return {low, kNoNode, bits};
}

NodeId Integers::widen(NodeId word, bool is_signed) {
  return dag_.make(Op::Pair, Type::I64, {word, is_signed ? dag_.with_constant(Op::Ashr, word, 31) : dag_.i32(0)});
}

NodeId Integers::fill_node(NodeId value, unsigned bits, bool is_signed) {
  const Type type = dag_.type_of(value);
  if (type == Type::I1) return dag_.make(is_signed ? Op::Sext : Op::Zext, Type::I32, {value});
  if (bits == width_of(type) || (is_signed && dag_.fits_signed(value, bits))) return value;
  if (!is_signed) return dag_.with_constant(Op::And, value, low_bits(bits));
  if (type == Type::I32) return dag_.with_constant(Op::SextInreg, value, bits);
  if (bits <= 32) return widen(fill_node(dag_.word(value, 0), bits, true), true);
  return dag_.make(Op::Pair, Type::I64, {dag_.word(value, 0), fill_node(dag_.word(value, 1), bits - 32, true)});
}

Scalar Integers::fill(Scalar a, bool is_signed) {
  if (a.is_split()) return {a.low, fill_node(a.high, a.bits - 64, is_signed), 128};
  return {fill_node(a.low, a.bits, is_signed), kNoNode, container_bits(a.bits)};
}

Scalar Integers::resize(Scalar a, unsigned bits, bool is_signed) {
  if (bits == a.bits) return a;
  if (bits < a.bits) {
    if (bits > 64) return {a.low, a.high, bits};
    return result(bits <= 32 ? dag_.word(a.low, 0) : a.low, bits);
  }
  Scalar wide = fill(a, is_signed);
  if (bits > 32 && wide.bits == 32) wide.low = widen(wide.low, is_signed);
  if (bits > 64 && !wide.is_split()) {
    wide.high = is_signed ? dag_.with_constant(Op::Ashr, wide.low, 63) : dag_.constant(Type::I64, 0);
  }
  wide.bits = bits;
  return wide;
}

Scalar Integers::add(Scalar a, Scalar b, Flags flags) {
  if (a.bits == 1) return bitwise(Op::Xor, a, b);
  const NodeId low = dag_.binary(Op::Add, a.low, b.low, a.is_native() ? flags : 0);
  if (!a.is_split()) return {low, kNoNode, a.bits};
  const NodeId carry = carry_word(dag_.compare(Op::Ult, low, a.low));
  return {low, dag_.binary(Op::Add, dag_.binary(Op::Add, a.high, b.high), carry), a.bits};
}

Scalar Integers::sub(Scalar a, Scalar b) {
  if (a.bits == 1) return bitwise(Op::Xor, a, b);
  const NodeId low = dag_.binary(Op::Sub, a.low, b.low);
  if (!a.is_split()) return {low, kNoNode, a.bits};
  const NodeId borrow = carry_word(dag_.compare(Op::Ult, a.low, b.low));
  return {low, dag_.binary(Op::Sub, dag_.binary(Op::Sub, a.high, b.high), borrow), a.bits};
}

Scalar Integers::mul(Scalar a, Scalar b, Flags flags) {
  if (a.bits == 1) return bitwise(Op::And, a, b);
  const NodeId low = dag_.binary(Op::Mul, a.low, b.low, a.is_native() ? flags : 0);
  if (!a.is_split()) return {low, kNoNode, a.bits};
  const NodeId first = dag_.binary(Op::Add, dag_.binary(Op::Umulhi, a.low, b.low), dag_.binary(Op::Mul, a.low, b.high));
  return {low, dag_.binary(Op::Add, first, dag_.binary(Op::Mul, a.high, b.low)), a.bits};
}

// Compares the product of the magnitudes with the largest one that fits.
NodeId Integers::split_product_overflows(Scalar a, Scalar b, bool is_signed) {
  Scalar largest = constant(128, ir::low_mask(a.bits - is_signed));
  if (is_signed) {
    const NodeId negative = is_negative(bitwise(Op::Xor, a, b));
    largest = select(negative, constant(128, ir::Uint128{1} << (a.bits - 1)), largest);
    a = abs(a);
    b = abs(b);
  }
  a = fill(a, false);
  b = fill(b, false);
  const auto is_set = [&](NodeId part) { return dag_.compare(Op::Ne, part, dag_.constant(Type::I64, 0)); };
  const Scalar product = mul(a, b);
  const NodeId tests[] = {
      dag_.binary(Op::And, is_set(a.high), is_set(b.high)),
      is_set(dag_.binary(Op::Umulhi, a.high, b.low)),
      is_set(dag_.binary(Op::Umulhi, a.low, b.high)),
      dag_.compare(Op::Ult, product.high, dag_.binary(Op::Umulhi, a.low, b.low)),
  };
  NodeId overflows = compare(Predicate::Ugt, product, largest);
  for (const NodeId test : tests) overflows = dag_.binary(Op::Or, overflows, test);
  return overflows;
}

Scalar Integers::divide(Op op, Scalar a, Scalar b) {
  const bool is_signed = op == Op::Sdiv || op == Op::Srem;
  const NodeId dividend = fill(a, is_signed).low;
  return result(dag_.binary(op, dividend, fill(b, is_signed).low), a.bits);
}

Scalar Integers::bitwise(Op op, Scalar a, Scalar b) {
  return {dag_.binary(op, a.low, b.low), a.is_split() ? dag_.binary(op, a.high, b.high) : kNoNode, a.bits};
}

Scalar Integers::select(NodeId condition, Scalar a, Scalar b) {
  return {dag_.select(condition, a.low, b.low), a.is_split() ? dag_.select(condition, a.high, b.high) : kNoNode,
          a.bits};
}

Scalar Integers::shift(Op op, Scalar a, NodeId amount) {
  if (a.bits == 1) return a;
  Scalar shifted = op == Op::Shl ? a : fill(a, op == Op::Ashr);
  shifted = a.is_split() ? shift_split(op, shifted, amount) : Scalar{dag_.binary(op, shifted.low, amount)};
  shifted.bits = a.bits;
  return shifted;
}

Scalar Integers::shift_split(Op op, Scalar a, NodeId amount) {
  const bool left = op == Op::Shl;
  const NodeId source = left ? a.low : a.high;  // The half that bits leave for the other.
  const NodeId sink = left ? a.high : a.low;
  const Op forth = left ? Op::Shl : Op::Lshr;
  const Op back = left ? Op::Lshr : Op::Shl;
  // In two steps, since an amount of zero must let nothing cross.
  const NodeId crossing = dag_.binary(back, dag_.with_constant(back, source, 1), dag_.invert(amount));
  const NodeId merged = dag_.binary(Op::Or, dag_.binary(forth, sink, amount), crossing);
  const NodeId shifted = dag_.binary(op, source, amount);
  const NodeId emptied = op == Op::Ashr ? dag_.with_constant(Op::Ashr, source, 63) : dag_.constant(Type::I64, 0);
  const NodeId far = dag_.compare(Op::Ne, dag_.with_constant(Op::And, amount, 64), dag_.i32(0));
  const NodeId new_source = dag_.select(far, emptied, shifted);
  const NodeId new_sink = dag_.select(far, shifted, merged);
  return left ? Scalar{new_source, new_sink} : Scalar{new_sink, new_source};
}

NodeId Integers::modulo_width(Scalar amount) {
  const unsigned bits = amount.bits;
  const Scalar filled = fill(amount, false);
  NodeId rest = dag_.word(dag_.with_constant(Op::Urem, filled.low, bits), 0);
  if (amount.is_split()) {
    const NodeId high_rest = dag_.word(dag_.with_constant(Op::Urem, filled.high, bits), 0);
    const auto weight = static_cast<uint64_t>((ir::Uint128{1} << 64) % bits);
    rest = dag_.binary(Op::Add, rest, dag_.with_constant(Op::Mul, high_rest, weight));
  }
  return amount.is_split() ? dag_.with_constant(Op::Urem, rest, bits) : rest;
}

Scalar Integers::funnel_shift(bool left, Scalar a, Scalar b, Scalar amount) {
  if (a.bits == 1) return left ? a : b;
  if (!a.is_native()) {
    const NodeId count = modulo_width(amount);
    const NodeId rest = dag_.binary(Op::Sub, dag_.i32(a.bits - 1), count);
    const Scalar upper = left ? shift(Op::Shl, a, count) : shift(Op::Shl, shift(Op::Shl, a, dag_.i32(1)), rest);
    const Scalar lower = left ? shift(Op::Lshr, shift(Op::Lshr, b, dag_.i32(1)), rest) : shift(Op::Lshr, b, count);
    return bitwise(Op::Or, upper, lower);
  }
  const auto fshr = [&](NodeId x, NodeId y, NodeId n) { return dag_.make(Op::Fshr, dag_.type_of(x), {x, y, n}); };
  const NodeId count = dag_.word(amount.low, 0);
  if (!left) return result(fshr(a.low, b.low, count), a.bits);
  if (a.low == b.low || (dag_.known_one(count) & (a.bits - 1)) != 0) {
    return result(fshr(a.low, b.low, dag_.binary(Op::Sub, dag_.i32(0), count)), a.bits);
  }
  const NodeId upper = dag_.with_constant(Op::Lshr, a.low, 1);
  const NodeId lower = fshr(a.low, b.low, dag_.i32(1));
  return result(fshr(upper, lower, dag_.invert(count)), a.bits);
}

Scalar Integers::extreme(Op op, Scalar a, Scalar b) {
  const bool is_signed = op == Op::Smin || op == Op::Smax;
  if (a.is_split() || a.bits == 1) {
    const NodeId less = compare(is_signed ? Predicate::Slt : Predicate::Ult, a, b);
    return op == Op::Smin || op == Op::Umin ? select(less, a, b) : select(less, b, a);
  }
  const NodeId first = fill(a, is_signed).low;
  return result(dag_.binary(op, first, fill(b, is_signed).low), a.bits);
}

Scalar Integers::abs(Scalar a) {
  if (!a.is_split()) return result(dag_.unary(Op::Abs, fill(a, true).low), a.bits);
  const NodeId negative = is_negative(a);
  return select(negative, sub(constant(a.bits, 0), a), a);
}

Scalar Integers::count_bits(Op op, Scalar a) {
  const unsigned spare = container_bits(a.bits) - a.bits;
  Scalar value = fill(a, false);
  if (op == Op::Cttz && spare != 0) value = bitwise(Op::Or, value, constant(value.bits, ir::Uint128{1} << a.bits));
  const auto count = [&](NodeId part) { return dag_.make(op, Type::I32, {part}); };
  NodeId total = count(value.low);
  if (a.is_split() && op == Op::Ctpop) {
    total = dag_.binary(Op::Add, total, count(value.high));
  } else if (a.is_split()) {
    const auto [first, second] = op == Op::Ctlz ? std::pair(value.high, value.low) : std::pair(value.low, value.high);
    const NodeId is_zero = dag_.compare(Op::Eq, first, dag_.constant(Type::I64, 0));
    const NodeId beyond = dag_.with_constant(Op::Add, count(second), 64);
    total = dag_.select(is_zero, beyond, count(first));
  }
  if (op == Op::Ctlz) total = dag_.with_constant(Op::Sub, total, spare);
  return resize(result(total, 32), a.bits, false);
}

Scalar Integers::reverse(Op op, Scalar a) {
  if (a.bits == 1) return a;
  const unsigned container = container_bits(a.bits);
  Scalar reversed = result(dag_.unary(op, a.low), container);
  if (a.is_split()) reversed = {dag_.unary(op, a.high), reversed.low, container};
  reversed = shift(Op::Lshr, reversed, dag_.i32(container - a.bits));
  reversed.bits = a.bits;
  return reversed;
}

NodeId Integers::compare(Predicate predicate, Scalar a, Scalar b) {
  if (a.bits == 1 && ir::is_equality(predicate)) {
    const NodeId differ = dag_.binary(Op::Xor, a.low, b.low);
    return predicate == Predicate::Ne ? differ : dag_.invert(differ);
  }
  Op op = Op::Eq;
  switch (predicate) {
    case Predicate::Ne: op = Op::Ne; break;
    case Predicate::Ugt: std::swap(a, b); [[fallthrough]];
    case Predicate::Ult: op = Op::Ult; break;
    case Predicate::Uge: std::swap(a, b); [[fallthrough]];
    case Predicate::Ule: op = Op::Ule; break;
    case Predicate::Sgt: std::swap(a, b); [[fallthrough]];
    case Predicate::Slt: op = Op::Slt; break;
    case Predicate::Sge: std::swap(a, b); [[fallthrough]];
    case Predicate::Sle: op = Op::Sle; break;
    default: break;
  }
  const bool is_signed = op == Op::Slt || op == Op::Sle;
  a = fill(a, is_signed);
  b = fill(b, is_signed);
  if (!a.is_split()) return dag_.compare(op, a.low, b.low);
  const NodeId by_high = dag_.compare(op, a.high, b.high);
  const NodeId by_low = dag_.compare(op == Op::Slt ? Op::Ult : op == Op::Sle ? Op::Ule : op, a.low, b.low);
  if (op == Op::Eq || op == Op::Ne) return dag_.binary(op == Op::Eq ? Op::And : Op::Or, by_high, by_low);
  return dag_.select(dag_.compare(Op::Eq, a.high, b.high), by_low, by_high);
}

NodeId Integers::field(std::span<const NodeId> words, unsigned first, unsigned count) {
  const NodeId word = words[first / 32];
  const unsigned shift = first % 32;
  if (shift == 0) return word;
  if (shift + count <= 32) return dag_.with_constant(Op::Lshr, word, shift);
  return dag_.make(Op::Fshr, Type::I32, {words[first / 32 + 1], word, dag_.i32(shift)});
}

// Whether the first lanes are the fields of the word that holds the first.
bool Integers::are_fields_of_one_word(std::span<const Scalar> lanes) const {
  const unsigned bits = lanes[0].bits;
  if ((bits != 8 && bits != 16) || lanes.size() < 32 / bits) return false;
  for (unsigned i = 1; i < 32 / bits; ++i) {
    const Node& field = dag_.node(lanes[i].low);
    if (field.op != Op::Lshr || field.operands[0] != lanes[0].low || !dag_.is_constant(field.operands[1], i * bits))
      return false;
  }
  return true;
}

// A word of the first four lanes by permutations, each of which takes in one more word's bytes; or kNoNode where
// shifting them into place takes no more.
NodeId Integers::gather_bytes(std::span<const Scalar> lanes) {
  constexpr unsigned kBytes = 4, kShiftsIntoPlace = 3;
  if (!has_byte_permutation || lanes[0].bits != 8 || lanes.size() < kBytes) return kNoNode;
  struct Origin {
    NodeId word;
    unsigned byte;
  };
  std::array<Origin, kBytes> origins{};
  absl::InlinedVector<NodeId, kBytes> words;
  unsigned num_extractions = 0;
  for (unsigned i = 0; i < kBytes; ++i) {
    const Node& lane = dag_.node(lanes[i].low);
    if (!lane.divergent) return kNoNode;
    const bool is_field =
        lane.op == Op::Lshr && dag_.is_constant(lane.operands[1]) && dag_.node(lane.operands[1]).payload % 8 == 0;
    origins[i] = is_field ? Origin{lane.operands[0], static_cast<unsigned>(dag_.node(lane.operands[1]).payload / 8)}
                          : Origin{lanes[i].low, 0};
    num_extractions += is_field || (i + 1 < kBytes && !dag_.fits_unsigned(lanes[i].low, 8));
    if (std::ranges::count(words, origins[i].word) == 0) words.push_back(origins[i].word);
  }
  if (words.size() == 1) words.push_back(words[0]);
  const size_t cost_with_a_constant = words.size();
  if (cost_with_a_constant >= kShiftsIntoPlace + num_extractions) return kNoNode;

  NodeId gathered = words[0];
  for (size_t next = 1; next < words.size(); ++next) {
    uint64_t choices = 0;
    for (unsigned i = 0; i < kBytes; ++i) {
      const bool is_in_first_word = next == 1 && origins[i].word == words[0];
      const unsigned choice = is_in_first_word                 ? origins[i].byte
                              : origins[i].word == words[next] ? kBytes + origins[i].byte
                                                               : i;
      choices |= choice << 8 * i;
    }
    gathered = dag_.make(Op::Permute, Type::I32, {words[next], gathered, dag_.i32(choices)});
  }
  return gathered;
}

Words Integers::to_words(std::span<const Scalar> scalars) {
  Words words;
  if (dag_.type_of(scalars[0].low) == Type::I16) {
    for (size_t i = 0; i < scalars.size(); i += 2) {
      words.push_back(i + 1 < scalars.size() ? dag_.make(Op::Pack, Type::I32, {scalars[i].low, scalars[i + 1].low})
                                             : dag_.make(Op::Zext, Type::I32, {scalars[i].low}));
    }
    return words;
  }
  const unsigned total = scalars[0].bits * static_cast<unsigned>(scalars.size());
  unsigned position = 0;
  for (size_t lane = 0; lane < scalars.size(); ++lane) {
    const Scalar& scalar = scalars[lane];
    const std::span<const Scalar> rest = scalars.subspan(lane);
    if (const NodeId word = position % 32 != 0             ? kNoNode
                            : are_fields_of_one_word(rest) ? scalar.low
                                                           : gather_bytes(rest);
        word != kNoNode) {
      words.push_back(word);
      position += 32;
      lane += 32 / scalar.bits - 1;
      continue;
    }
    if (scalar.bits == 16 && lane + 1 < scalars.size()) {
      const NodeId low = dag_.make(Op::Trunc, Type::I16, {scalar.low});
      words.push_back(dag_.make(Op::Pack, Type::I32, {low, dag_.make(Op::Trunc, Type::I16, {scalars[++lane].low})}));
      position += 32;
      continue;
    }
    for (unsigned done = 0; done < scalar.bits; done += 32) {
      const unsigned count = std::min(32u, scalar.bits - done);
      const unsigned shift = position % 32;
      position += count;
      NodeId piece = dag_.word(done < 64 ? operand(scalar) : scalar.high, done / 32 % 2);
      if (position != total && position % 32 != 0) {
        // A poison lane's facts may be false. If they dropped its mask, it would spill into the next lane.
        if (dag_.may_be_poison(piece)) piece = dag_.unary(Op::Freeze, piece);
        piece = fill_node(piece, count, false);
      }
      if (shift == 0) {
        words.push_back(piece);
        continue;
      }
      words.back() = dag_.binary(Op::Or, words.back(), dag_.with_constant(Op::Shl, piece, shift));
      if (shift + count > 32) words.push_back(dag_.with_constant(Op::Lshr, piece, 32 - shift));
    }
  }
  return words;
}

void Integers::from_words(std::span<const NodeId> words, ir::Type type, Scalars& scalars) {
  const unsigned bits = type.element_bits();
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const auto piece = [&](unsigned done) {
      return done < bits ? field(words, lane * bits + done, std::min(32u, bits - done)) : dag_.i32(0);
    };
    const auto two_pieces = [&](unsigned done) {
      return dag_.make(Op::Pair, Type::I64, {piece(done), piece(done + 32)});
    };
    if (part_type(type) == Type::I16) {
      scalars.push_back({dag_.make(Op::Trunc, Type::I16, {piece(0)}), kNoNode, bits});
    } else if (bits <= 32) {
      scalars.push_back(result(piece(0), bits));
    } else {
      scalars.push_back({two_pieces(0), bits > 64 ? two_pieces(64) : kNoNode, bits});
    }
  }
}

}  // namespace gcnisel::dag
