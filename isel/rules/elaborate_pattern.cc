#include <utility>

#include "isel/rules/elaborator.h"

namespace gcnisel::rules {

std::optional<Rule> Elaborator::run(const Sexpr& pattern_form, std::span<const Sexpr> guards, const Sexpr& result,
                                    Errors& errors) {
  rule_.pattern = pattern(pattern_form, Sort::Node, types_.add_slot(pattern_form.where));
  const Pattern& root = rule_.pattern;
  if (errors_.empty() &&
      (!root.names.empty() || (root.kind != Pattern::Kind::Operation && root.kind != Pattern::Kind::Constant))) {
    fail(pattern_form.where, "the root of a pattern must be an operation or a constant, and has no name");
  }
  types_.end_pattern();

  // A broken pattern binds too little, and every use of its variables would be one more error.
  if (errors_.empty()) {
    in_guard_ = true;
    for (const Sexpr& guard : guards) rule_.guards.push_back(expression(guard, bound_, Sort::Int));
    in_guard_ = false;
    rule_.result = kind_ == RuleSetKind::Combine ? expression(result, bound_, Sort::Node)
                                                 : as_selected(expression(result, bound_));
    if (rule_.result.sort == Sort::Node) types_.require_same(kRootSlot, rule_.result.type);
  }
  if (errors_.empty()) rule_.typings = types_.solve(rule_, errors_);
  errors.add_all(errors_);
  return errors_.empty() ? std::optional(std::move(rule_)) : std::nullopt;
}

std::optional<Rule> Elaborator::promise(const External& function, const Sexpr& condition, Errors& errors) {
  types_.add_slot(condition.where);
  const auto declare = [&](const std::string& name, Sort sort) {
    const TypeSlot slot = sort == Sort::Node ? types_.add_slot(condition.where) : kNoSlot;
    bound_[name] = add_variable({Sexpr::Kind::Atom, condition.where, name, {}}, sort, slot);
  };
  char name = 'a';
  for (const Parameter& parameter : function.parameters) declare(std::string(1, name++), parameter.sort);
  declare("result", Sort::Int);
  in_guard_ = in_promise_ = true;
  rule_.guards.push_back(expression(condition, bound_, Sort::Int));
  errors.add_all(errors_);
  return errors_.empty() ? std::optional(std::move(rule_)) : std::nullopt;
}

bool Elaborator::has_arguments(const Sexpr& form, size_t given, size_t wanted) {
  if (given != wanted) {
    fail(form.where, "'", form.head(), "' takes ", wanted, wanted == 1 ? " argument" : " arguments", ", not ", given);
  }
  return given == wanted;
}

// Returns the name without the suffix.
std::string Elaborator::apply_suffix(const Sexpr& atom, TypeSlot slot) {
  const auto [name, suffix] = split_suffix(atom.text);
  if (suffix.empty()) return name;
  const std::optional<Type> type = parse_type(suffix);
  if (!type) {
    fail(atom.where, "unknown type '", suffix, "'");
  } else if (slot == kNoSlot) {
    fail(atom.where, "'", name, "' is no node, so it takes no type");
  } else {
    types_.require(slot, *type);
  }
  return name;
}

TypeSlot Elaborator::slot_for(const Parameter& parameter, TypeSlot first, const Location& where) {
  if (parameter.sort != Sort::Node) return kNoSlot;
  if (parameter.same_type && first != kNoSlot) return first;
  const TypeSlot slot = types_.add_slot(where);
  types_.require(slot, parameter.type);
  return slot;
}

Expression Elaborator::add_variable(const Sexpr& name, Sort sort, TypeSlot type) {
  Expression use;
  use.kind = Expression::Kind::Variable;
  use.sort = sort;
  use.type = type;
  use.variables = {static_cast<VariableId>(rule_.variables.size())};
  rule_.variables.push_back({split_suffix(name.text).name, sort, type});
  return use;
}

void Elaborator::bind(const Sexpr& atom, Sort sort, Pattern& pattern) {
  const std::string name = apply_suffix(atom, pattern.type);
  if (name == "_") return;
  const auto [entry, is_new] = bound_.try_emplace(snake_case(name));
  if (is_new) entry->second = add_variable(atom, sort, pattern.type);
  const Expression& variable = entry->second;
  if (variable.sort != sort) {
    fail(atom.where, "'", name, "' is already bound to another kind of value");
  } else if (sort == Sort::Node) {
    types_.require_same(variable.type, pattern.type);
  }
  pattern.names.push_back(variable.variables[0]);
}

Pattern Elaborator::pattern(const Sexpr& form, Sort sort, TypeSlot slot) {
  if (form.is_atom()) return leaf_pattern(form, sort, slot);
  if (form.head().empty()) {
    fail(form.where, "expected a pattern");
  } else if (sort != Sort::Node) {
    fail(form.where, "this is no node, so only a variable or a literal can match it");
  } else if (form.head() != "as") {
    return compound_pattern(form, slot);
  } else if (form.size() != 3 || !form[1].is_atom()) {
    fail(form.where, "expected (as NAME PATTERN)");
  } else {
    Pattern named = pattern(form[2], sort, slot);
    named.type = slot;
    bind(form[1], sort, named);
    return named;
  }
  return {};
}

Pattern Elaborator::leaf_pattern(const Sexpr& atom, Sort sort, TypeSlot slot) {
  Pattern leaf;
  leaf.type = slot;
  const Expression* constant = find_name(declarations_.constants, atom.text);
  if (constant == nullptr && !looks_like_number(atom.text)) {
    bind(atom, sort, leaf);
    return leaf;
  }
  const Expression value = this->atom(atom, {});
  if (value.kind != Expression::Kind::Literal || sort == Sort::Operand || (value.literal.is_float && slot == kNoSlot)) {
    fail(atom.where, "'", atom.text, "' cannot be matched here; bind a variable and compare it in a guard");
  }
  if (slot != kNoSlot) types_.require_constant(slot, value.literal.is_float);
  leaf.kind = Pattern::Kind::Literal;
  leaf.literal = value.literal;
  if (sort == Sort::Int) return leaf;

  Pattern holder;
  holder.kind = Pattern::Kind::Constant;
  holder.type = slot;
  holder.operands = {leaf};
  return holder;
}

Pattern Elaborator::compound_pattern(const Sexpr& form, TypeSlot slot) {
  Pattern result;
  result.type = slot;
  const std::string name = apply_suffix(form[0], slot);
  if (name == "const") {
    result.kind = Pattern::Kind::Constant;
    types_.require_constant(slot, false);
    if (has_arguments(form, 1)) result.operands.push_back(pattern(form[1], Sort::Int, slot));
  } else if (const auto* node = find_name(declarations_.nodes, name)) {
    result.kind = Pattern::Kind::Operation;
    result.node = *node;
    if (!has_arguments(form, result.node->num_operands())) return result;
    std::vector<TypeSlot> slots;
    for (size_t i = 1; i < form.size(); ++i) {
      slots.push_back(types_.add_slot(form[i].where));
      result.operands.push_back(pattern(form[i], Sort::Node, slots.back()));
    }
    types_.require_signature(*result.node, slots, slot);
  } else if (const auto* matcher = find_name(declarations_.matchers, name)) {
    result.kind = Pattern::Kind::Matcher;
    result.matcher = *matcher;
    if (!has_arguments(form, result.matcher->parameters.size())) return result;
    for (size_t i = 1; i < form.size(); ++i) {
      const Parameter& output = result.matcher->parameters[i - 1];
      result.operands.push_back(pattern(form[i], output.sort, slot_for(output, slot, form[i].where)));
    }
  } else {
    fail(form[0].where, "unknown node or matcher '", name, "'");
  }
  return result;
}

}  // namespace gcnisel::rules
