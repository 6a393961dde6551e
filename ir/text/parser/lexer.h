// Splits LLVM's text form into tokens.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ir/value.h"

namespace gcnisel::ir {

// clang-format off
enum class Token : uint8_t {
  End,
  Invalid,

  // With a name or a number.
  Local, Global, Comdat, Metadata, AttributeGroup, DebugRecord, Label,
  Integer, Float, String,

  Equal, Comma, Star, Bang, Ellipsis,
  LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace, Less, Greater,

  // Words. The first few stand for a class of them, and Lexeme::number says which.
  Word,        // Any other. It may be an attribute, which is the importer's to know.
  SimpleType,  // Lexeme::type
  Opcode,      // An Op.
  Flag,        // Flags.
  Ordering,
  Linkage,
  Visibility,
  ForeignType, ForeignInstruction,  // Valid LLVM that we refuse.

  Addrspace, Alias, Align, Asm, Atomic, Attributes, ByteString, Constant, Declare, Define, Distinct, External,
  ExternallyInitialized, ExternWeak, False, GlobalWord, LabelWord, Module, Null, Opaque, Poison, Ptr, SourceFilename,
  Splat, Syncscope, Tail, Target, To, True, Type, Undef, Volatile, X, Zeroinitializer,
};
// clang-format on

constexpr bool is_word(Token token) { return token >= Token::Word; }
// Whether it can stand before the '=' of a definition at the top level.
constexpr bool is_definable(Token token) { return token >= Token::Local && token <= Token::Metadata; }

struct Lexeme {
  Token token = Token::End;
  bool is_numbered = false;  // Of a name: it is all digits, and `number` holds them.
  bool is_quoted = false;    // `text` may hold escapes.
  Location location = 0;
  std::string_view text;  // Without the sigil, quotes or colon.
  uint32_t number = 0;
  Type type;
};

class Lexer {
 public:
  // It relies on the string's terminating NUL.
  explicit Lexer(const std::string& text) : begin_(text.data()), end_(begin_ + text.size()), next_(begin_) {}

  const Lexeme& current() const { return current_; }
  void advance();
  // Goes past the current token and those that follow it, if they are spelled exactly so. The text must end a token.
  bool skip_text(std::string_view text) {
    const char* const start = begin_ + current_.location;
    if (end_ - start < std::ssize(text) || std::string_view(start, text.size()) != text) return false;
    next_ = start + text.size();
    advance();
    return true;
  }
  // Goes past the current token, and past this text too if it comes next.
  bool skip_token_and(std::string_view text) {
    const bool follows = end_ - next_ >= std::ssize(text) && std::string_view(next_, text.size()) == text;
    if (follows) next_ += text.size();
    advance();
    return follows;
  }
  void seek(Location location);
  // From here on there is only the end.
  void stop();

  // Goes past the bracket that closes the current one, far faster than token by token. False if there is none.
  bool skip_brackets();

  // Goes past a shuffle's mask of so many lanes, if LLVM would print it so: `<i32 4, i32 poison>`. Masks make up a
  // third of Triton's text.
  bool read_mask(std::span<uint32_t> lanes);

 private:
  std::string_view text_from(const char* at) const { return {at, end_}; }
  const char* skip_comment(const char* at) const;
  const char* skip_blanks_and_comments(const char* at) const;
  bool lex_pointer_type(const char* start);
  void lex_word(const char* start);
  void lex_name(Token token, const char* start);
  // Kept apart, the paths of the commonest tokens save no registers.
  [[gnu::noinline]] void lex_rare(const char* at);
  [[gnu::noinline]] void lex_keyword_or_label(const char* start);
  [[gnu::noinline]] void lex_vector_type(const char* start);
  [[gnu::noinline]] void lex_number(const char* start);
  [[gnu::noinline]] void lex_quoted(Token token, const char* quote);
  void finish(Token token, const char* start, const char* end);

  const char* begin_;
  const char* end_;
  const char* next_;
  Lexeme current_;
  bool is_stopped_ = false;
};

// Replaces `\\` and `\` with two hexadecimal digits.
std::string unescape(std::string_view text);

}  // namespace gcnisel::ir
