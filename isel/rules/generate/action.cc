#include "isel/rules/generate/action.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

namespace gcnisel::rules {

const char* const kPrelude = R"(
constexpr uint16_t op_code(dag::Op op) { return static_cast<uint16_t>(op); }

namespace ints {
constexpr uint64_t width(dag::Type type) {
  return type == dag::Type::I1 ? 1 : type == dag::Type::I16 ? 16 : type == dag::Type::I32 ? 32 : 64;
}
constexpr uint64_t shift_left(uint64_t a, uint64_t b) { return b < 64 ? a << b : 0; }
constexpr uint64_t shift_right(uint64_t a, uint64_t b) { return b < 64 ? a >> b : 0; }
constexpr uint64_t divide(uint64_t a, uint64_t b) { return b != 0 ? a / b : ~uint64_t{0}; }
constexpr uint64_t remainder(uint64_t a, uint64_t b) { return b != 0 ? a % b : a; }
constexpr uint64_t ones(uint64_t count) { return shift_left(1, count) - 1; }
constexpr uint64_t sign_extend(uint64_t a, uint64_t width) {
  return static_cast<uint64_t>(static_cast<int64_t>(a << (64 - width)) >> (64 - width));
}
constexpr uint64_t log2(uint64_t a) { return uint64_t{63} - std::countl_zero(a); }
constexpr uint64_t ctz(uint64_t a) { return std::countr_zero(a); }
constexpr uint64_t popcount(uint64_t a) { return std::popcount(a); }
constexpr bool is_power_of_two(uint64_t a) { return std::has_single_bit(a); }
constexpr bool less(uint64_t a, uint64_t b) { return a < b; }
constexpr bool signed_less(uint64_t a, uint64_t b) { return static_cast<int64_t>(a) < static_cast<int64_t>(b); }
}  // namespace ints
)";

namespace {

using Kind = Expression::Kind;

struct Spelling {
  std::string_view name;
  const char* format;
  bool is_bool = false;
};

// The other operators are spelled as in C++.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"/", "ints::divide($0, $1)"},
    {"%", "ints::remainder($0, $1)"},
    {"<<", "ints::shift_left($0, $1)"},
    {">>", "ints::shift_right($0, $1)"},
    {"ones", "ints::ones($0)"},
    {"signed", "ints::sign_extend($0, $1)"},
    {"log2", "ints::log2($0)"},
    {"ctz", "ints::ctz($0)"},
    {"popcount", "ints::popcount($0)"},
    {"pow2?", "ints::is_power_of_two($0)", true},
    {"==", "($0 == $1)", true},
    {"!=", "($0 != $1)", true},
    {"<", "ints::less($0, $1)", true},
    {">", "ints::less($1, $0)", true},
    {"<=", "!ints::less($1, $0)", true},
    {">=", "!ints::less($0, $1)", true},
    {"s<", "ints::signed_less($0, $1)", true},
    {"s<=", "!ints::signed_less($1, $0)", true},
});

const Spelling* spelling_of(const Expression& value) {
  const auto* found = std::ranges::find(kSpellings, value.text, &Spelling::name);
  return found == kSpellings.end() ? nullptr : found;
}

bool is_bool(const Expression& value) {
  if (value.kind == Kind::Call) return value.external->is_predicate;
  if (value.kind != Kind::Operator) return false;
  const Spelling* spelling = spelling_of(value);
  return spelling != nullptr ? spelling->is_bool : value.text == "!" || value.text == "&&" || value.text == "||";
}

bool has_call(const Expression& value) {
  return value.kind == Kind::Call || std::ranges::any_of(value.arguments, has_call);
}

// Each function that takes an Expression returns a C++ expression, after adding the statements that it needs to the
// current block. All that changes the context is such a statement, which fixes the order of evaluation.
class ActionWriter {
 public:
  ActionWriter(const Candidate& candidate, RuleSetKind kind)
      : candidate_(candidate), rule_(*candidate.rule), kind_(kind) {}

  std::string run(const std::string& info) {
    std::string parameters = "(Context& cx, [[maybe_unused]] const dag::Node& root";
    for (const auto& [variable, place] : candidate_.bindings) {
      absl::StrAppend(&parameters, ", [[maybe_unused]] ", cpp_sort(rule_.variables[variable].sort), " ",
                      variable_name(variable));
    }
    const char* refusal = kind_ == RuleSetKind::Combine ? "dag::kNoNode" : "false";
    for (const Expression& guard : rule_.guards) line("if (!", condition(guard), ") return ", refusal, ";");
    line("if (!cx.fire(", info, ")) return ", refusal, ";");
    finish(rule_.result);
    return absl::StrCat(parameters, ") {\n", block_, "}\n");
  }

