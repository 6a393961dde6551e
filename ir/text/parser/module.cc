// The top level: targets, globals and the heads of functions.
#include <utility>

#include "absl/strings/str_cat.h"
#include "ir/text/parser/parser.h"

namespace gcnisel::ir {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Names a kind of file that is mistaken for IR text, by its first bytes. Empty for any other.
std::string_view complaint_about_format(std::string_view text) {
  if (text.starts_with("\177ELF"))
    return "this is an ELF file, and not LLVM IR\nhelp: make IR with clang -S -emit-llvm";
  const bool has_wide_mark = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
  const bool alternates_with_zeros = text.size() >= 4 && (text[0] == 0) != (text[1] == 0) &&
                                     (text[0] == 0) == (text[2] == 0) && (text[1] == 0) == (text[3] == 0);
  if (has_wide_mark || alternates_with_zeros)
    return "this text is in UTF-16, and only UTF-8 is read\nhelp: convert it with iconv -f UTF-16 -t UTF-8";
  return "";
}

}  // namespace

absl::Status Parser::parse(size_t num_threads) {
  if (text_.size() > kMaxSourceSize) {
    return module_.source.error(0, absl::StrCat("a file may have at most ", kMaxSourceSize, " bytes"));
  }
  if (module_.source.is_bitcode())
    return module_.source.error(kNoLocation,
                                "this is LLVM bitcode, and only text is read\nhelp: convert it with llvm-dis");
  if (const std::string_view complaint = complaint_about_format(text_); !complaint.empty())
    return module_.source.error(kNoLocation, complaint);  // There is no line to quote.
  lexer_.seek(text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  constexpr size_t kBytesPerNode = 512;  // Few files have more nodes than that allows.
  metadata_nodes_.reset(text_.size() / kBytesPerNode);
  find_entities();
  for (const Entity& entity : entities_) {
    if (ok()) parse_entity(entity);
  }
  importer_.end_heads();
  parse_constants_of_symbols();
  parse_bodies(num_threads);
  check_skipped_metadata();
  return importer_.finish();
}

void Parser::find_entities() {
  bool is_open = false;  // Whether the last of entities_ takes the tokens that follow.
  while (!at(Token::End) && ok()) {
    const Lexeme first = current();
    const bool is_name = is_definable(first.token);
    const bool is_keyword = at(Token::Define) || at(Token::Declare) || at(Token::Attributes) || at(Token::Target) ||
                            at(Token::SourceFilename) || at(Token::Module);
    if (!is_name && !is_keyword && (!is_open || at(Token::Invalid))) return fail_expected("a definition");
    at_opening_bracket() ? skip_brackets() : advance();
    if (!(is_name && at(Token::Equal)) && !(is_keyword && !at(Token::LeftParen))) {
      if (!is_open) fail_expected("'='");
      continue;
    }
    if (is_open) entities_.back().end = first.location;
    is_open = first.token != Token::Attributes && !(first.token == Token::Metadata && first.is_numbered);
    if (is_open) entities_.push_back({first, static_cast<Location>(text_.size())});
    note_definition(first);
  }
}

// Notes where a type, an attribute group or a metadata node is defined, and goes past the latter two.
void Parser::note_definition(const Lexeme& first) {
  Lexeme name = first;
  bool is_new = true;
  if (first.token == Token::Local) {
    advance();
    expect(Token::Type, "'type'");
    is_new = named_types_.try_emplace(name_of(name), NamedType{here()}).second;
  } else if (first.token == Token::Attributes) {
    name = current();
    expect(Token::AttributeGroup, "an attribute group, such as '#0'");
    expect(Token::Equal, "'='");
    is_new = attribute_groups_.try_emplace(name.number, AttributeGroup{here()}).second;
    skip_brackets();
  } else if (first.token == Token::Metadata && first.is_numbered) {
    advance();
    accept(Token::Distinct);
    is_new = std::exchange(metadata_nodes_[name.number], here()) == 0;
    if (!accept(Token::Metadata)) expect(Token::Bang, "a metadata node");
    skip_brackets();
  }
  if (!is_new) fail(name.location, spelling(name) + " is defined twice");
}

void Parser::parse_entity(const Entity& entity) {
  lexer_.seek(entity.start.location);
  switch (entity.start.token) {
    case Token::Define:
    case Token::Declare: parse_function(entity.end); break;
    case Token::Global: parse_global(entity.end); break;
    case Token::Target: parse_target(); break;
    case Token::Local:
      parse_named_type();
      advance();
      advance();
      if (!accept(Token::Opaque)) parse_type();
      break;
    case Token::Module:
      advance();
      expect(Token::Asm, "'asm'");
      importer_.add_assembly(parse_string(), entity.start.location);
      break;
    case Token::Metadata: parse_attachment(Place::NamedMetadata, {}); break;
    default:  // `source_filename = "name"` or `$name = comdat kind`
      advance();
      expect(Token::Equal, "'='");
      accept_word("comdat");
      advance();
  }
  if (here() != entity.end) fail_expected("a definition");
}

void Parser::parse_target() {
  advance();
  const bool is_triple = accept_word("triple");
  if (!is_triple && !accept_word("datalayout")) fail_expected("'triple' or 'datalayout'");
  expect(Token::Equal, "'='");
  const Metadata value = parse_string_value();
  is_triple ? importer_.set_triple(value.text, value.location) : importer_.set_data_layout(value.text, value.location);
}

std::string Parser::symbol_name(const Lexeme& name) {
  return name.is_numbered ? absl::StrCat("__unnamed_", name.number) : std::string(name_of(name));
}

void Parser::define_global_name(const Lexeme& name, const Referent& meaning) {
  const std::string_view text = name_of(name);
  if (text.empty() || text.find('\0') != text.npos) fail(name.location, "a name cannot be empty or hold a NUL");
  if (!global_names_.try_emplace(text, meaning).second) fail(name.location, spelling(name) + " is defined twice");
}

// It may name later symbols, so it is read once all are known.
void Parser::skip_constant() {
  while (accept(Token::Flag) || accept(Token::Opcode) || accept(Token::ByteString) || accept(Token::Splat)) {
  }
  if (at_word("blockaddress") || at_word("dso_local_equivalent") || at_word("no_cfi")) advance();
  if (at_word("inrange")) skip_word_and_brackets();
  at_opening_bracket() ? skip_brackets() : advance();
}

void Parser::parse_global(Location end) {
  const Lexeme name = current();
  advance();
  advance();
  Global global;
  global.name = symbol_name(name);
  global.location = name.location;
  const Subject subject{.variable = &global};
  do {
    parse_symbol_properties(global, global.is_declaration);
  } while (at(Token::Word) && importer_.find(Place::VariableWord, current().text) &&
           parse_attribute(kOfVariable, subject));
  global.space = parse_address_space();
  global.is_externally_initialized = accept(Token::ExternallyInitialized);
  if (accept(Token::Alias)) return parse_alias(name, global);
  global.is_constant = accept(Token::Constant);
  if (!global.is_constant) expect(Token::GlobalWord, "'global' or 'constant'");
  const Type type = global.is_declaration ? parse_type() : parse_sized_type();
  global.size = types_.size(type);
  global.alignment = types_.alignment(type);

  const Location value = here();
  const bool has_value = !global.is_declaration;
  if (has_value) {
    if (here() >= end || at(Token::Comma)) fail_expected("an initial value");
    if (!at(Token::Undef) && !at(Token::Poison)) importer_.check_initial_value(global, here());
    skip_constant();
  }
  while (accept(Token::Comma)) {
    if (at(Token::Metadata)) {
      parse_attachment(Place::VariableMetadata, subject);
    } else if (at(Token::String) || !parse_attribute(kOfVariable, subject)) {
      fail_expected("'align', 'section', 'comdat' or metadata");
    }
  }
  while (at(Token::AttributeGroup) || at(Token::String)) {
    at(Token::String) ? parse_string_attribute(Place::VariableString, subject)
                      : parse_attribute_group(kOfVariable, subject);
  }
  const Referent variable = importer_.add_variable(std::move(global));
  if (has_value) initializers_.push_back({variable, type, value});
  define_global_name(name, variable);
}

void Parser::parse_alias(const Lexeme& name, const Symbol& symbol) {
  const uint64_t size = types_.size(parse_type());
  expect(Token::Comma, "','");
  aliases_.try_emplace(name_of(name), PendingAlias{name_of(name), symbol, size, here()});
  alias_names_.push_back(name_of(name));
  define_global_name(name, {});
  if (!at(Token::Opcode)) parse_type();
  skip_constant();
}

// One alias may stand for another, in any order.
void Parser::resolve_alias(PendingAlias& alias) {
  if (alias.state == PendingAlias::Open) fail(alias.symbol.location, "this alias stands for itself");
  if (alias.state != PendingAlias::Unread) return;
  alias.state = PendingAlias::Open;
  const Nesting nesting(*this);
  const Detour detour(*this, alias.aliasee);
  builder_.set_location(alias.aliasee);
  const ValueId aliasee = at(Token::Opcode) ? parse_constant_expression() : parse_typed_value();
  global_names_[alias.name] = importer_.add_alias(alias.symbol, alias.size, aliasee);
  alias.state = PendingAlias::Resolved;
}

void Parser::parse_constants_of_symbols() {
  if ((initializers_.empty() && aliases_.empty()) || !ok()) return;
  importer_.begin_constants();
  function_ = &importer_.function();
  is_in_constant_ = true;
  for (const std::string_view name : alias_names_) resolve_alias(aliases_.at(name));
  for (const Initializer& initializer : initializers_) {
    lexer_.seek(initializer.value);
    builder_.set_location(initializer.value);
    parse_initializer(importer_.variable_of(initializer.variable), initializer.type, 0);
  }
  is_in_constant_ = false;
  importer_.end_constants();
}

void Parser::parse_parameters(Signature& signature, Body& body) {
  expect(Token::LeftParen, "'('");
  for (bool more = !at(Token::RightParen); more; more = accept(Token::Comma)) {
    signature.is_variadic = accept(Token::Ellipsis);
    if (signature.is_variadic) break;
    Parameter& parameter = signature.parameters.emplace_back();
    parameter.type = parse_sized_type();
    parse_parameter_attributes(parameter);
    body.parameters.push_back(at(Token::Local) ? current() : Lexeme());
    if (at(Token::Local) && !current().is_numbered) parameter.name = name_of(current());
    accept(Token::Local);
  }
  expect(Token::RightParen, "',' or ')'");
}

// Each call to an intrinsic is checked by itself, and one that is never called may be anything. LLVM too replaces the
// attributes with its own.
bool Parser::skip_intrinsic_declaration(Location end) {
  const Location head = here();
  while (here() < end && !at(Token::Global) && ok()) at_opening_bracket() ? skip_brackets() : advance();
  if (!at(Token::Global) || !current().text.starts_with("llvm.")) {
    lexer_.seek(head);
    return false;
  }
  advance();
  skip_brackets();
  while (here() < end && (accept(Token::AttributeGroup) || parse_attribute(kOfFunction, {.function = &call_site_}))) {
  }
  return true;
}

void Parser::parse_function(Location end) {
  const bool is_definition = at(Token::Define);
  advance();
  Signature signature;
  while (at(Token::Metadata)) parse_attachment(Place::FunctionMetadata, {.function = &signature});
  if (!is_definition && skip_intrinsic_declaration(end)) return;

  bool is_external = false;
  parse_symbol_properties(signature, is_external);
  parse_leading_attributes(signature, signature.result);
  signature.result.type = parse_type();
  const Lexeme name = current();
  expect(Token::Global, "the function's name");
  signature.name = symbol_name(name);
  signature.location = name.location;
  if (signature.name.starts_with("llvm.")) fail(name.location, "an intrinsic cannot be defined");

  Body body{.function = static_cast<FunctionId>(module_.functions.size()), .begin = 0, .end = end, .parameters = {}};
  parse_parameters(signature, body);
  parse_function_attributes(signature, end);
  if (is_definition) {
    body.begin = here();
    if (!at(Token::LeftBrace)) fail_expected("'{'");
    lexer_.seek(end);
    bodies_.push_back(std::move(body));
  }
  define_global_name(name, importer_.add_function(std::move(signature), is_definition));
}

}  // namespace gcnisel::ir
