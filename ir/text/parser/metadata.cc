// Metadata, which is only decoded here, and only where the importer asks for it.
#include <algorithm>
#include <utility>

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
    const Location definition = metadata_nodes_[first.number];
    definition != 0 ? void(metadata.node = definition) : fail_undefined(first);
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

// The current token is the value. Those of other keys are left to the caller.
void Parser::parse_debug_field(std::string_view key, DebugNode& node) {
  if (at(Token::Integer) && current().is_numbered) {
    if (key == "line") node.line = current().number;
    if (key == "column") node.column = current().number;
    if (key == "emissionKind") node.wants_line_table = current().number != 0;
  } else if (at(Token::String)) {
    if (key == "name" || key == "filename") node.name = name_of(current());
    if (key == "linkageName") node.linkage_name = name_of(current());
    if (key == "directory") node.directory = name_of(current());
  } else if (at(Token::Metadata)) {
    std::optional<uint32_t>* link = key == "scope"       ? &node.scope
                                    : key == "inlinedAt" ? &node.inlined_at
                                    : key == "file"      ? &node.file
                                    : key == "unit"      ? &node.unit
                                                         : nullptr;
    if (link != nullptr) *link = parse_metadata().node;
  } else if (key == "emissionKind") {
    node.wants_line_table = !at_word("NoDebug");
  }
}

DebugNode Parser::decode_debug_node(uint32_t node) {
  using enum DebugNode::Kind;
  constexpr std::pair<std::string_view, DebugNode::Kind> kKinds[] = {
      {"DILocation", Location},     {"DILexicalBlock", Block}, {"DILexicalBlockFile", Block},
      {"DISubprogram", Subprogram}, {"DIFile", File},          {"DICompileUnit", Unit}};
  const Detour detour(*this, node);
  DebugNode decoded;
  const auto* kind = std::ranges::find(kKinds, current().text, &std::pair<std::string_view, DebugNode::Kind>::first);
  if (kind == std::end(kKinds) || !accept(Token::Metadata) || !accept(Token::LeftParen)) return decoded;
  decoded.kind = kind->second;
  while (!at(Token::RightParen) && !at(Token::End)) {
    const Lexeme key = current();
    at_opening_bracket() ? skip_brackets() : advance();
    if (key.token == Token::Label) parse_debug_field(key.text, decoded);
  }
  return decoded;
}

// What follows `!dbg`. It gives the node's handle, or else kNoPosition.
uint32_t Parser::parse_debug_location() {
  const Metadata location = parse_metadata();
  return location.kind == Metadata::Kind::Node ? location.node : kNoPosition;
}

// A body is marked with nodes at first, since only one thread can number the module's positions.
void Parser::find_positions(LineMap& lines) {
  const LineMap with_nodes = std::exchange(lines, {});
  for (const auto [location, node] : with_nodes.marks())
    lines.mark(location, node == kNoPosition ? kNoPosition : debug_.position_of(node));
}

// Looking up each node that means nothing would be slow, but the highest one shows whether the file has lost its end.
void Parser::skip_metadata() {
  if (!at(Token::Metadata) || !current().is_numbered) return void(parse_metadata());
  note_skipped_node(current());
  advance();
}

void Parser::note_skipped_node(const Lexeme& name) {
  if (highest_skipped_node_.token == Token::End || name.number > highest_skipped_node_.number)
    highest_skipped_node_ = name;
}

void Parser::check_skipped_metadata() {
  if (highest_skipped_node_.token != Token::End && metadata_nodes_[highest_skipped_node_.number] == 0) {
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