 private:
  template <typename... Parts>
  void line(const Parts&... parts) {
    absl::StrAppend(&block_, parts..., "\n");
  }

  std::string temporary(const std::string& type, const std::string& value) {
    std::string name = absl::StrCat("t", num_temporaries_++);
    line("const ", type, " ", name, " = ", value, ";");
    return name;
  }

  std::string variable_name(VariableId variable) const {
    std::string name = rule_.variables[variable].name;
    std::erase_if(name, [](char c) { return !absl::ascii_isalnum(c); });
    return absl::StrCat("v", variable, "_", name);
  }

  Type type_of(TypeSlot slot) const { return (*candidate_.typing)[slot]; }
  std::string type(TypeSlot slot) const {
    return type_of(slot) == type_of(kRootSlot) ? "root.type" : cpp_type(type_of(slot));
  }

  // An expression that is evaluated only on some paths, and so must carry its statements with it.
  std::string lazily(const Expression& source, bool as_condition) {
    std::string outer = std::exchange(block_, "");
    const std::string result = as_condition ? condition(source) : value(source);
    const std::string statements = std::exchange(block_, std::move(outer));
    return statements.empty() ? result : absl::StrCat("[&] {\n", statements, "return ", result, ";\n}()");
  }

  std::string condition(const Expression& source) {
    if (!is_bool(source)) return absl::StrCat("(", value(source), " != 0)");
    if (source.kind == Kind::Call) return call(source);
    if (spelling_of(source) != nullptr) return arithmetic(source);
    const std::string first = condition(source.arguments[0]);
    if (source.text == "!") return "!" + first;
    return absl::StrCat("(", first, " ", source.text, " ", lazily(source.arguments[1], true), ")");
  }

  std::string arithmetic(const Expression& source) {
    std::vector<std::string> operands = arguments(source);
    if (const Spelling* spelling = spelling_of(source)) {
      return absl::Substitute(spelling->format, operands.front(), operands.back());
    }
    if (operands.size() == 1) return absl::StrCat("(", source.text, operands[0], ")");
    return absl::StrCat("(", operands[0], " ", source.text, " ", operands[1], ")");
  }

  std::vector<std::string> arguments(const Expression& source) {
    std::vector<std::string> values;
    for (const Expression& argument : source.arguments) {
      values.push_back(value(argument));
      // What a later argument makes could change this one's answer.
      if (argument.sort == Sort::Int && has_call(argument) && &argument != &source.arguments.back()) {
        values.back() = temporary("uint64_t", values.back());
      }
    }
    return values;
  }

  std::string call(const Expression& source) {
    return absl::StrCat("cx.", source.external->name, "(", absl::StrJoin(arguments(source), ", "), ")");
  }

  // "{operands...}, last"
  std::string operands_and_option(const Expression& source) {
    std::vector<std::string> values = arguments(source);
    return absl::StrCat("{", absl::StrJoin(values.begin(), values.end() - 1, ", "), "}, ", values.back());
  }

  std::string emit(const Expression& source) {
    const std::string name(source.instruction->name);
    const std::string opcode = machine::is_generic(source.opcode) ? "machine::k" + camel_case(name) : "op::" + name;
    return absl::StrCat("cx.emit(", opcode, ", ", operands_and_option(source), ")");
  }

  void bind(const Expression& let) {
    const Expression& source = let.arguments[0];
    const auto define = [&](size_t i, const std::string& text) {
      line("[[maybe_unused]] const ", cpp_sort(source.sort), " ", variable_name(let.variables[i]), " = ", text, ";");
    };
    if (let.variables.empty()) {
      discard(source);
    } else if (let.variables.size() == 1) {
      define(0, value(source));
    } else {
      const std::string results = temporary("auto", emit(source));
      define(0, results + ".first");
      define(1, results + ".second");
    }
  }

