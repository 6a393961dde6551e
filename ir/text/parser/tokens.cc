// Errors, names and small literals.
#include <charconv>

#include "absl/strings/str_cat.h"
#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

Parser::Nesting::Nesting(Parser& parser, unsigned levels) : parser_(parser), levels_(levels) {
  parser.depth_ += levels;
  if (parser.depth_ > kMaxNesting) {
    parser.fail(parser.here(), absl::StrCat("types and constants may be nested at most ", kMaxNesting, " deep"));
  }
}

void Parser::fail(Location location, std::string_view message) {
  builder_.fail(location, message);
  lexer_.stop();
}

void Parser::fail_expected(const char* what) {
  if (!ok()) return lexer_.stop();
  const std::string found = spelling(current());
  switch (current().token) {
    case Token::End: return fail(here(), absl::StrCat("expected ", what, ", but the file ends"));
    case Token::ForeignType:
      return fail(here(), absl::StrCat("the type ", found, " is not supported\nnote: integers have 1 to ",
                                       kMaxLongIntegerBits, " bits, and floats are half, bfloat, float and double"));
    case Token::ForeignInstruction: return fail(here(), found + " is not supported");
    default:
      if (at(Token::Invalid) && current().text == "\"") return fail(here(), "the string is never closed");
      return fail(here(), absl::StrCat("expected ", what, ", not ", found));
  }
}

void Parser::fail_undefined(const Lexeme& name) { fail(name.location, spelling(name) + " is not defined"); }

bool Parser::at_opening_bracket() const {
  return at(Token::LeftParen) || at(Token::LeftBracket) || at(Token::LeftBrace) || at(Token::Less);
}

void Parser::skip_brackets() {
  if (!at_opening_bracket()) return fail_expected("an opening bracket");
  if (!lexer_.skip_brackets()) fail(here(), spelling(current()) + " is never closed");
}

void Parser::skip_word_and_brackets() {
  advance();
  if (at(Token::LeftParen)) skip_brackets();
}

std::string_view Parser::name_of(const Lexeme& lexeme) {
  if (!lexeme.is_quoted || lexeme.text.find('\\') == std::string_view::npos) return lexeme.text;
  return unescaped_names_.emplace_back(unescape(lexeme.text));
}

// The token as it was written, in quotes, and fit for one line of a message.
std::string Parser::spelling(const Lexeme& lexeme) const {
  if (lexeme.text.data() == nullptr) return absl::StrCat("'%", lexeme.number, "'");
  const char* start = text_.data() + lexeme.location;
  const std::string_view text(start, lexeme.text.data() + lexeme.text.size() + lexeme.is_quoted - start);
  std::string shown = "'";
  for (char c : text.substr(0, kLongestQuotation)) shown += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return shown + (text.size() > kLongestQuotation ? "...'" : "'");
}

std::string Parser::parse_string() {
  std::string text = unescape(current().text);
  expect(Token::String, "a string");
  return text;
}

uint64_t Parser::parse_count() {
  const std::string_view text = current().text;
  if (at(Token::Integer) && current().is_numbered) return take<uint32_t>();
  uint64_t count = 0;
  if (!at(Token::Integer) || std::from_chars(text.begin(), text.end(), count).ec != std::errc()) {
    fail_expected("an unsigned number of at most 64 bits");
  }
  advance();
  return count;
}

uint32_t Parser::parse_alignment() {
  const bool has_parentheses = accept(Token::LeftParen);
  const Location location = here();
  const uint64_t alignment = parse_count();
  if (has_parentheses) expect(Token::RightParen, "')'");
  return importer_.alignment(alignment, location);
}

}  // namespace gcnisel::ir
