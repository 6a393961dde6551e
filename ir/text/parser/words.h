// The words of LLVM's text form, in a hash table that is built at compile time.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/text/parser/lexer.h"

namespace gcnisel::ir {

struct WordInfo {
  std::string_view text;
  Token token = Token::Word;
  uint16_t number = 0;
};

// An unknown word is a Token::Word.
const WordInfo& find_word(std::string_view text);

}  // namespace gcnisel::ir
