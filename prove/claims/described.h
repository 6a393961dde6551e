// Known bits and sign bits as terms, and what they say of a value.
#pragma once

#include <functional>
#include <string>

#include "dag/facts.h"
#include "prove/claim.h"
#include "prove/meanings/nodes.h"
#include "prove/terms/symbolic.h"

namespace gcnisel::prove {

using SymbolicFacts = dag::BasicFacts<SymbolicValues>;

// Any value, and any facts that are true of it.
struct Described {
  Described(const std::string& name, unsigned width);

  Term is_consistent() const;
  void show_in(Case& query) const;

  Value value;
  SymbolicFacts facts;
};

// The facts keep within their width, and are true of the value unless that is poison.
Term describes(const SymbolicFacts& facts, const Value& value);

// The same in parts, which the solver finds far easier one after another: the form, the known bits, the sign bits.
std::vector<Step> steps_to_describe(const SymbolicFacts& facts, const Value& value);

// Runs code that branches on facts.
SymbolicFacts merge_facts(const std::function<SymbolicFacts()>& run);

void show_facts(Case& query, const std::string& name, const SymbolicFacts& facts);

}  // namespace gcnisel::prove
