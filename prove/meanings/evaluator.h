// Gives the expressions of the rule language their values as terms.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "dag/ops.h"
#include "isel/rules/program.h"
#include "prove/meanings/machine.h"
#include "prove/meanings/nodes.h"

namespace gcnisel::prove {

// The operations and widths at which a rule relies on the C++ that divides by a constant.
using Divisions = std::set<std::pair<dag::Op, unsigned>>;

// All that one use of a rule shares with the promises and the meanings that it calls on.
struct Scene {
  // An answer of the compiler to a guard.
  struct Reply {
    const rules::External* function;
    std::string arguments;
    Term value;
  };

  Setting setting;
  std::optional<Value> root;
  std::optional<Machine> machine;  // For a select rule.
  Term is_scalar = any_truth("scalar");
  Term demanded = any_bits("demanded", 64);

  std::vector<Reply> replies;
  std::vector<Term> facts;       // What the replies promise.
  std::vector<Term> made_flags;  // Of the nodes that the result makes.
  std::deque<Liberties> made_liberties;
  Divisions divisions;
  std::vector<Shown> shown;
};

// An int, a node, or the results of an instruction.
using Evaluated = std::variant<std::monostate, Term, Value, std::vector<Operand>>;

class Evaluator {
 public:
  // `widths` has those of the rule's type slots.
  Evaluator(Scene& scene, const rules::Rule& rule, std::vector<unsigned> widths)
      : scene_(scene), widths_(std::move(widths)), variables_(rule.variables.size()) {}
  Evaluator(Scene& scene, const rules::Rule& rule, const rules::Typing& typing);

  unsigned width(rules::TypeSlot slot) const;
  Evaluated& variable(rules::VariableId id) { return variables_[id]; }

  // An `if` between nodes or operands forks the run.
  Evaluated evaluate(const rules::Expression& expression);
  Term condition(const rules::Expression& expression);

 private:
  Term integer(const rules::Expression& expression) { return std::get<Term>(evaluate(expression)); }
  Value node(const rules::Expression& expression) { return std::get<Value>(evaluate(expression)); }
  Operand operand(const rules::Expression& expression) {
    return std::get<std::vector<Operand>>(evaluate(expression)).at(0);
  }

  Term apply_operator(const rules::Expression& expression);
  Evaluated choose(const rules::Expression& expression);
  void bind(const rules::Expression& let);
  Value make(const rules::Expression& expression);
  std::vector<Operand> emit(const rules::Expression& expression);
  Evaluated call(const rules::Expression& expression);
  Value divide_by_constant(bool is_signed, const Value& dividend, const Term& divisor);
  std::optional<Term> ask_scene(const std::string& name, const std::vector<Evaluated>& arguments) const;
  Term ask_compiler(const rules::Expression& expression, const std::vector<Evaluated>& arguments);
  Term promise_of(const rules::Rule& promise, const std::vector<Evaluated>& arguments, const Term& result);

  Scene& scene_;
  std::vector<unsigned> widths_;
  std::vector<Evaluated> variables_;
};

// The value of a node: by its `means`, or else by nodes.h. Throws an Obstacle if it has neither.
Value meaning_of(Scene& scene, const rules::NodeDeclaration& node, const Operation& operation);

}  // namespace gcnisel::prove
