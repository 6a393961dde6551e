// Turns the text of one rule into a Rule: resolves its names, expands its macros and finds its typings.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isel/rules/program.h"
#include "isel/rules/type_solver.h"

namespace gcnisel::rules {

struct Macro {
  std::vector<Sexpr> parameters;
  Sexpr body;
};

// Everything that a rule may name. The keys are in snake case.
struct Declarations {
  std::map<std::string, const NodeDeclaration*> nodes;
  std::map<std::string, const External*> functions;
  std::map<std::string, const External*> matchers;
  std::map<std::string, Macro> macros;
  std::map<std::string, Expression> constants;
  std::span<const machine::InstrInfo> instructions;
};

// Used once. Patterns are in elaborate_pattern.cc, expressions in elaborate_expression.cc.
class Elaborator {
 public:
  Elaborator(const Declarations& declarations, RuleSetKind kind, Rule heading)
      : declarations_(declarations), kind_(kind), rule_(std::move(heading)) {}

  std::optional<Rule> run(const Sexpr& pattern, std::span<const Sexpr> guards, const Sexpr& result, Errors& errors);
  std::optional<Rule> promise(const External& function, const Sexpr& condition, Errors& errors);

 private:
  using Scope = std::map<std::string, Expression>;
  using Forms = std::span<const Sexpr>;

  template <typename... Parts>
  Expression fail(const Location& where, const Parts&... parts) {
    errors_.add(where, parts...);
    return {};
  }
  bool has_arguments(const Sexpr& form, size_t given, size_t wanted);
  bool has_arguments(const Sexpr& form, size_t wanted) { return has_arguments(form, form.size() - 1, wanted); }
  std::string apply_suffix(const Sexpr& atom, TypeSlot slot);
  TypeSlot slot_for(const Parameter& parameter, TypeSlot first, const Location& where);
  Expression add_variable(const Sexpr& name, Sort sort, TypeSlot type);

  Pattern pattern(const Sexpr& form, Sort sort, TypeSlot slot);
  Pattern leaf_pattern(const Sexpr& atom, Sort sort, TypeSlot slot);
  Pattern compound_pattern(const Sexpr& form, TypeSlot slot);
  void bind(const Sexpr& atom, Sort sort, Pattern& pattern);

  Expression expression(const Sexpr& form, const Scope& scope);
  Expression expression(const Sexpr& form, const Scope& scope, Sort sort) {
    return convert(expression(form, scope), sort);
  }
  Expression atom(const Sexpr& form, const Scope& scope);
  Expression convert(Expression value, Sort sort);
  Expression as_selected(Expression value);
  Expression apply_operator(const Sexpr& form, const Scope& scope, size_t min_arguments, size_t max_arguments);
  Expression width(const Sexpr& form, const Scope& scope);
  Expression inspect(const Sexpr& form, const Scope& scope);
  Expression conditional(const Sexpr& form, const Scope& scope);
  Expression let(Forms bindings, const Sexpr& body, Scope scope);
  Expression sequence(Forms steps, const Scope& scope);
  std::optional<Expression> name_value(const Sexpr& name, Expression value, Scope& scope);
  Expression expand(const Macro& macro, const Sexpr& form, const Scope& scope);
  Expression call(const External& function, const Sexpr& form, const Scope& scope);
  Expression make_node(const NodeDeclaration& node, const Sexpr& form, const Scope& scope);
  Expression instruction(const machine::InstrInfo& info, const Sexpr& form, const Scope& scope);
  Expression take_option(Forms& arguments, const std::string& keyword, const Scope& scope);
  Expression named_form(const Sexpr& form, const Scope& scope);

  const Declarations& declarations_;
  RuleSetKind kind_;
  Rule rule_;
  Errors errors_;
  TypeSolver types_;
  Scope bound_;  // By the pattern.
  bool in_guard_ = false;
  bool in_promise_ = false;
  std::vector<const Macro*> expanding_;
};

// The value under a name, however its words are joined, or null.
template <typename Value>
const Value* find_name(const std::map<std::string, Value>& map, const std::string& name) {
  const auto found = map.find(snake_case(name));
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace gcnisel::rules
