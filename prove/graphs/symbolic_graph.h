// A graph that stands for all graphs, on which the compiler's generic code can run (see dag/any_node.h).
//
// Of a node, only the type is known at first. Each question about it forks the run (see terms/paths.h), and the graph
// grows to fit the answer. So the runs together cover all graphs, as deep as the code looks:
//
//   x.op == Op::Fneg     no: x stays opaque            yes: x is (fneg y), with a new opaque y
//   y == z               no: nothing follows           yes: they have one value
//
// Constants, flags, known bits and the fields of an access are terms. graph_values.h says what the nodes compute.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "isel/rules/program.h"
#include "prove/graphs/symbolic_node.h"

namespace gcnisel::prove {

// Forks the run, once for each.
template <typename T>
T one_of(const std::vector<T>& candidates) {
  for (size_t i = 0; i + 1 < candidates.size(); ++i) {
    if (decide(any_truth("choice"))) return candidates[i];
  }
  return candidates.back();
}

class SymbolicGraph {
 public:
  using Id = SymbolicId;
  using Bits = Symbolic<uint64_t>;

  struct Entry {
    SymbolicNode node;
    Described opaque;      // Its value while it has no operation, and its facts.
    bool is_made = false;  // By the code that is being proved. Otherwise it was found in the graph.
    std::optional<dag::Op> op = {};
    std::vector<dag::Op> other_ops = {};  // Those that it is known not to have.
    std::optional<Id> twin = {};          // A later node, which has turned out to be the same.
    std::vector<dag::NodeId> strangers = {};
    Term is_divergent = any_truth("divergent");
    Term is_in_vector = any_truth("in-vector");
  };

  explicit SymbolicGraph(const rules::Program& program) : program_(program) {}

  const rules::Program& program() const { return program_; }
  const std::deque<Entry>& entries() const { return entries_; }
  const Entry& entry(Id id) const { return entries_.at(id.index); }

  // ---- Nodes that the graph has at the start

  Id any_node(dag::Type type);
  // Each type must be one that the operation can have.
  Id any_node(dag::Op op, const std::vector<dag::Type>& types);
  Id any_load();

  // ---- What dag::Graph and dag::Queries answer

  const SymbolicNode& node(Id id) const { return entry(id).node; }
  const SymbolicNode& operator[](Id id) const { return node(id); }
  bool is_constant(Id id) const { return node(id).is_constant(); }
  bool is_constant(Id id, const Bits& bits) const { return is_constant(id) && decide((node(id).payload == bits).term); }
  bool is_divergent(Id id) const { return decide(entry(id).is_divergent); }
  bool in_vector(Id id) const { return decide(entry(id).is_in_vector); }

  // It gives any answer that the claim about dag::split_offset allows, and forks far less than that function.
  struct BaseAndOffset {
    Id base;
    Symbolic<int64_t> offset;
  };
  BaseAndOffset split_offset(Id address);

  // ---- What dag::Rewriter makes, without its rewrites

  Id make(dag::Op op, dag::Type type, const std::vector<Id>& operands, const Symbolic<dag::Flags>& flags = 0);
  Id constant(dag::Type type, const Bits& bits);
  Id i32(uint64_t bits) { return constant(dag::Type::I32, bits); }
  Id binary(dag::Op op, Id a, Id b) { return make(op, node(a).type, {a, b}); }
  Id with_constant(dag::Op op, Id a, const Bits& bits, dag::Flags flags = 0);
  Id word(Id value, const Symbolic<unsigned>& index);
  Id join(std::span<const Id> words);
  Id load(Id chain, Id address, const SymbolicAccess& access);

  // ---- The questions that fork

  bool has_op(Id id, dag::Op op);
  bool are_same(Id a, Id b);

 private:
  using Operands = std::vector<dag::Type>;

  Entry& edit(Id id) { return entries_.at(id.index); }
  bool can_have(dag::Op op, dag::Type type) const;
  std::vector<Operands> declared_operands(dag::Op op, dag::Type type) const;
  Operands choose_operands(dag::Op op, dag::Type type);
  void reveal(Id id, dag::Op op);
  void reveal_access(Id id);
  void attach(Id id, dag::Op op, const std::vector<Id>& operands);
  Id last_twin(Id id) const;

  const rules::Program& program_;
  std::deque<Entry> entries_;
  // Accesses whose addresses differ in width lie in different spaces, of which nothing is known in any case.
  std::optional<dag::Type> address_type_;
};

}  // namespace gcnisel::prove
