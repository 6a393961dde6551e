#include "target/amdgpu/assembler/scanner.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace gcnisel::amdgpu {
namespace {

constexpr unsigned kMaxExpressionDepth = 32;

bool continues_word(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '$'; }

}  // namespace

void Scanner::fail(std::string_view message) {
  if (ok()) error_ = message;
  rest_ = {};
}

void Scanner::fail_expected(std::string_view what) {
  const std::string found = at_end() ? "" : peek_word().empty() ? std::string(1, peek()) : std::string(peek_word());
  fail(absl::StrCat("expected ", std::string(what), found.empty() ? ", but the line ends" : ", not '" + found + "'"));
}

char Scanner::peek() {
  while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
  return rest_.empty() ? '\0' : rest_.front();
}

bool Scanner::accept(std::string_view sign) {
  if (at_end() || !rest_.starts_with(sign)) return false;
  rest_.remove_prefix(sign.size());
  return true;
}

void Scanner::expect(std::string_view sign) {
  if (!accept(sign)) fail_expected("'" + std::string(sign) + "'");
}

std::string_view Scanner::peek_word() {
  peek();
  return rest_.substr(0, std::ranges::find_if_not(rest_, continues_word) - rest_.begin());
}

std::string_view Scanner::take_word() {
  const std::string_view word = peek_word();
  rest_.remove_prefix(word.size());
  return word;
}

bool Scanner::accept_word(std::string_view word) { return peek_word() == word && accept(word); }

bool Scanner::accept_call(std::string_view name) {
  if (!accept_word(name)) return false;
  expect("(");
  return true;
}

bool Scanner::at_number() {
  const size_t sign = peek() == '-' || peek() == '+';
  return rest_.size() > sign && (absl::ascii_isdigit(rest_[sign]) || rest_[sign] == '(' || rest_[sign] == '~');
}

std::optional<double> Scanner::accept_float() {
  peek();
  double value = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
  const std::string_view text = rest_.substr(0, end - rest_.data());
  if (error != std::errc() || text.find_first_of(".eE") == std::string_view::npos) return std::nullopt;
  rest_.remove_prefix(text.size());
  return value;
}

int64_t Scanner::take_integer() {
  std::string_view digits = peek_word();
  const bool has_prefix = digits.size() > 1 && digits[0] == '0';
  const char letter = has_prefix ? absl::ascii_tolower(digits[1]) : '\0';
  const int base = letter == 'x' ? 16 : letter == 'b' ? 2 : has_prefix ? 8 : 10;
  if (base == 16 || base == 2) digits.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) fail_expected("a number");
  take_word();
  return static_cast<int64_t>(value);
}

// The arithmetic is unsigned, so that it wraps.
int64_t Scanner::take_term(unsigned depth) {
  if (depth > kMaxExpressionDepth) fail("the expression is nested too deeply");
  if (accept("-")) return static_cast<int64_t>(-static_cast<uint64_t>(take_term(depth + 1)));
  if (accept("+")) return take_term(depth + 1);
  if (accept("~")) return ~take_term(depth + 1);
  if (!accept("(")) return take_integer();
  const int64_t value = take_sum(depth + 1);
  expect(")");
  return value;
}

int64_t Scanner::take_product(unsigned depth) {
  for (auto value = static_cast<uint64_t>(take_term(depth));;) {
    if (accept("*")) {
      value *= take_term(depth);
    } else if (accept("<<")) {
      value <<= take_term(depth) & 63;
    } else if (accept(">>")) {
      value >>= take_term(depth) & 63;
    } else if (const bool divides = accept("/"); divides || accept("%")) {
      const int64_t divisor = take_term(depth);
      if (divisor <= 0) fail("a divisor must be positive");
      if (ok()) value = divides ? static_cast<int64_t>(value) / divisor : static_cast<int64_t>(value) % divisor;
    } else {
      return static_cast<int64_t>(value);
    }
  }
}

int64_t Scanner::take_bitwise(unsigned depth) {
  for (int64_t value = take_product(depth);;) {
    if (accept("&")) {
      value &= take_product(depth);
    } else if (accept("|")) {
      value |= take_product(depth);
    } else if (accept("^")) {
      value ^= take_product(depth);
    } else {
      return value;
    }
  }
}

int64_t Scanner::take_sum(unsigned depth) {
  auto value = static_cast<uint64_t>(take_bitwise(depth));
  for (bool adds = false; (adds = accept("+")) || accept("-");) {
    const int64_t term = take_bitwise(depth);
    value = adds ? value + term : value - term;
  }
  return static_cast<int64_t>(value);
}

int64_t Scanner::take_expression(int64_t least, int64_t most) {
  const int64_t value = take_expression();
  if (value < least || value > most) fail(absl::StrCat(value, " is not between ", least, " and ", most));
  return ok() ? value : least;
}

}  // namespace gcnisel::amdgpu
