#include "examples/frontend/program.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <stdexcept>

namespace arrays {
namespace {

constexpr int kMaxNesting = 200;

class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source) {}

  Program parse() {
    for (skip_space(); at_ < source_.size(); skip_space()) parse_statement();
    if (program_.outputs.empty()) fail("the program has no output");
    return program_;
  }

 private:
  [[noreturn]] void fail(const std::string& message) const {
    const auto line = 1 + std::ranges::count(source_.substr(0, at_), '\n');
    throw std::runtime_error("line " + std::to_string(line) + ": " + message);
  }

  unsigned char peek() const { return at_ < source_.size() ? source_[at_] : 0; }

  void skip_space() {
    while (std::isspace(peek()) || peek() == '#') {
      at_ = peek() == '#' ? std::min(source_.find('\n', at_), source_.size()) : at_ + 1;
    }
  }

  bool accept(unsigned char symbol) {
    skip_space();
    if (peek() != symbol) return false;
    ++at_;
    return true;
  }

  void expect(char symbol) {
    if (!accept(symbol)) fail(std::string("expected '") + symbol + "'");
  }

  std::string parse_name() {
    skip_space();
    const size_t first = at_;
    if (!std::isalpha(peek())) fail("expected a name");
    while (std::isalnum(peek()) || peek() == '_') ++at_;
    return std::string(source_.substr(first, at_ - first));
  }

  size_t add(const Expression& expression) {
    program_.expressions.push_back(expression);
    return program_.expressions.size() - 1;
  }

  void define(const std::string& name, size_t expression) {
    if (!names_.emplace(name, expression).second) fail("'" + name + "' is defined twice");
  }

  void parse_statement() {
    const size_t offset = at_;
    const std::string word = parse_name();
    if (word == "input" || word == "param") {
      std::vector<std::string>& names = word == "input" ? program_.inputs : program_.params;
      do {
        names.push_back(parse_name());
        define(names.back(),
               add({word == "input" ? Expression::kInput : Expression::kParam, offset, {names.size() - 1}}));
      } while (accept(','));
      return;
    }
    const std::map<std::string, Output::Kind> outputs = {
        {"output", Output::kArray}, {"sum", Output::kSum}, {"max", Output::kMax}};
    if (word != "let" && !outputs.contains(word)) fail("'" + word + "' starts no statement");
    const std::string name = parse_name();
    expect('=');
    const size_t value = parse_sum();
    if (word == "let") return define(name, value);
    program_.outputs.push_back({outputs.at(word), name, value, offset});
  }

  size_t parse_sum() {
    size_t left = parse_product();
    while (accept('+') || accept('-')) {
      const size_t offset = at_ - 1;
      left = add({source_[offset] == '+' ? Expression::kAdd : Expression::kSub, offset, {left, parse_product()}});
    }
    return left;
  }

  size_t parse_product() {
    size_t left = parse_factor();
    while (accept('*') || accept('/')) {
      const size_t offset = at_ - 1;
      left = add({source_[offset] == '*' ? Expression::kMul : Expression::kDiv, offset, {left, parse_factor()}});
    }
    return left;
  }

  size_t parse_factor() {
    if (++nesting_ > kMaxNesting) fail("the expression is nested too deeply");
    const size_t value = parse_operand();
    --nesting_;
    return value;
  }

  size_t parse_operand() {
    skip_space();
    const size_t offset = at_;
    if (accept('-')) return add({Expression::kNegate, offset, {parse_factor()}});
    if (accept('(')) {
      const size_t value = parse_sum();
      expect(')');
      return value;
    }
    if (std::isdigit(peek())) {
      float number = 0;
      const auto [end, error] = std::from_chars(source_.begin() + at_, source_.end(), number);
      if (error != std::errc()) fail("the number is out of range");
      at_ = end - source_.begin();
      return add({Expression::kNumber, offset, {}, number});
    }
    const std::string name = parse_name();
    if (accept('(')) return parse_call(name, offset);
    if (!names_.contains(name)) fail("'" + name + "' is not defined");
    return names_.at(name);
  }

  size_t parse_call(const std::string& name, size_t offset) {
    // With the symbol that follows each argument.
    const std::map<std::string, std::pair<Expression::Kind, std::string_view>> functions = {
        {"abs", {Expression::kAbs, ")"}},
        {"sqrt", {Expression::kSqrt, ")"}},
        {"min", {Expression::kMin, ",)"}},
        {"max", {Expression::kMax, ",)"}},
        {"where", {Expression::kWhereLess, "<,,)"}}};
    if (!functions.contains(name)) fail("'" + name + "' is no function");
    const auto [kind, symbols] = functions.at(name);
    Expression call{kind, offset};
    for (size_t i = 0; i < symbols.size(); ++i) {
      call.operands[i] = parse_sum();
      expect(symbols[i]);
    }
    return add(call);
  }

  std::string_view source_;
  size_t at_ = 0;
  int nesting_ = 0;
  std::map<std::string, size_t> names_;
  Program program_;
};

}  // namespace

Program parse(std::string_view source) { return Parser(source).parse(); }

std::vector<float> evaluate(const Program& program, std::span<const float> inputs, std::span<const float> params) {
  std::vector<float> values;
  const auto value_of = [&](const Expression& expression) {
    const auto [a, b, c, d] = expression.operands;
    switch (expression.kind) {
      case Expression::kNumber: break;
      case Expression::kInput: return inputs[a];
      case Expression::kParam: return params[a];
      case Expression::kAdd: return values[a] + values[b];
      case Expression::kSub: return values[a] - values[b];
      case Expression::kMul: return values[a] * values[b];
      case Expression::kDiv: return values[a] / values[b];
      case Expression::kNegate: return -values[a];
      case Expression::kAbs: return std::fabs(values[a]);
      case Expression::kSqrt: return std::sqrt(values[a]);
      case Expression::kMin: return std::fmin(values[a], values[b]);
      case Expression::kMax: return std::fmax(values[a], values[b]);
      case Expression::kWhereLess: return values[a] < values[b] ? values[c] : values[d];
    }
    return expression.number;
  };
  for (const Expression& expression : program.expressions) values.push_back(value_of(expression));
  return values;
}

}  // namespace arrays
