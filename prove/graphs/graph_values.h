// What the nodes of a SymbolicGraph compute. A value is fixed when it is first asked for, so ask after the code has
// run.
//
// This file is trusted: beside the meanings of nodes.h, it says what tuples, loads and stores mean.
#pragma once

#include <functional>
#include <map>

#include "prove/graphs/symbolic_graph.h"
#include "prove/meanings/evaluator.h"

namespace gcnisel::prove {

class GraphValues {
 public:
  using Id = SymbolicId;

  explicit GraphValues(const SymbolicGraph& graph) : graph_(graph) {}

  const Setting& setting() const { return scene_.setting; }

  Value of(Id scalar);
  // The index has 32 bits. Beyond the node's end, and beside an i16, lie any bits.
  Value word(Id id, const Term& index);
  // Unless the original is poison, the result isn't, and has its value.
  Term refines(Id result, Id original);

  void assume(const Term& fact) { assumptions_.push_back(fact); }
  // Adds what the found nodes promise to the premise, and what the made ones need to the goal.
  Case state(const Term& goal);

 private:
  Value compute(Id scalar);
  Value word_of_join(const SymbolicNode& join, const Term& index);
  Value load(const SymbolicNode& load, const Term& first_byte, unsigned num_bytes);
  Value scalar_load(const SymbolicNode& load);
  Value memory_byte(Id chain, const SymbolicNode& load, const Term& offset);
  Term is_well_formed(const SymbolicGraph::Entry& entry);
  Term agrees_with_twin(const SymbolicGraph::Entry& entry);
  std::string describe(Id id) const;

  const SymbolicGraph& graph_;
  Scene scene_;
  Liberties liberties_;
  std::map<dag::NodeId, Value> scalars_;
  std::vector<Term> assumptions_;
};

// Runs code on a graph, and returns what must then hold; or nothing, if the code has left the graph alone.
using GraphCheck = std::function<std::optional<Term>(SymbolicGraph&, GraphValues&)>;

// A case for each way through the check.
Statement on_every_graph(const rules::Program& program, const GraphCheck& check);

}  // namespace gcnisel::prove
