#include "prove/meanings/evaluator.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_replace.h"
#include "dag/node.h"
#include "prove/terms/paths.h"

namespace gcnisel::prove {
namespace {

using rules::Expression;
using Kind = Expression::Kind;

constexpr unsigned kIntWidth = 64;

Term int_of(uint64_t value) { return number(value, kIntWidth); }
Term int_of(const Term& value) { return value.is_bool() ? as_bits(value, kIntWidth) : resize(value, kIntWidth); }

// A unary operator ignores its second argument. A comparison gives a condition.
using IntOperator = Term (*)(const Term&, const Term&);

const std::map<std::string, IntOperator>& int_operators() {
  using T = const Term&;
  static const std::map<std::string, IntOperator> operators = {
      {"+", [](T a, T b) { return a + b; }},
      {"-", [](T a, T b) { return a - b; }},
      {"*", [](T a, T b) { return a * b; }},
      {"/", [](T a, T b) { return z3::udiv(a, b); }},
      {"%", [](T a, T b) { return z3::urem(a, b); }},
      {"&", [](T a, T b) { return a & b; }},
      {"|", [](T a, T b) { return a | b; }},
      {"^", [](T a, T b) { return a ^ b; }},
      {"~", [](T a, T) { return ~a; }},
      {"<<", [](T a, T b) { return z3::shl(a, b); }},
      {">>", [](T a, T b) { return z3::lshr(a, b); }},
      {"==", [](T a, T b) { return a == b; }},
      {"!=", [](T a, T b) { return a != b; }},
      {"<", [](T a, T b) { return z3::ult(a, b); }},
      {"<=", [](T a, T b) { return z3::ule(a, b); }},
      {">", [](T a, T b) { return z3::ugt(a, b); }},
      {">=", [](T a, T b) { return z3::uge(a, b); }},
      {"s<", [](T a, T b) { return a < b; }},
      {"s<=", [](T a, T b) { return a <= b; }},
      {"!", [](T a, T) { return a == 0; }},
      {"&&", [](T a, T b) { return a != 0 && b != 0; }},
      {"||", [](T a, T b) { return a != 0 || b != 0; }},
      {"ones", [](T a, T) { return ~z3::shl(ones(kIntWidth), a); }},
      {"log2", [](T a, T) { return 63 - int_of(leading_zeros(a)); }},
      {"ctz", [](T a, T) { return trailing_zeros(a); }},
      {"popcount", [](T a, T) { return count_ones(a); }},
      {"pow2?", [](T a, T) { return a != 0 && (a & (a - 1)) == 0; }},
      {"signed", [](T a, T width) { return resize(resize(a, width.get_numeral_uint()), kIntWidth, true); }},
  };
  return operators;
}

uint64_t value_of_cpp_constant(const std::string& text) {
  static const std::map<std::string, uint64_t> flags = {
      {"dag::kNoUnsignedWrap", dag::kNoUnsignedWrap},
      {"dag::kNoSignedWrap", dag::kNoSignedWrap},
      {"dag::kInBounds", dag::kInBounds},
      {"dag::kNoNans", dag::kNoNans},
      {"dag::kNoSignedZeros", dag::kNoSignedZeros},
      {"dag::kContract", dag::kContract},
      {"dag::kApproximate", dag::kApproximate},
      {"dag::kOneUlp", dag::kOneUlp},
      {"dag::kFewUlps", dag::kFewUlps},
  };
  if (flags.contains(text)) return flags.at(text);
  for (unsigned opcode = 0; opcode < amdgpu::op::kNumOpcodes; ++opcode) {
    if (text.starts_with("op::") && text.substr(4) == amdgpu::info(opcode).name) return opcode;
  }
  throw Obstacle{"the value of " + text + " is not known"};
}

bool are_exclusive(const rules::External& a, const rules::External& b) {
  return &a != &b && std::ranges::find_first_of(a.exclusive_groups, b.exclusive_groups) != a.exclusive_groups.end();
}

std::vector<unsigned> widths_of(const rules::Typing& typing) {
  std::vector<unsigned> widths;
  for (const rules::Type type : typing) widths.push_back(rules::width_of(type));
  return widths;
}

}  // namespace

Evaluator::Evaluator(Scene& scene, const rules::Rule& rule, const rules::Typing& typing)
    : Evaluator(scene, rule, widths_of(typing)) {}

unsigned Evaluator::width(rules::TypeSlot slot) const {
  if (widths_.at(slot) == 0) throw Obstacle{"it has a node that is no number"};
  return widths_[slot];
}

Term Evaluator::condition(const Expression& expression) { return integer(expression) != 0; }

Evaluated Evaluator::evaluate(const Expression& expression) {
  const std::vector<Expression>& arguments = expression.arguments;
  switch (expression.kind) {
    case Kind::Literal:
      if (!expression.literal.is_float) return int_of(expression.literal.integer);
      return int_of(expression.literal.bits(expression.type == rules::kNoSlot ? 32 : width(expression.type)));
    case Kind::Variable: return variables_[expression.variables[0]];
    case Kind::Verbatim: return int_of(value_of_cpp_constant(expression.text));
    case Kind::Operator: return apply_operator(expression);
    case Kind::Width: return int_of(width(expression.type));
    case Kind::Inspect: {
      const Value subject = arguments.empty() ? scene_.root.value() : node(arguments[0]);
      return int_of(expression.text == "bits" ? subject.bits : subject.poison);
    }
    case Kind::Call: return call(expression);
    case Kind::If: return choose(expression);
    case Kind::Let: bind(expression); return evaluate(arguments[1]);
    case Kind::Constant: return Value{resize(integer(arguments[0]), width(expression.type))};
    case Kind::Make: return make(expression);
    case Kind::Use: return std::vector{scene_.machine.value().use(node(arguments[0]))};
    case Kind::Immediate: return std::vector{Operand{.bits = resize(integer(arguments[0]), 32), .is_immediate = true}};
    case Kind::Instruction: return emit(expression);
    case Kind::Results: return std::vector{operand(arguments[0]), operand(arguments[1])};
    case Kind::NoOperand: break;
  }
  throw Obstacle{"an instruction leaves out an operand"};
}

Term Evaluator::apply_operator(const Expression& expression) {
  const Term first = integer(expression.arguments[0]);
  if (expression.arguments.size() == 2) {
    return int_of(int_operators().at(expression.text)(first, integer(expression.arguments[1])));
  }
  return expression.text == "-" ? -first : int_of(int_operators().at(expression.text)(first, first));
}

Evaluated Evaluator::choose(const Expression& expression) {
  const Term holds = condition(expression.arguments[0]);
  if (expression.sort != rules::Sort::Int) return evaluate(expression.arguments[decide(holds) ? 1 : 2]);
  const Term yes = integer(expression.arguments[1]);
  return z3::ite(holds, yes, integer(expression.arguments[2]));
}

void Evaluator::bind(const Expression& let) {
  const Evaluated value = evaluate(let.arguments[0]);
  for (size_t i = 0; i < let.variables.size(); ++i) {
    const auto* results = std::get_if<std::vector<Operand>>(&value);
    variables_[let.variables[i]] = results != nullptr ? Evaluated(std::vector{results->at(i)}) : value;
  }
}

Value Evaluator::make(const Expression& expression) {
  const rules::NodeDeclaration& made = *expression.node;
  std::vector<Value> operands;
  for (size_t i = 0; i < made.num_operands(); ++i) operands.push_back(node(expression.arguments[i]));
  if (is_approximate(made.name)) throw Obstacle{"it is built on the approximate " + made.name};
  const Term flags = resize(integer(expression.arguments.back()), kFlagsWidth);
  scene_.made_flags.push_back(flags);
  Liberties& liberties = scene_.made_liberties.emplace_back();
  return meaning_of(scene_, made, {made.name, width(expression.type), operands, flags, liberties, scene_.setting});
}

std::vector<Operand> Evaluator::emit(const Expression& expression) {
  std::vector<Operand> sources;
  for (size_t i = 0; i + 1 < expression.arguments.size(); ++i) sources.push_back(operand(expression.arguments[i]));
  const Term controls = integer(expression.arguments.back()).simplify();
  if (!controls.is_numeral()) throw Obstacle{"an instruction's controls are not constant"};
  return scene_.machine.value().emit(expression.opcode, sources, controls.get_numeral_uint64());
}

Evaluated Evaluator::call(const Expression& expression) {
  const std::string& name = expression.external->name;
  std::vector<Evaluated> arguments;
  for (const Expression& argument : expression.arguments) arguments.push_back(evaluate(argument));
  if (expression.sort == rules::Sort::Int) {
    const std::optional<Term> known = ask_scene(name, arguments);
    return int_of(known ? *known : ask_compiler(expression, arguments));
  }
  if (name == "udiv_by_constant" || name == "sdiv_by_constant") {
    return divide_by_constant(name == "sdiv_by_constant", std::get<Value>(arguments.at(0)),
                              std::get<Term>(arguments.at(1)));
  }
  if (expression.sort != rules::Sort::Operand || arguments.empty())
    throw Obstacle{"it calls " + name + ", which is C++"};
  Machine& machine = scene_.machine.value();
  if (const Value* only = std::get_if<Value>(&arguments[0])) return std::vector{machine.operand_of_node(name, *only)};
  std::vector<Operand> operands;
  for (const Evaluated& argument : arguments) {
    if (const auto* results = std::get_if<std::vector<Operand>>(&argument)) operands.push_back(results->at(0));
  }
  return std::vector{machine.operand_of_operands(name, operands)};
}

// What division_cases.h proves of the C++: it divides, if the divisor is positive and no power of two.
Value Evaluator::divide_by_constant(bool is_signed, const Value& dividend, const Term& divisor) {
  const unsigned width = dividend.width();
  scene_.divisions.emplace(is_signed ? dag::Op::Sdiv : dag::Op::Udiv, width);
  const Term is_taken = z3::ule(divisor, int_of(dag::low_bits(width - is_signed))) && (divisor & (divisor - 1)) != 0;
  const Term narrow = resize(divisor, width);
  return {is_signed ? dividend.bits / narrow : z3::udiv(dividend.bits, narrow), dividend.poison || !is_taken};
}

// The questions whose answers the meanings depend on too.
std::optional<Term> Evaluator::ask_scene(const std::string& name, const std::vector<Evaluated>& arguments) const {
  using amdgpu::Gpu;
  const Setting& setting = scene_.setting;
  if (name == "flags") return scene_.root.value().flags;
  if (name == "flags_of") return std::get<Value>(arguments.at(0)).flags;
  if (name == "demanded") return scene_.demanded;
  if (name == "scalar") return scene_.is_scalar;
  if (name == "vector") return !scene_.is_scalar;
  if (name == "flushes_f32") return setting.flushes_operands(32) && setting.flushes_results(32);
  if (name == "has_narrow_masks") return setting.has_narrow_masks();
  if (name == "has_fract_f64_bug") return setting.gpu_is(&Gpu::has_fract_f64_bug);
  if (name == "supports") {
    const unsigned opcode = std::get<Term>(arguments.at(0)).get_numeral_uint();
    return setting.gpu_is([&](const Gpu& gpu) { return gpu.has(opcode); });
  }
  if (name != "has_clean_high_half") return std::nullopt;
  const Term high_half = scene_.machine.value().high_half(std::get<Value>(arguments.at(0)));
  return any_truth(name) && high_half == 0;
}

// The compiler may give any answer that keeps the function's promise, but the same one to the same question.
Term Evaluator::ask_compiler(const Expression& expression, const std::vector<Evaluated>& arguments) {
  const rules::External& function = *expression.external;
  std::string spelled;
  bool can_repeat = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Value* node = std::get_if<Value>(&arguments[i]);
    const Term* given = std::get_if<Term>(&arguments[i]);
    const Term constant = given != nullptr ? given->simplify() : truth(false);
    const std::string text = node != nullptr ? node->name : constant.is_numeral() ? constant.get_decimal_string(0) : "";
    can_repeat &= !text.empty();
    spelled += " " + (text.empty() ? "..." : text);
  }
  for (const Scene::Reply& reply : scene_.replies) {
    if (can_repeat && reply.function == &function && reply.arguments == spelled) return reply.value;
  }

