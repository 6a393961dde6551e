// The IR's scalars of any width in terms of the DAG's few types.
#pragma once

#include <span>

#include "absl/container/inlined_vector.h"
#include "dag/combine/rewriter.h"
#include "ir/value.h"

namespace gcnisel::dag {

// An i1 is an I1, and a 16-bit float an I16. Any other integer lies in the low bits of an I32, an I64 or two I64s, and
// the bits above it may be anything: known bits and demanded bits remove most of the masks that this calls for.
struct Scalar {
  NodeId low = kNoNode;
  NodeId high = kNoNode;
  unsigned bits = 0;

  bool is_split() const { return bits > 64; }
  bool is_native() const { return bits == 32 || bits == 64; }
};

using Scalars = absl::InlinedVector<Scalar, 16>;
using Words = absl::InlinedVector<NodeId, 16>;

// The type of a scalar's `low`, and of its `high` if it has one.
Type part_type(ir::Type type);

class Integers {
 public:
  explicit Integers(Rewriter& rewriter) : dag_(rewriter) {}

  bool has_byte_permutation = false;  // Whether the target selects Op::Permute.

  Scalar constant(unsigned bits, ir::Uint128 value);
  Scalar resize(Scalar a, unsigned bits, bool is_signed);
  // The same value, with all the bits of its nodes defined. An i1 becomes an I32.
  Scalar fill(Scalar a, bool is_signed);

  Scalar add(Scalar a, Scalar b, Flags flags = 0);
  Scalar sub(Scalar a, Scalar b);
  Scalar mul(Scalar a, Scalar b, Flags flags = 0);
  NodeId split_product_overflows(Scalar a, Scalar b, bool is_signed);
  Scalar divide(Op op, Scalar a, Scalar b);  // Of at most 64 bits.
  Scalar bitwise(Op op, Scalar a, Scalar b);
  Scalar shift(Op op, Scalar a, NodeId amount);

  Scalar funnel_shift(bool left, Scalar a, Scalar b, Scalar amount);
  Scalar select(NodeId condition, Scalar a, Scalar b);
  Scalar extreme(Op op, Scalar a, Scalar b);  // Smin, Smax, Umin or Umax.
  Scalar abs(Scalar a);
  Scalar count_bits(Op op, Scalar a);  // Ctpop, Ctlz or Cttz.
  Scalar reverse(Op op, Scalar a);     // Bswap or Bitreverse.
  NodeId compare(ir::Predicate predicate, Scalar a, Scalar b);
  NodeId is_negative(Scalar a) { return compare(ir::Predicate::Slt, a, constant(a.bits, 0)); }

  // Lays scalars end to end, the first lowest. The bits past the last may be anything.
  Words to_words(std::span<const Scalar> scalars);
  void from_words(std::span<const NodeId> words, ir::Type type, Scalars& scalars);
  // The bits from `first` on, in the low `count` bits of an I32.
  NodeId field(std::span<const NodeId> words, unsigned first, unsigned count);

 private:
  bool are_fields_of_one_word(std::span<const Scalar> lanes) const;
  NodeId gather_bytes(std::span<const Scalar> lanes);
  NodeId operand(Scalar a) { return a.bits == 1 ? dag_.make(Op::Zext, Type::I32, {a.low}) : a.low; }
  Scalar result(NodeId low, unsigned bits);
  NodeId fill_node(NodeId value, unsigned bits, bool is_signed);
  NodeId widen(NodeId word, bool is_signed);
  NodeId carry_word(NodeId carry) { return widen(dag_.make(Op::Zext, Type::I32, {carry}), false); }
  NodeId modulo_width(Scalar amount);
  Scalar shift_split(Op op, Scalar a, NodeId amount);

  Rewriter& dag_;
};

}  // namespace gcnisel::dag
