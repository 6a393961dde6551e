// Attributes, which are only decoded here.
#include <utility>

#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

// Its low bits. The range of a wider type is dropped anyway.
uint64_t Parser::parse_bound(Type type) {
  return types_.is_long_integer(type) && accept(Token::Integer) ? 0 : static_cast<uint64_t>(parse_scalar_bits(type));
}

// The current token is the word. `notion` is its row, if it has one.
void Parser::parse_word_attribute(Place place, const Notion* notion, const Subject& subject) {
  if (notion != nullptr && notion->treatment == Treatment::Harmless && notion->argument == WordArgument::None) {
    skip_word_and_brackets();
    if (accept(Token::Equal)) advance();  // A group has `alignstack=8`.
    return;
  }
  Statement statement{.name = current().text, .location = here()};
  advance();
  switch (notion != nullptr ? notion->argument : WordArgument::None) {
    case WordArgument::None: break;
    case WordArgument::Alignment:
      accept(Token::Equal);
      statement.value.bits = parse_alignment();
      break;
    case WordArgument::Type:
      expect(Token::LeftParen, "'(' and the type that the argument points to");
      statement.value.type = parse_sized_type();
      expect(Token::RightParen, "')'");
      break;
    case WordArgument::Range:
      expect(Token::LeftParen, "'('");
      statement.value.type = parse_sized_type();
      statement.range.lower = parse_bound(statement.value.type);
      expect(Token::Comma, "','");
      statement.range.upper = parse_bound(statement.value.type);
      expect(Token::RightParen, "')'");
      break;
    case WordArgument::String: statement.value = parse_string_value(); break;
    case WordArgument::Effects:
      statement.value.bits = !std::string_view(text_).substr(here()).starts_with("(none)");
      skip_brackets();
      break;
  }
  notion != nullptr ? importer_.apply(*notion, statement, subject) : importer_.apply(place, statement, subject);
  stop_if_failed();
}

void Parser::parse_word_attribute(Place place, const Subject& subject) {
  parse_word_attribute(place, importer_.find(place, current().text), subject);
}

void Parser::parse_string_attribute(Place place, const Subject& subject) {
  Statement statement{.name = name_of(current()), .location = here()};
  advance();
  if (accept(Token::Equal)) statement.value = parse_string_value();
  importer_.apply(place, statement, subject);
  stop_if_failed();
}

// Returns false if the current token is no attribute.
bool Parser::parse_attribute(Places places, const Subject& subject) {
  if (at(Token::String)) {
    parse_string_attribute(places.string, subject);
  } else if (at_attribute_word()) {
    parse_word_attribute(places.word, subject);
  } else {
    return false;
  }
  return true;
}

// `#7`. As in LLVM, a group that is not defined is empty.
void Parser::parse_attribute_group(Places places, const Subject& subject) {
  const auto group = attribute_groups_.find(take<uint32_t>());
  if (group == attribute_groups_.end()) return;
  const Detour detour(*this, group->second.definition);
  expect(Token::LeftBrace, "'{'");
  while (parse_attribute(places, subject)) {
  }
  expect(Token::RightBrace, "an attribute or '}'");
}

void Parser::parse_symbol_properties(Symbol& symbol, bool& is_external) {
  for (;;) {
    switch (current().token) {
      case Token::Linkage: symbol.linkage = take<Linkage>(); break;
      case Token::Visibility: symbol.visibility = take<Visibility>(); break;
      case Token::ExternWeak: symbol.linkage = Linkage::Weak; [[fallthrough]];
      case Token::External:
        is_external = true;
        advance();
        break;
      default: return;
    }
  }
}

// Between a function's linkage, or a `call`, and the result's type, words about the function and about its result mix.
void Parser::parse_leading_attributes(Signature& function, Parameter& result) {
  for (bool is_external = false;;) {
    if (at(Token::Visibility)) parse_symbol_properties(function, is_external);
    const Notion* notion = at(Token::Word) ? importer_.find(Place::ParameterWord, current().text) : nullptr;
    if (notion == nullptr && at(Token::Word)) notion = importer_.find(Place::FunctionWord, current().text);
    if (notion != nullptr) {
      parse_word_attribute(notion->place, notion, {.function = &function, .parameter = &result});
    } else if (at_misspelt_type() || !parse_attribute(kOfParameter, {.parameter = &result})) {
      return;
    }
  }
}

// An unknown word right before a function's name is meant as its type.
bool Parser::at_misspelt_type() {
  if (!at(Token::Word)) return false;
  const Detour detour(*this, here());
  advance();
  return at(Token::Global);
}

// All that stands between the parameters and the body, or the entity's end.
void Parser::parse_function_attributes(Signature& function, Location end) {
  const Subject subject{.function = &function};
  while (here() < end && !at(Token::LeftBrace) && ok()) {
    if (at(Token::AttributeGroup)) {
      parse_attribute_group(kOfFunction, subject);
    } else if (at(Token::Metadata)) {
      parse_attachment(Place::FunctionMetadata, subject);
    } else if (at(Token::Addrspace)) {
      parse_address_space();
    } else if (!parse_attribute(kOfFunction, subject)) {
      fail_expected("an attribute or '{'");
    }
  }
}

// No attribute of a call is used, so each group is read only once, to see that nothing in it is refused.
void Parser::parse_call_attributes() {
  const Subject subject{.function = &call_site_};
  while (ok()) {
    if (at(Token::AttributeGroup)) {
      const auto group = attribute_groups_.find(current().number);
      const bool is_known = group == attribute_groups_.end() || std::exchange(group->second.suits_calls, true);
      is_known ? advance() : parse_attribute_group(kOfFunction, subject);
    } else if (const bool is_instruction = at(Token::Word) && !importer_.find(Place::FunctionWord, current().text);
               is_instruction || !parse_attribute(kOfFunction, subject)) {
      return;
    }
  }
}

}  // namespace gcnisel::ir
