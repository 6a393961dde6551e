// Reads the words and numbers of one line of assembly.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gcnisel::amdgpu {

// After the first error the line is at its end, so every loop ends and no caller needs to check.
class Scanner {
 public:
  explicit Scanner(std::string_view line) : rest_(line) {}

  bool ok() const { return error_.empty(); }
  const std::string& error() const { return error_; }
  void fail(std::string_view message);
  void fail_expected(std::string_view what);

  bool at_end() { return peek() == '\0'; }
  char peek();  // The next character that is no blank.
  bool accept(std::string_view sign);
  void expect(std::string_view sign);

  // A word is letters, digits, '_', '.' and '$'. These give an empty one if none follows.
  std::string_view peek_word();
  std::string_view take_word();
  bool accept_word(std::string_view word);
  bool accept_call(std::string_view name);  // The word and '('.

  bool at_number();  // Also with a sign.
  std::optional<double> accept_float();
  // With the operators + - * / % << >> & | ^ ~ and parentheses, which bind as in LLVM's assembler.
  int64_t take_expression() { return take_sum(0); }
  int64_t take_expression(int64_t least, int64_t most);
  int64_t take_term(unsigned depth = 0);  // An expression without operators outside parentheses.

 private:
  int64_t take_sum(unsigned depth);
  int64_t take_bitwise(unsigned depth);
  int64_t take_product(unsigned depth);
  int64_t take_integer();

  std::string_view rest_;
  std::string error_;
};

}  // namespace gcnisel::amdgpu
