// Metadata, which is only decoded here, and only where the importer asks for it.
#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

Metadata Parser::parse_string_value() {
  const Metadata value{.kind = Metadata::Kind::String, .location = here(), .text = name_of(current())};
  expect(Token::String, "a string");
  return value;
}

// Goes past `!7`, `!"text"` or a node in place. A node's handle is where its own text starts.
Metadata Parser::parse_metadata() {
  const Lexeme first = current();
  Metadata metadata{.kind = Metadata::Kind::Node, .location = first.location, .node = first.location};
  if (accept(Token::Metadata) && first.is_numbered) {
    const auto found = metadata_nodes_.find(first.number);
    found != metadata_nodes_.end() ? void(metadata.node = found->second) : fail_undefined(first);
    return metadata;
  }
  if (first.token != Token::Metadata) expect(Token::Bang, "metadata");
  if (at(Token::String)) return parse_string_value();
  skip_brackets();
  return metadata;
}

Metadata Parser::parse_node_operand() {
  if (at(Token::Metadata) || at(Token::Bang)) return parse_metadata();
  Metadata operand{.location = here()};
  if (at(Token::SimpleType) || at(Token::Less)) operand.type = parse_type();
  if (at(Token::Integer) || at(Token::Float) || at(Token::True) || at(Token::False)) {
    operand.kind = Metadata::Kind::Number;
    operand.bits = static_cast<uint64_t>(parse_scalar_bits(operand.type));
  }
  while (!at(Token::Comma) && !at(Token::RightBrace) && !at(Token::End)) {
    at_opening_bracket() ? skip_brackets() : advance();
  }
  return operand;
}

std::vector<Metadata> Parser::decode_node(uint32_t node) {
  const Detour detour(*this, node);
  std::vector<Metadata> operands;
  if (!accept(Token::Bang) || !accept(Token::LeftBrace) || at(Token::RightBrace)) return operands;
  do {
    operands.push_back(parse_node_operand());
  } while (accept(Token::Comma));
  expect(Token::RightBrace, "',' or '}'");
  return operands;
}

// Looking up each node that means nothing would be slow, but the highest one shows whether the file has lost its end.
void Parser::skip_metadata() {
  if (!at(Token::Metadata) || !current().is_numbered) return void(parse_metadata());
  if (highest_skipped_node_.token == Token::End || current().number > highest_skipped_node_.number) {
    highest_skipped_node_ = current();
  }
  advance();
}

void Parser::check_skipped_metadata() {
  if (highest_skipped_node_.token != Token::End && !metadata_nodes_.contains(highest_skipped_node_.number)) {
    fail_undefined(highest_skipped_node_);
  }
}

// `!name !node`, or `!name = !node` at the top level. An instruction that has left nothing behind is kNoValue.
void Parser::parse_attachment(Place place, const Subject& subject) {
  const Notion* notion = importer_.find(place, current().text);
  const Location location = here();
  expect(Token::Metadata, "metadata");
  if (place == Place::NamedMetadata) advance();
  const bool is_gone = place == Place::InstructionMetadata && subject.instruction == kNoValue;
  if (notion == nullptr || notion->treatment == Treatment::Harmless || is_gone) return skip_metadata();
  importer_.apply(*notion, {.name = notion->name, .location = location, .value = parse_metadata(), .decoder = this},
                  subject);
  stop_if_failed();
}

}  // namespace gcnisel::ir