  const Term value = function.is_predicate ? any_truth(function.name) : any_bits(function.name, kIntWidth);
  for (const Scene::Reply& reply : scene_.replies) {
    if (can_repeat && reply.arguments == spelled && are_exclusive(function, *reply.function)) {
      scene_.facts.push_back(!(value && reply.value));
    }
  }
  scene_.replies.push_back({&function, spelled, value});
  scene_.shown.push_back({"(" + absl::StrReplaceAll(function.name, {{"_", "-"}}) + spelled + ")", value});
  if (function.promise != nullptr) {
    const Term promised = promise_of(*function.promise, arguments, int_of(value));
    scene_.facts.push_back(function.is_predicate ? z3::implies(value, promised) : promised);
  }
  return value;
}

Term Evaluator::promise_of(const rules::Rule& promise, const std::vector<Evaluated>& arguments, const Term& result) {
  std::vector<unsigned> widths = {scene_.root.value().width()};
  for (const Evaluated& argument : arguments) {
    if (const Value* node = std::get_if<Value>(&argument)) widths.push_back(node->width());
  }
  Evaluator inner(scene_, promise, widths);
  std::ranges::copy(arguments, inner.variables_.begin());
  inner.variables_[arguments.size()] = result;
  return inner.condition(promise.guards[0]);
}

Value meaning_of(Scene& scene, const rules::NodeDeclaration& node, const Operation& operation) {
  for (const rules::Rule& meaning : node.meanings) {
    Evaluator inner(scene, meaning, meaning.typings[0]);
    bool fits = inner.width(rules::kRootSlot) == operation.width;
    for (size_t i = 0; i < operation.operands.size(); ++i) {
      const rules::Pattern& parameter = meaning.pattern.operands[i];
      fits &= inner.width(parameter.type) == operation.operands[i].width();
      inner.variable(parameter.names[0]) = operation.operands[i];
    }
    if (!fits) continue;
    const Value value = std::get<Value>(inner.evaluate(meaning.result));
    return {value.bits, value.poison, operation.flags};
  }
  if (node.name == "second" && operation.operands[0].second) {
    return {as_bits(*operation.operands[0].second), operation.operands[0].poison};
  }
  std::optional<Value> value = integer_meaning(operation);
  if (!value) value = float_meaning(operation);
  if (!value) throw Obstacle{node.name + " has no exact meaning"};
  value->flags = operation.flags;
  return *value;
}

}  // namespace gcnisel::prove
