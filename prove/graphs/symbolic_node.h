// A node of a SymbolicGraph, with those members of dag::Node that generic code may use.
#pragma once

#include <array>
#include <span>

#include "dag/node.h"
#include "prove/claims/described.h"

namespace gcnisel::prove {

class SymbolicGraph;

// Comparing two forks the run: they may be one node, or not.
struct SymbolicId {
  static constexpr dag::NodeId kUnread = dag::kNoNode - 1;  // An operand of an operation that is not known yet.

  SymbolicId(dag::NodeId index = kUnread, SymbolicGraph* graph = nullptr) : index(index), graph(graph) {}
  friend bool operator==(const SymbolicId& a, const SymbolicId& b);

  dag::NodeId index;
  SymbolicGraph* graph;
};

// Comparing it with an operation forks the run. Where they are equal, the node gets its operands.
struct SymbolicOp {
  bool operator==(dag::Op op) const;

  SymbolicId node;
};

struct SymbolicSpace {
  Truth operator!=(const SymbolicSpace& other) const { return Truth(term != other.term); }

  Term term = any_bits("space", 4);
};

template <typename T>
Symbolic<T> any_number(const std::string& name) {
  return Symbolic<T>(any_bits(name, 8 * sizeof(T)));
}

struct SymbolicAccess {
  Truth is_simple() const { return is_plain; }
  Truth is_in_buffer() const { return Truth(space.term == static_cast<int>(ir::AddressSpace::BufferResource)); }

  Symbolic<uint8_t> bytes = any_number<uint8_t>("bytes");
  Symbolic<uint8_t> align_log2 = any_number<uint8_t>("align-log2");
  Symbolic<uint8_t> object = any_number<uint8_t>("object");
  Symbolic<uint8_t> value_bits = any_number<uint8_t>("value-bits");
  SymbolicSpace space;
  Truth sign_extends = Truth(any_truth("sign-extends"));
  Truth is_plain = Truth(any_truth("is-simple"));
};

struct SymbolicNode {
  unsigned width() const { return dag::width_of(type); }
  bool is_constant() const { return op == dag::Op::Constant; }
  std::span<const SymbolicId> inputs() const { return {operands.data(), num_operands}; }
  SymbolicAccess access() const { return given_access.value(); }
  Symbolic<unsigned> num_words() const {
    return type == dag::Type::Wide ? Symbolic<unsigned>(words) : type == dag::Type::I64 ? 2u : 1u;
  }

  SymbolicOp op;
  dag::Type type;
  SymbolicFacts facts;
  unsigned num_operands = 0;
  std::array<SymbolicId, 4> operands = {};
  Symbolic<uint64_t> payload = any_number<uint64_t>("payload");
  Symbolic<dag::Flags> flags = any_number<dag::Flags>("flags");
  Symbolic<uint8_t> words = any_number<uint8_t>("words");
  Symbolic<uint16_t> uses = any_number<uint16_t>("uses");
  std::optional<SymbolicAccess> given_access = {};  // Of a load or a store.
};

}  // namespace gcnisel::prove