  // Writes an If or a Let as statements, with `leaf` for what they yield. Returns false for anything else.
  bool write_control(const Expression& source, void (ActionWriter::*leaf)(const Expression&)) {
    if (source.kind == Kind::Let) {
      bind(source);
      (this->*leaf)(source.arguments[1]);
    } else if (source.kind == Kind::If) {
      line("if (!", condition(source.arguments[0]), ") {");  // Clang warns of `if ((a == b))`.
      (this->*leaf)(source.arguments[2]);
      line("} else {");
      (this->*leaf)(source.arguments[1]);
      line("}");
    }
    return source.kind == Kind::Let || source.kind == Kind::If;
  }

  void discard(const Expression& source) {
    if (write_control(source, &ActionWriter::discard)) return;
    line("static_cast<void>(", source.kind == Kind::Call ? call(source) : value(source), ");");
  }

  void finish(const Expression& source) {
    if (write_control(source, &ActionWriter::finish)) return;
    if (kind_ == RuleSetKind::Combine) return line("return ", value(source), ";");
    if (source.kind == Kind::Instruction && source.sort == Sort::Pair) {
      const std::string results = temporary("auto", emit(source));
      line("cx.finish(", results, ".first, ", results, ".second);");
    } else {
      line("cx.finish(", value(source), ");");
    }
    line("return true;");
  }

  std::string value(const Expression& source) {
    if (is_bool(source)) return absl::StrCat("static_cast<uint64_t>(", condition(source), ")");
    const auto kept = [&](const std::string& text) {
      return source.sort == Sort::Int ? absl::StrCat("static_cast<uint64_t>(", text, ")")
                                      : temporary(cpp_sort(source.sort), text);
    };
    switch (source.kind) {
      case Kind::Literal:
        if (!source.literal.is_float) return cpp_literal(source.literal.integer);
        return cpp_literal(source.literal.bits(source.type == kNoSlot ? 32 : width_of(type_of(source.type))));
      case Kind::Variable: return variable_name(source.variables[0]);
      case Kind::Verbatim: return kept(source.text);
      case Kind::Operator: return arithmetic(source);
      case Kind::Width: return absl::StrCat("ints::width(", type(source.type), ")");
      case Kind::Call: return kept(call(source));
      case Kind::If: {
        const std::string test = condition(source.arguments[0]);
        const std::string yes = lazily(source.arguments[1], false);
        return kept(absl::StrCat(test, " ? ", yes, " : ", lazily(source.arguments[2], false)));
      }
      case Kind::Let: bind(source); return value(source.arguments[1]);
      case Kind::Constant:
        return kept(absl::Substitute("cx.constant($0, $1 & ints::ones(ints::width($0)))", type(source.type),
                                     value(source.arguments[0])));
      case Kind::Make:
        return kept(absl::Substitute("cx.make($0, $1, $2)", cpp_op(source.node), type(source.type),
                                     operands_and_option(source)));
      case Kind::Use: return kept(absl::StrCat("cx.use(", value(source.arguments[0]), ")"));
      case Kind::Immediate:
        return kept(
            absl::StrCat("machine::Operand::immediate(static_cast<uint32_t>(", value(source.arguments[0]), "))"));
      case Kind::NoOperand: return "machine::Operand{}";
      case Kind::Instruction: return kept(emit(source) + ".first");
      case Kind::Results: return absl::StrJoin(arguments(source), ", ");
      case Kind::Inspect: break;
    }
    return "";
  }

  const Candidate& candidate_;
  const Rule& rule_;
  RuleSetKind kind_;
  std::string block_;
  int num_temporaries_ = 0;
};

}  // namespace

std::string cpp_op(const NodeDeclaration* node) {
  if (node == nullptr) return "dag::Op::Constant";
  return (node->file->generic ? "dag::Op::" : "node::") + camel_case(node->name);
}

std::string cpp_type(Type type) { return "dag::Type::" + camel_case(type_name(type)); }

std::string cpp_sort(Sort sort) {
  return sort == Sort::Int ? "uint64_t" : sort == Sort::Node ? "dag::NodeId" : "machine::Operand";
}

std::string cpp_literal(uint64_t value) {
  return value < 256 ? absl::StrCat("uint64_t{", value, "}") : absl::StrCat("uint64_t{0x", absl::Hex(value), "}");
}

std::string action_function(const Candidate& candidate, RuleSetKind kind, const std::string& info) {
  return ActionWriter(candidate, kind).run(info);
}

}  // namespace gcnisel::rules
