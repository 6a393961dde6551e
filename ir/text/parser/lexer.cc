#include "ir/text/parser/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "ir/text/parser/words.h"

namespace gcnisel::ir {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::array<bool, 256> kNameCharacters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c >= 0x80 || c == '_' ||
               c == '.' || c == '$' || c == '-';
  }
  return table;
}();

// What the common tokens' first characters begin. The others have Token::End.
constexpr std::array<Token, 256> kBegunBy = [] {
  using enum Token;
  std::array<Token, 256> table{};
  for (int c = 0; c < 256; ++c) {
    if (kNameCharacters[c] && c != '$' && c != '-') table[c] = is_digit(static_cast<char>(c)) ? Integer : Word;
  }
  constexpr std::string_view kSigns = "%!=,*()[]{}<>";
  constexpr std::array kTokens = {Local,       Bang,         Equal,     Comma,      Star, LeftParen, RightParen,
                                  LeftBracket, RightBracket, LeftBrace, RightBrace, Less, Greater};
  for (size_t i = 0; i < kSigns.size(); ++i) table[kSigns[i]] = kTokens[i];
  return table;
}();

bool is_name_character(char c) { return kNameCharacters[static_cast<unsigned char>(c)]; }

const char* skip_name(const char* at) {
  while (is_name_character(*at)) ++at;
  return at;
}

[[gnu::always_inline]] inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size() || std::memcmp(text.data(), prefix.data(), prefix.size()) != 0) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Goes past at most nine digits, so that the number fits. It sets the number only if there are no more.
const char* read_digits(const char* at, uint32_t& number) {
  const char* const start = at;
  uint32_t sum = 0;  // A store to `number` could change the text, as far as the compiler knows.
  for (uint32_t digit; (digit = static_cast<unsigned char>(*at) - unsigned{'0'}) <= 9; ++at) sum = sum * 10 + digit;
  if (at - start > 9) return start + 9;
  number = sum;
  return at;
}

}  // namespace

void Lexer::seek(Location location) {
  if (is_stopped_) return;
  next_ = begin_ + location;
  advance();
}

void Lexer::stop() {
  seek(static_cast<Location>(end_ - begin_));
  is_stopped_ = true;
}

void Lexer::finish(Token token, const char* start, const char* end) {
  current_.token = token;
  current_.text = {start, static_cast<size_t>(end - start)};
  next_ = end;
}

// Returns `at` itself if no whole comment starts there.
const char* Lexer::skip_comment(const char* at) const {
  if (*at == ';') return at + std::strcspn(at, "\n\r");
  const char* close = at[0] == '/' && at[1] == '*' ? std::strstr(at + 2, "*/") : nullptr;
  return close == nullptr ? at : close + 2;
}

void Lexer::advance() {
  const char* at = next_;
  if (*at == ' ') ++at;
  if (*at == '\n') {
    for (++at; *at == ' ';) ++at;
  }
  current_.location = static_cast<Location>(at - begin_);
  current_.is_numbered = current_.is_quoted = false;
  const Token token = kBegunBy[static_cast<unsigned char>(*at)];
  if (token == Token::Word) return lex_word(at);
  if (token == Token::Local) return lex_name(Token::Local, at + 1);
  if (token == Token::Integer) return lex_number(at);
  if (token == Token::Comma) return finish(token, at, at + 1);
  if (token == Token::Bang && is_name_character(at[1])) return lex_name(Token::Metadata, at + 1);
  if (token == Token::Less && is_digit(at[1])) return lex_vector_type(at);
  return token == Token::End ? lex_rare(at) : finish(token, at, at + 1);
}

const char* Lexer::skip_blanks_and_comments(const char* at) const {
  for (const char* before = nullptr; at != before;) {
    before = at;
    while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') ++at;
    at = skip_comment(at);
  }
  return at;
}

void Lexer::lex_rare(const char* at) {
  switch (*at) {
    case '\0': return at == end_ ? finish(Token::End, at, at) : finish(Token::Invalid, at, at + 1);
    case '@': return lex_name(Token::Global, at + 1);
    case '$': return lex_name(Token::Comdat, at + 1);
    case '#': return lex_name(is_digit(at[1]) ? Token::AttributeGroup : Token::DebugRecord, at + 1);
    case '"': return lex_quoted(Token::String, at);
    case '-': return is_digit(at[1]) ? lex_number(at) : lex_word(at);
    case '+': return is_digit(at[1]) ? lex_number(at) : finish(Token::Invalid, at, at + 1);
    default: next_ = skip_blanks_and_comments(at); return next_ == at ? finish(Token::Invalid, at, at + 1) : advance();
  }
}

// The commonest type would be five tokens. Any other spelling of it still is.
bool Lexer::lex_pointer_type(const char* start) {
  std::string_view rest = text_from(start);
  if (!take_prefix(rest, "ptr addrspace(")) return false;
  const char* const digit = rest.data();
  if (digit[0] < '0' || digit[0] > '5' || digit[0] == '2' || digit[1] != ')') return false;
  current_.type = Type::pointer(static_cast<AddressSpace>(*digit - '0'));
  finish(Token::SimpleType, start, digit + 2);
  return true;
}

