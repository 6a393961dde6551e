// A node of the DAG. Its operations are declared in rules/nodes.rules.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "dag/facts.h"
#include "dag/ops.h"
#include "ir/value.h"

namespace gcnisel::dag {

using NodeId = uint32_t;
using ir::BlockId;
inline constexpr NodeId kNoNode = ~NodeId{0};

// An I16 lies in the low half of a word, whose high half may hold anything. A Wide is a tuple of three or more words.
enum class Type : uint8_t { I1, I16, I32, I64, Wide, Chain };
inline constexpr unsigned kNumTypes = 6;

constexpr bool is_scalar(Type type) { return type != Type::Wide && type != Type::Chain; }
inline constexpr std::array<uint8_t, kNumTypes> kWidths = {1, 16, 32, 64, 64, 64};
constexpr unsigned width_of(Type type) { return kWidths[static_cast<size_t>(type)]; }
constexpr Type type_of_words(unsigned words) { return words == 1 ? Type::I32 : words == 2 ? Type::I64 : Type::Wide; }

// Where a promise is broken the value is poison: each use may see other bits, until a freeze picks some.
using Flags = uint16_t;
enum Flag : Flags {
  kNoUnsignedWrap = 1 << 0,
  kNoSignedWrap = 1 << 1,
  kInBounds = 1 << 2,  // Of an addition: the first operand and the sum point into the same object.
  kNoNans = 1 << 3,
  kNoSignedZeros = 1 << 4,
  kContract = 1 << 5,
  kApproximate = 1 << 6,
  kOneUlp = 1 << 7,   // It may be 1 ulp off.
  kFewUlps = 1 << 8,  // It may be 2.5 ulp off.
  kPoisonFlags = kNoUnsignedWrap | kNoSignedWrap | kInBounds,
};

// A part of an access. It is generic so that the prover can run it.
template <typename AnyAccess>
AnyAccess piece_of(const AnyAccess& whole, uint64_t offset, unsigned size) {
  AnyAccess part = whole;
  part.bytes = static_cast<uint8_t>(size);
  if (const auto zeros = static_cast<uint8_t>(std::countr_zero(offset)); zeros < whole.align_log2)
    part.align_log2 = zeros;
  if (size != whole.bytes) part.value_bits = 0;
  return part;
}

// The payload of a load, a store, an atomic or a fence.
struct Access {
  uint8_t bytes = 0;
  uint8_t align_log2 = 0;
  uint8_t flags = 0;  // ir::AccessFlag
  uint8_t object = 0;
  ir::AddressSpace space : 4 = ir::AddressSpace::Generic;
  ir::Ordering ordering : 4 = ir::Ordering::NotAtomic;
  ir::Scope scope : 6 = ir::Scope::System;
  bool is_bfloat : 1 = false;     // Of an atomic on 16-bit floats.
  bool sign_extends : 1 = false;  // Of a load of less than a word.
  ir::AtomicOp atomic_op = ir::AtomicOp::Xchg;
  uint8_t value_bits = 0;  // Of a load: unless 0, its value fits so many bits. Of an atomic: the width of an element.

  bool has(unsigned any) const { return (flags & any) != 0; }
  bool is_simple() const { return !has(ir::kVolatile) && ordering == ir::Ordering::NotAtomic; }
  // Its address is a node of the target's, and out of range it loads zero, whatever was stored.
  bool is_in_buffer() const { return space == ir::AddressSpace::BufferResource; }
  unsigned alignment() const { return 1u << align_log2; }
  uint64_t payload() const { return std::bit_cast<uint64_t>(*this); }
  Access piece(uint64_t offset, unsigned size) const { return piece_of(*this, offset, size); }
};

constexpr bool is_generic(Op op) { return op < Op::FirstTarget; }

// The payload of an input: a value that is in a register at entry.
struct Input {
  uint32_t place = 0;      // The target's name for the register.
  uint8_t value_bits = 0;  // Unless 0, it fits so many bits.
  uint8_t align_log2 = 0;
  uint16_t divergent = 0;

  uint64_t payload() const { return std::bit_cast<uint64_t>(*this); }
};

struct Node {
  // The key by which equal nodes are merged.
  Op op = Op::Undefined;
  Type type = Type::Chain;
  uint8_t num_operands = 0;
  Flags flags = 0;
  uint8_t words = 0;  // Of a Wide.
  bool divergent = false;
  std::array<NodeId, 4> operands{};
  uint64_t payload = 0;

  BlockId block = 0;
  // Estimates while a graph is being made, and exact once the Combiner has counted them.
  uint16_t uses = 1;
  bool only_added : 1 = false;
  bool only_addresses : 1 = false;  // Each user accesses memory there, or has this property too.
  uint8_t traits = 0;               // OpTrait: the first eight of its operation, and kEffect for an ordered load.

  Facts facts;

  std::span<const NodeId> inputs() const { return {operands.data(), num_operands}; }
  unsigned width() const { return width_of(type); }
  unsigned num_words() const { return type == Type::Wide ? words : type == Type::I64 ? 2 : 1; }
  bool has(uint8_t any_trait) const { return (traits & any_trait) != 0; }
  bool is_pure() const { return !has(kEffect | kConvergent | kOpaque); }
  bool is_constant() const { return op == Op::Constant; }
  Access access() const { return std::bit_cast<Access>(payload); }
  Input input() const { return std::bit_cast<Input>(payload); }
};
static_assert(sizeof(Node) == 64);

// Once uses have been counted.
inline bool is_needed(const Node& node) { return node.uses != 0 || (node.has(kEffect) && node.op != Op::PhiInput); }

inline Node make_node(Op op, Type type, std::initializer_list<NodeId> operands, Flags flags = 0, uint64_t payload = 0) {
  Node node;
  node.op = op;
  node.type = type;
  node.flags = flags;
  node.payload = payload;
  for (const NodeId operand : operands) node.operands[node.num_operands++] = operand;
  return node;
}

}  // namespace gcnisel::dag
