// A function's body: its blocks, and the names of its values.
#include <algorithm>

#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

Parser::LocalName& Parser::local(const Lexeme& name) {
  return name.is_numbered ? numbered_locals_[name.number] : named_locals_[name_of(name)];
}

// An argument, block or value without a name has the number after the last.
Lexeme Parser::next_unnamed() {
  Lexeme name;
  name.is_numbered = true;
  name.number = next_number_;
  name.location = here();
  return name;
}

void Parser::note_number(const Lexeme& name) {
  if (name.is_numbered) next_number_ = name.number + 1;
}

void Parser::define_value(const Lexeme& name, ValueId id) {
  note_number(name);
  LocalName& entry = local(name);
  if (entry.state == LocalName::UsedValue) {
    builder_.resolve(entry.id, id);
    --num_undefined_;
  } else if (entry.state != LocalName::Unseen) {
    fail(name.location,
         spelling(name) + (entry.state == LocalName::UsedBlock ? " is used as a label" : " is defined twice"));
  }
  entry = {LocalName::DefinedValue, id};
}

void Parser::define_block(const Lexeme& name, bool is_entry) {
  note_number(name);
  LocalName& entry = local(name);
  if (entry.state == LocalName::UsedBlock) {
    --num_undefined_;
  } else if (entry.state == LocalName::Unseen) {
    entry.id = is_entry ? 0 : builder_.add_block();
  } else {
    fail(name.location,
         spelling(name) + (entry.state == LocalName::UsedValue ? " is used as a value" : " is defined twice"));
  }
  entry.state = LocalName::DefinedBlock;
  builder_.move_to(entry.id);
  if (ok()) function_->block(entry.id).location = name.location;
}

ValueId Parser::use_local(Type type) {
  LocalName& entry = local(current());
  if (entry.state == LocalName::Unseen) {
    entry = {LocalName::UsedValue, builder_.placeholder(type), here()};
    ++num_undefined_;
  } else if (entry.is_block()) {
    fail(here(), spelling(current()) + " is a label, not a value");
  } else if (ok() && function_->type_of(entry.id) != type) {
    fail(here(), spelling(current()) + " has type " + quoted(function_->type_of(entry.id)) + ", not " + quoted(type));
  }
  advance();
  return entry.id;
}

// For the importer. %7 and %"7" are two blocks.
std::string Parser::label_of(const Lexeme& name) {
  return name.is_numbered ? std::to_string(name.number) : '%' + std::string(name_of(name));
}

BlockId Parser::use_block() {
  if (!at(Token::Local)) {
    fail_expected("the name of a block");
    return kNoBlock;
  }
  LocalName& entry = local(current());
  if (entry.state == LocalName::Unseen) {
    entry = {LocalName::UsedBlock, builder_.add_block(), here()};
    ++num_undefined_;
  } else if (!entry.is_block()) {
    fail(here(), spelling(current()) + " is a value, not a label");
  }
  advance();
  return entry.id;
}

BlockId Parser::parse_label() {
  expect(Token::LabelWord, "'label'");
  return use_block();
}

void Parser::report_undefined_locals() {
  Location first = kNoLocation;
  const auto consider = [&](const LocalName& entry) {
    if (entry.state == LocalName::UsedValue || entry.state == LocalName::UsedBlock)
      first = std::min(first, entry.first_use);
  };
  numbered_locals_.for_each(consider);
  named_locals_.for_each(consider);
  lexer_.seek(first);
  fail_undefined(current());
}

// One instruction with its name and metadata. Returns whether it ends the block.
bool Parser::parse_statement() {
  while (at(Token::DebugRecord)) skip_word_and_brackets();
  const Lexeme name = current();
  if (at(Token::Local) && !lexer_.skip_token_and(" =")) expect(Token::Equal, "'='");
  if (at(Token::Label) || at(Token::RightBrace)) {
    fail(here(), "the block before this does not end with a terminator, such as 'br' or 'ret'");
  }
  const Location location = name.token == Token::Local ? name.location : here();
  builder_.set_location(location);
  const ValueId first_new = function_->num_values();
  const ValueId id = parse_instruction();
  if (!ok()) return true;

  // Some instructions come to nothing, or to a value that was there before.
  const bool is_new = id != kNoValue && id >= first_new && (*function_)[id].block != kNoBlock;
  uint32_t debug_node = kNoPosition;
  while (at(Token::Metadata) || at(Token::Comma)) {
    if (lexer_.skip_text(", !dbg ")) {
      debug_node = parse_debug_location();
      continue;
    }
    accept(Token::Comma);
    if (at(Token::Metadata) && current().text == "dbg") {
      advance();
      debug_node = parse_debug_location();
    } else {
      parse_attachment(Place::InstructionMetadata, {.instruction = is_new ? id : kNoValue});
    }
  }
  function_->lines.mark(location, debug_node);  // See find_positions.
  if (id != kNoValue && !function_->type_of(id).is_void()) {
    define_value(name.token == Token::Local ? name : next_unnamed(), id);
  } else if (name.token == Token::Local) {
    fail(name.location, "an instruction without a result cannot have a name");
  }
  return is_new && is_terminator((*function_)[id].op);
}

void Parser::parse_body(const Body& body) {
  constexpr size_t kBytesPerInstruction = 32;  // Few average less.
  const size_t expected_values = (body.end - body.begin) / kBytesPerInstruction + body.parameters.size() + 8;
  function_ = &module_.functions[body.function];
  function_->reserve(expected_values);
  numbered_locals_.reset(expected_values);
  named_locals_.reset(expected_values / 2);
  next_number_ = num_undefined_ = 0;

  lexer_.seek(body.begin);
  builder_.set_location(body.begin);
  importer_.begin_body(body.function);
  for (ValueId i = 0; i < body.parameters.size(); ++i) {
    define_value(body.parameters[i].token == Token::Local ? body.parameters[i] : next_unnamed(), i);
  }
  advance();
  if (at(Token::RightBrace)) fail(here(), "a function's body needs at least one block");
  for (bool is_entry = true; ok() && !accept(Token::RightBrace); is_entry = false) {
    define_block(at(Token::Label) ? current() : next_unnamed(), is_entry);
    accept(Token::Label);
    while (!parse_statement()) {
    }
  }
  if (ok() && here() != body.end) fail_expected("a definition");
  if (ok() && num_undefined_ != 0) report_undefined_locals();
  builder_.end_body();
  function_->shrink_to_fit();
}

}  // namespace gcnisel::ir