// So would a vector of numbers.
void Lexer::lex_vector_type(const char* start) {
  uint32_t lanes = 0, bits = 0;
  std::string_view rest = text_from(read_digits(start + 1, lanes));
  Type element;
  if (take_prefix(rest, " x i")) {
    rest = text_from(read_digits(rest.data(), bits));
    if (bits >= 1 && bits <= kMaxIntegerBits) element = Type::integer(bits);
  } else {
    element = take_prefix(rest, " x float")    ? kF32
              : take_prefix(rest, " x half")   ? kF16
              : take_prefix(rest, " x bfloat") ? kBF16
              : take_prefix(rest, " x double") ? kF64
                                               : kVoid;
  }
  if (element.is_void() || !take_prefix(rest, ">") || lanes == 0 || lanes > kMaxVectorLanes)
    return finish(Token::Less, start, start + 1);
  current_.type = Type::vector(element, lanes);
  finish(Token::SimpleType, start, rest.data());
}

bool Lexer::read_mask(std::span<uint32_t> lanes) {
  if (current_.token != Token::Less) return false;
  std::string_view rest = text_from(next_);
  for (uint32_t& lane : lanes) {
    if (!take_prefix(rest, "i32 ")) return false;
    const char* const digits = rest.data();
    rest = text_from(read_digits(digits, lane));
    if (rest.data() == digits) {
      if (!take_prefix(rest, "poison")) return false;
      lane = kUndefLane;
    }
    if (!(&lane == &lanes.back() ? take_prefix(rest, ">") : take_prefix(rest, ", "))) return false;
  }
  next_ = rest.data();
  advance();
  return true;
}

void Lexer::lex_word(const char* start) {
  if (*start == 'i' && is_digit(start[1])) {
    const char* end = read_digits(start + 1, current_.number);
    if (!is_name_character(*end) && *end != ':') {
      const bool is_supported = current_.number >= 1 && current_.number <= kMaxIntegerBits;
      current_.type = Type::integer(is_supported ? current_.number : 1);
      return finish(is_supported ? Token::SimpleType : Token::ForeignType, start, end);
    }
  }
  if (*start == 'p' && lex_pointer_type(start)) return;
  lex_keyword_or_label(start);
}

void Lexer::lex_keyword_or_label(const char* start) {
  const char* end = skip_name(start);
  finish(Token::Label, start, end);
  if (*end == ':') {
    ++next_;
    return;
  }
  const WordInfo& word = find_word(current_.text);
  current_.token = word.token;
  current_.number = word.number;
  if (word.token == Token::SimpleType) {
    const auto kind = static_cast<TypeKind>(word.number);
    current_.type = kind == TypeKind::Void ? kVoid : Type::floating(kind);
  }
}

void Lexer::lex_number(const char* start) {
  const char* digits_end = read_digits(start, current_.number);
  current_.is_numbered = digits_end != start && !is_name_character(*digits_end);
  const char* end = skip_name(digits_end + (*start == '+'));
  if (*end == ':') {
    finish(Token::Label, start, end);
    ++next_;
    return;
  }
  if (*end == '+' && (end[-1] == 'e' || end[-1] == 'E')) end = skip_name(end + 1);
  finish(current_.is_numbered || std::all_of(start + 1, end, is_digit) ? Token::Integer : Token::Float, start, end);
}

void Lexer::lex_name(Token token, const char* start) {
  if (*start == '"') return lex_quoted(token, start);
  const char* digits_end = read_digits(start, current_.number);
  const char* end = skip_name(digits_end);
  current_.is_numbered = end == digits_end;
  finish(end == start ? Token::Invalid : token, start, end);
}

void Lexer::lex_quoted(Token token, const char* quote) {
  const auto* close = static_cast<const char*>(std::memchr(quote + 1, '"', end_ - quote - 1));
  if (close == nullptr) return finish(Token::Invalid, quote, quote + 1);
  const bool is_label = token == Token::String && close[1] == ':';
  finish(is_label ? Token::Label : token, quote + 1, close);
  current_.is_quoted = true;
  next_ = close + 1 + is_label;
}

bool Lexer::skip_brackets() {
  const char* const stops = current_.token == Token::LeftBrace     ? "{}\";/"
                            : current_.token == Token::LeftBracket ? "[]\";/"
                            : current_.token == Token::LeftParen   ? "()\";/"
                                                                   : "<>\";/";
  const char* at = next_;
  for (size_t depth = 1; depth != 0;) {
    at += std::strcspn(at, stops);
    if (*at == '"') at = static_cast<const char*>(std::memchr(at + 1, '"', end_ - at - 1));
    if (at == nullptr || at == end_) return false;
    if (*at == '/' && at[1] == '*' && skip_comment(at) == at) return false;
    depth += (*at == stops[0]) - (*at == stops[1]);
    at = std::max(at + 1, skip_comment(at));
  }
  next_ = at;
  advance();
  return true;
}

std::string unescape(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    if (byte == '\\' && i + 1 < text.size() && text[i + 1] == '\\') {
      ++i;
    } else if (byte == '\\' && i + 2 < text.size()) {
      const char* digits = text.data() + i + 1;
      unsigned char code = 0;
      if (std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
        byte = code;
        i += 2;
      }
    }
    result += static_cast<char>(byte);
  }
  return result;
}

}  // namespace gcnisel::ir
