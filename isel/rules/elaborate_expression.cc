#include <algorithm>
#include <array>
#include <utility>

#include "isel/rules/elaborator.h"

namespace gcnisel::rules {
namespace {

using Kind = Expression::Kind;

struct OperatorRow {
  std::string_view name;
  size_t min_arguments;
  size_t max_arguments;
};

constexpr size_t kMany = ~size_t{0};
constexpr auto kOperators = std::to_array<OperatorRow>({
    {"+", 2, kMany}, {"-", 1, kMany}, {"*", 2, kMany},  {"/", 2, 2},      {"%", 2, 2},        {"&", 2, kMany},
    {"|", 2, kMany}, {"^", 2, kMany}, {"<<", 2, 2},     {">>", 2, 2},     {"~", 1, 1},        {"==", 2, 2},
    {"!=", 2, 2},    {"<", 2, 2},     {"<=", 2, 2},     {">", 2, 2},      {">=", 2, 2},       {"s<", 2, 2},
    {"s<=", 2, 2},   {"!", 1, 1},     {"&&", 2, kMany}, {"||", 2, kMany}, {"popcount", 1, 1}, {"ones", 1, 1},
    {"log2", 1, 1},  {"ctz", 1, 1},   {"pow2?", 1, 1},
});

const char* describe(Sort sort) {
  constexpr std::array kNames = {"an int",      "a node", "an operand", "a float", "an instruction with no result",
                                 "two results", ""};
  return kNames[static_cast<size_t>(sort)];
}

template <typename... Arguments>
Expression make(Kind kind, Sort sort, const Location& where, Arguments... arguments) {
  Expression result;
  result.kind = kind;
  result.sort = sort;
  result.where = where;
  (result.arguments.push_back(std::move(arguments)), ...);
  return result;
}

template <typename... Arguments>
Expression make_operator(const std::string& name, const Location& where, Arguments... arguments) {
  Expression result = make(Kind::Operator, Sort::Int, where, std::move(arguments)...);
  result.text = name;
  return result;
}

// Completes a Let that has its value but no body yet.
Expression with_body(std::optional<Expression> let, Expression body) {
  if (!let) return body;
  let->sort = body.sort;
  let->type = body.type;
  let->arguments.push_back(std::move(body));
  return *std::move(let);
}

}  // namespace

Expression Elaborator::expression(const Sexpr& form, const Scope& scope) {
  if (form.is_atom()) return atom(form, scope);
  const std::string head = form.head();
  if (head.empty()) return fail(form.where, "expected an expression");
  if (const auto* row = std::ranges::find(kOperators, head, &OperatorRow::name); row != kOperators.end()) {
    return apply_operator(form, scope, row->min_arguments, row->max_arguments);
  }
  if (head == "width" || head == "signed") return width(form, scope);
  if (head == "bits" || head == "poison?") return inspect(form, scope);
  if (head == "if") return conditional(form, scope);
  if (head == "let") {
    if (form.size() != 3 || !form[1].is_list()) return fail(form.where, "expected (let ((NAME VALUE)...) BODY)");
    return let(form[1].items, form[2], scope);
  }
  if (head == "do" && form.size() > 1) return sequence(Forms(form.items).subspan(1), scope);
  if (head == "results") {
    if (!has_arguments(form, 2)) return {};
    Expression first = expression(form[1], scope, Sort::Operand);
    return make(Kind::Results, Sort::Pair, form.where, std::move(first), expression(form[2], scope, Sort::Operand));
  }
  Expression result = named_form(form, scope);
  if (result.sort != Sort::Invalid) apply_suffix(form[0], result.sort == Sort::Node ? result.type : kNoSlot);
  return result;
}

Expression Elaborator::named_form(const Sexpr& form, const Scope& scope) {
  const std::string name = split_suffix(form.head()).name;
  if (const Macro* macro = find_name(declarations_.macros, name)) return expand(*macro, form, scope);
  if (const auto* function = find_name(declarations_.functions, name)) return call(**function, form, scope);

  const auto* node = find_name(declarations_.nodes, name);
  const auto info = std::ranges::find(declarations_.instructions, snake_case(name), &machine::InstrInfo::name);
  const bool is_instruction = info != declarations_.instructions.end();
  if (name != "const" && node == nullptr && !is_instruction) return fail(form[0].where, "unknown name '", name, "'");
  if (in_guard_) return fail(form.where, "a guard cannot make '", name, "'");
  if (kind_ == RuleSetKind::Select) {
    return is_instruction ? instruction(*info, form, scope) : fail(form.where, "a select rule cannot make nodes");
  }
  if (node != nullptr) return make_node(**node, form, scope);
  if (is_instruction) return fail(form.where, "a combine rule cannot make instructions");
  if (!has_arguments(form, 1)) return {};
  Expression value = expression(form[1], scope);
  return convert(value.sort == Sort::Float ? value : convert(value, Sort::Int), Sort::Node);
}

Expression Elaborator::atom(const Sexpr& form, const Scope& scope) {
  if (looks_like_number(form.text)) {
    const std::optional<Literal> literal = parse_literal(form.text);
    if (!literal) return fail(form.where, "'", form.text, "' is no number that fits 64 bits");
    Expression result = make(Kind::Literal, literal->is_float ? Sort::Float : Sort::Int, form.where);
    result.literal = *literal;
    return result;
  }
  if (form.text == "_" && kind_ == RuleSetKind::Select) return make(Kind::NoOperand, Sort::Operand, form.where);

  const std::string name = split_suffix(form.text).name;
  const Expression* value = find_name(scope, name);
  if (value == nullptr) value = find_name(declarations_.constants, name);
  if (value == nullptr) return fail(form.where, "unbound variable '", name, "'");
  Expression result = *value;
  result.where = form.where;
  apply_suffix(form, result.sort == Sort::Node ? result.type : kNoSlot);
  return result;
}

Expression Elaborator::convert(Expression value, Sort sort) {
  if (value.sort == sort || value.sort == Sort::Invalid) return value;
  const Location where = value.where;
  const bool is_float = value.sort == Sort::Float;
  if (is_float && value.kind != Kind::Literal) {  // An If or a Let, with float literals at its leaves.
    for (size_t i = 1; i < value.arguments.size(); ++i) {
      Expression& leaf = value.arguments[i] = convert(value.arguments[i], sort);
      if (leaf.sort == Sort::Invalid) return {};
      if (sort == Sort::Node) types_.require_same(value.type = leaf.type, value.arguments[1].type);
    }
    value.sort = sort;
    return value;
  }

  if (is_float || value.sort == Sort::Int) {
    if (sort == Sort::Operand && kind_ == RuleSetKind::Select) {
      value.sort = Sort::Int;
      return make(Kind::Immediate, sort, where, std::move(value));
    }
    if (sort == Sort::Node && kind_ == RuleSetKind::Combine && !in_guard_) {
      const TypeSlot slot = types_.add_slot(where);
      types_.require_constant(slot, is_float);
      value.sort = Sort::Int;
      if (is_float) value.type = slot;
      Expression constant = make(Kind::Constant, sort, where, std::move(value));
      constant.type = slot;
      return constant;
    }
  }
  if (value.sort == Sort::Node && sort == Sort::Operand && kind_ == RuleSetKind::Select) {
    return make(Kind::Use, sort, where, std::move(value));
  }
  return fail(where, "expected ", describe(sort), ", but this is ", describe(value.sort));
}

// The result of a select rule. Each of its leaves becomes an operand or a pair, or is an instruction with no result.
Expression Elaborator::as_selected(Expression value) {
  if (value.kind == Kind::If || value.kind == Kind::Let) {
    for (size_t i = 1; i < value.arguments.size(); ++i) value.arguments[i] = as_selected(value.arguments[i]);
    value.sort = value.arguments.back().sort;
    return value;
  }
  if (value.kind == Kind::Instruction && value.instruction->num_results == 2) value.sort = Sort::Pair;
  return value.sort == Sort::Pair || value.sort == Sort::Nothing ? value : convert(value, Sort::Operand);
}

Expression Elaborator::apply_operator(const Sexpr& form, const Scope& scope, size_t min_arguments,
                                      size_t max_arguments) {
  const size_t given = form.size() - 1;
  if (!has_arguments(form, std::clamp(given, min_arguments, max_arguments))) return {};
  Expression result = expression(form[1], scope, Sort::Int);
  if (given == 1) return make_operator(form.head(), form.where, std::move(result));
  for (size_t i = 2; i < form.size(); ++i) {
    result = make_operator(form.head(), form.where, std::move(result), expression(form[i], scope, Sort::Int));
  }
  return result;
}

Expression Elaborator::width(const Sexpr& form, const Scope& scope) {
  const bool extends = form.head() == "signed";
  Expression result = make(Kind::Width, Sort::Int, form.where);
  result.type = kRootSlot;
  Expression subject;
  if (extends || form.size() > 1) {
    if (!has_arguments(form, 1)) return {};
    subject = expression(form[1], scope);
    if (subject.sort == Sort::Invalid) return {};
    if (subject.kind != Kind::Variable || subject.type == kNoSlot) {
      return fail(form[1].where, "expected a variable that names a node or was bound by 'const'");
    }
    result.type = subject.type;
  }
  types_.require_constant(result.type, false);
  return extends ? make_operator("signed", form.where, convert(subject, Sort::Int), result) : result;
}

Expression Elaborator::inspect(const Sexpr& form, const Scope& scope) {
  if (!in_promise_) return fail(form.where, "only 'ensures' may use '", form.head(), "': the compiler doesn't know it");
  Expression result = make(Kind::Inspect, Sort::Int, form.where);
  result.text = form.head();
  if (form.size() > 1 && has_arguments(form, 1)) result.arguments.push_back(expression(form[1], scope, Sort::Node));
  return result;
}

Expression Elaborator::conditional(const Sexpr& form, const Scope& scope) {
  if (!has_arguments(form, 3)) return {};
  Expression condition = expression(form[1], scope, Sort::Int);
  Expression yes = expression(form[2], scope);
  Expression no = expression(form[3], scope);
  const auto either = [&](Sort sort) { return yes.sort == sort || no.sort == sort; };
  if (either(Sort::Invalid)) return {};

  Sort sort = yes.sort;
  if (yes.sort == no.sort) {
    // Nothing to convert.
  } else if (either(Sort::Pair) || either(Sort::Nothing)) {
    sort = either(Sort::Nothing) ? Sort::Nothing : Sort::Pair;  // Of use only as the rule's result.
  } else if (either(Sort::Node) || either(Sort::Operand)) {
    sort = kind_ == RuleSetKind::Combine ? Sort::Node : Sort::Operand;
    yes = convert(yes, sort);
    no = convert(no, sort);
    if (either(Sort::Invalid)) return {};
  } else {
    sort = Sort::Float;
  }
  Expression result = make(Kind::If, sort, form.where, std::move(condition), yes, no);
  if (sort == Sort::Node) types_.require_same(result.type = yes.type, no.type);
  return result;
}

// Enters a name into the scope. Returns the Let that computes its value, unless the value can simply be repeated.
std::optional<Expression> Elaborator::name_value(const Sexpr& name, Expression value, Scope& scope) {
  const std::string key = snake_case(apply_suffix(name, value.sort == Sort::Node ? value.type : kNoSlot));
  if (value.kind == Kind::Variable || value.kind == Kind::Literal || value.kind == Kind::Verbatim ||
      value.kind == Kind::Width) {
    scope[key] = std::move(value);
    return std::nullopt;
  }
  if (value.sort != Sort::Int && value.sort != Sort::Node) value = convert(value, Sort::Operand);
  scope[key] = add_variable(name, value.sort, value.sort == Sort::Node ? value.type : kNoSlot);
  Expression result = make(Kind::Let, Sort::Invalid, name.where, std::move(value));
  result.variables = scope[key].variables;
  return result;
}

Expression Elaborator::let(Forms bindings, const Sexpr& body, Scope scope) {
  if (bindings.empty()) return expression(body, scope);
  const Sexpr& binding = bindings[0];
  if (binding.size() != 2) return fail(binding.where, "expected (NAME VALUE) or ((FIRST SECOND) INSTRUCTION)");
  Expression value = expression(binding[1], scope);
  std::optional<Expression> result;
  if (binding[0].is_atom()) {
    result = name_value(binding[0], std::move(value), scope);
  } else {
    if (value.sort == Sort::Invalid) return {};
    if (binding[0].size() != 2 || value.kind != Kind::Instruction || value.instruction->num_results != 2) {
      return fail(binding.where, "expected two names and an instruction with two results");
    }
    result = make(Kind::Let, Sort::Invalid, binding.where, std::move(value));
    for (const Sexpr& name : binding[0].items) {
      const Expression& variable = scope[snake_case(name.text)] = add_variable(name, Sort::Operand, kNoSlot);
      result->variables.push_back(variable.variables[0]);
    }
  }
  return with_body(std::move(result), let(bindings.subspan(1), body, std::move(scope)));
}

Expression Elaborator::sequence(Forms steps, const Scope& scope) {
  Expression first = expression(steps[0], scope);
  if (steps.size() == 1) return first;
  return with_body(make(Kind::Let, Sort::Invalid, steps[0].where, std::move(first)), sequence(steps.subspan(1), scope));
}

Expression Elaborator::expand(const Macro& macro, const Sexpr& form, const Scope& scope) {
  if (!has_arguments(form, macro.parameters.size())) return {};
  if (std::ranges::find(expanding_, &macro) != expanding_.end()) {
    return fail(form.where, "'", form.head(), "' is defined in terms of itself");
  }
  Scope inner;
  std::vector<std::optional<Expression>> lets;
  for (size_t i = 1; i < form.size(); ++i) {
    lets.push_back(name_value(macro.parameters[i - 1], expression(form[i], scope), inner));
  }
  expanding_.push_back(&macro);
  Expression result = expression(macro.body, inner);
  expanding_.pop_back();
  for (; !lets.empty(); lets.pop_back()) result = with_body(std::move(lets.back()), std::move(result));
  return result;
}

Expression Elaborator::call(const External& function, const Sexpr& form, const Scope& scope) {
  if (!has_arguments(form, function.parameters.size())) return {};
  Expression result = make(Kind::Call, function.result.sort, form.where);
  result.external = &function;
  TypeSlot first = kNoSlot;
  for (size_t i = 1; i < form.size(); ++i) {
    const Parameter& parameter = function.parameters[i - 1];
    const Expression& argument = result.arguments.emplace_back(expression(form[i], scope, parameter.sort));
    if (argument.sort != Sort::Node) continue;
    types_.require_same(argument.type, slot_for(parameter, first, form[i].where));
    if (i == 1) first = argument.type;
  }
  result.type = slot_for(function.result, first, form.where);
  return result;
}

// Removes `keyword VALUE` from the end of the arguments. Its default is zero.
Expression Elaborator::take_option(Forms& arguments, const std::string& keyword, const Scope& scope) {
  if (arguments.size() < 2 || arguments[arguments.size() - 2].text != keyword) {
    return make(Kind::Literal, Sort::Int, {});
  }
  const Sexpr& value = arguments.back();
  arguments = arguments.first(arguments.size() - 2);
  return expression(value, scope, Sort::Int);
}

Expression Elaborator::make_node(const NodeDeclaration& node, const Sexpr& form, const Scope& scope) {
  Forms operands = Forms(form.items).subspan(1);
  Expression flags = take_option(operands, ":flags", scope);
  if (!has_arguments(form, operands.size(), node.num_operands())) return {};
  Expression result = make(Kind::Make, Sort::Node, form.where);
  result.node = &node;
  result.type = types_.add_slot(form.where);
  std::vector<TypeSlot> slots;
  for (const Sexpr& operand : operands) {
    slots.push_back(result.arguments.emplace_back(expression(operand, scope, Sort::Node)).type);
  }
  result.arguments.push_back(std::move(flags));
  types_.require_known(result.type);
  types_.require_signature(node, slots, result.type);
  return result;
}

Expression Elaborator::instruction(const machine::InstrInfo& info, const Sexpr& form, const Scope& scope) {
  Forms sources = Forms(form.items).subspan(1);
  Expression controls = take_option(sources, ":controls", scope);
  size_t wanted = info.num_sources;
  while (wanted > sources.size() && info.source(wanted - 1).optional) --wanted;
  if (!has_arguments(form, sources.size(), wanted)) return {};

  Expression result = make(Kind::Instruction, info.num_results == 0 ? Sort::Nothing : Sort::Operand, form.where);
  result.instruction = &info;
  result.opcode = static_cast<uint16_t>(&info - declarations_.instructions.data());
  for (const Sexpr& source : sources) result.arguments.push_back(expression(source, scope, Sort::Operand));
  result.arguments.resize(info.num_sources, make(Kind::NoOperand, Sort::Operand, form.where));
  result.arguments.push_back(std::move(controls));
  return result;
}

}  // namespace gcnisel::rules
