// The top level: targets, globals and the heads of functions.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ir/text/parser/parser.h"

namespace gcnisel::ir {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool is_bitcode(std::string_view text) {
  return text.starts_with("BC\xc0\xde") || text.starts_with("\xde\xc0\x17\x0b");
}

// Whether one item of a data layout agrees with ours on everything that we use.
bool agrees_with_amdgcn(std::string_view item) {
  const auto begins = [&](std::string_view spec) {
    return item.starts_with(spec) && (item.size() == spec.size() || item[spec.size()] == ':');
  };
  for (std::string_view spec : {"p:64:64", "p0:64:64", "p1:64:64", "p3:32:32", "p4:64:64", "p5:32:32", "i16:16",
                                "i32:32", "i64:64", "i128:64", "f32:32", "f64:64"}) {
    if (begins(spec.substr(0, spec.find(':')))) return begins(spec);
  }
  return item != "E";
}

}  // namespace

absl::Status Parser::parse() {
  const std::string& text = module_.source.text;
  if (text.size() > kMaxSourceSize) {
    return module_.source.error(0, absl::StrCat("a file may have at most ", kMaxSourceSize, " bytes"));
  }
  if (is_bitcode(text)) {
    // Its bytes are not fit to be quoted.
    return absl::InvalidArgumentError(module_.source.name +
                                      ":1:1: error: this is LLVM bitcode, and only text is read\n" +
                                      "  help: convert it with llvm-dis");
  }
  lexer_.seek(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  find_entities();
  for (const Entity& entity : entities_) {
    if (ok()) parse_entity(entity);
  }
  resolve_aliases();
  parse_initializers();
  for (const Body& body : bodies_) {
    if (ok()) parse_body(body);
  }
  return builder_.status();
}

void Parser::find_entities() {
  bool is_open = false;  // Whether the last of entities_ takes the tokens that follow.
  while (!at(Token::End) && ok()) {
    const Lexeme first = current();
    const bool is_name = first.token >= Token::Local && first.token <= Token::Metadata;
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
    if (is_open) entities_.push_back({first, static_cast<Location>(module_.source.text.size())});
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
    is_new = attribute_groups_.try_emplace(name.number, here()).second;
    skip_brackets();
  } else if (first.token == Token::Metadata && first.is_numbered) {
    advance();
    accept(Token::Distinct);
    is_new = metadata_nodes_.try_emplace(name.number, here()).second;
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
      if (!parse_string().empty()) fail(entity.start.location, "inline assembly is not supported");
      break;
    case Token::Metadata: {
      advance();
      advance();
      const Location node = parse_node_reference();
      if (entity.start.text == "llvm.module.flags") read_module_flags(node);
      break;
    }
    default:  // `source_filename = "name"` or `$name = comdat kind`
      advance();
      expect(Token::Equal, "'='");
      accept(Token::ComdatWord);
      advance();
  }
  if (here() != entity.end) fail_expected("a definition");
}

void Parser::parse_target() {
  advance();
  const bool is_triple = accept_word("triple");
  if (!is_triple && !accept_word("datalayout")) fail_expected("'triple' or 'datalayout'");
  expect(Token::Equal, "'='");
  const Lexeme value = current();
  expect(Token::String, "a string");
  std::string_view text = value.text;
  if (is_triple && !text.empty() && text.substr(0, text.find('-')) != "amdgcn") {
    fail(value.location,
         "the module is for another target, " + spelling(value) + "\nhelp: compile it with --target=amdgcn-amd-amdhsa");
  }
  // A wrong triple says more than the layout that comes with it.
  const bool has_other_triple = std::any_of(entities_.begin(), entities_.end(), [&](const Entity& entity) {
    if (is_triple || entity.start.token != Token::Target || entity.start.location < value.location) return false;
    const Detour detour(*this, entity.start.location);
    advance();
    return accept_word("triple") && accept(Token::Equal) && !current().text.empty() &&
           !current().text.starts_with("amdgcn");
  });
  while (!is_triple && !has_other_triple && !text.empty()) {
    const std::string_view item = text.substr(0, text.find('-'));
    if (!agrees_with_amdgcn(item))
      fail(value.location, "the data layout is not amdgcn's: it has '" + std::string(item) + "'");
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
}

void Parser::define_global_name(const Lexeme& name, GlobalName meaning) {
  const std::string_view text = name_of(name);
  if (text.empty() || text.find('\0') != text.npos) fail(name.location, "a name cannot be empty or hold a NUL");
  if (!global_names_.try_emplace(text, meaning).second) fail(name.location, spelling(name) + " is defined twice");
}

void Parser::parse_global(Location end) {
  const Lexeme name = current();
  advance();
  advance();
  Global global;
  global.name = name.is_numbered ? absl::StrCat("__unnamed_", name.number) : std::string(name_of(name));
  global.location = name.location;
  if (global.name == "llvm.global_ctors" || global.name == "llvm.global_dtors") {
    return fail(name.location, "global constructors and destructors are not supported");
  }
  if (global.name.starts_with("llvm.")) {
    define_global_name(name, {GlobalName::Dropped});
    return lexer_.seek(end);
  }

  parse_symbol_properties(global, global.is_declaration);
  const AddressSpace space = parse_address_space();
  global.space = space == AddressSpace::Generic ? AddressSpace::Global : space;
  global.is_externally_initialized = accept(Token::ExternallyInitialized);
  if (accept(Token::Alias)) return parse_alias(name, end);
  global.is_constant = accept(Token::Constant);
  if (!global.is_constant) expect(Token::GlobalWord, "'global' or 'constant'");
  const Type type = global.is_declaration ? parse_type() : parse_sized_type();
  global.size = types_.size(type);
  global.alignment = types_.alignment(type);

  if (!global.is_declaration) {
    if (here() >= end || at(Token::Comma)) fail_expected("an initial value");
    if (space == AddressSpace::Local && !at(Token::Undef) && !at(Token::Poison)) {
      fail(here(),
           "a variable in LDS cannot have an initial value\nhelp: write 'poison', and store to it in the kernel");
    }
    initializers_.push_back({static_cast<GlobalId>(module_.globals.size()), type, here()});
    // The value may name later globals, so it is read once all are known.
    while (accept(Token::Flag) || accept(Token::Opcode) || accept(Token::ByteString) || accept(Token::Splat)) {
    }
    at_opening_bracket() ? skip_brackets() : advance();
  }
  while (accept(Token::Comma)) {
    if (accept(Token::Align)) {
      global.alignment = parse_alignment();
    } else if (accept(Token::Section)) {
      expect(Token::String, "a string");
    } else if (accept(Token::Metadata)) {
      parse_node_reference();
    } else if (at(Token::ComdatWord) || at(Token::Hint)) {
      skip_hint();
    } else {
      fail_expected("'align', 'section', 'comdat' or metadata");
    }
  }
  accept(Token::AttributeGroup);
  const GlobalId id = builder_.add_global(std::move(global));
  define_global_name(name, {GlobalName::Variable, id, space == AddressSpace::Generic});
}

// An alias is another name within the module. It gets no symbol.
void Parser::parse_alias(const Lexeme& name, Location end) {
  parse_type();
  expect(Token::Comma, "','");
  parse_type();
  aliases_.emplace_back(name, current());
  expect(Token::Global, "the name of a function or a variable");
  lexer_.seek(end);
}

void Parser::resolve_aliases() {
  for (const auto& [name, target] : aliases_) {
    const auto found = global_names_.find(name_of(target));
    if (found == global_names_.end()) return fail(target.location, spelling(target) + " is no function or variable");
    define_global_name(name, found->second);
  }
}

// Constant expressions become instructions, here of a function that is dropped afterwards.
void Parser::parse_initializers() {
  if (initializers_.empty() || !ok()) return;
  builder_.begin_body(builder_.add_function({}));
  function_ = &module_.functions.back();
  is_in_constant_ = true;
  for (const Initializer& initializer : initializers_) {
    lexer_.seek(initializer.value);
    builder_.set_location(initializer.value);
    parse_initializer(module_.globals[initializer.global], initializer.type, 0);
  }
  is_in_constant_ = false;
  builder_.ret();
  builder_.end_body();
  module_.functions.pop_back();
}

// Returns whether more arguments may follow them.
bool Parser::parse_parameters(Signature& signature, Body& body) {
  expect(Token::LeftParen, "'('");
  bool is_variadic = false;
  for (bool more = !at(Token::RightParen); more && !is_variadic; more = accept(Token::Comma)) {
    is_variadic = accept(Token::Ellipsis);
    if (is_variadic) break;
    Parameter& parameter = signature.parameters.emplace_back();
    parameter.type = parse_sized_type();
    parse_parameter_attributes(parameter);
    if (!parameter.type.is_integer() || !parameter.type.is_scalar()) parameter.range.reset();
    body.parameters.push_back(at(Token::Local) ? current() : Lexeme());
    if (at(Token::Local) && !current().is_numbered) parameter.name = name_of(current());
    accept(Token::Local);
  }
  expect(Token::RightParen, "',' or ')'");
  return is_variadic;
}

void Parser::parse_function(Location end) {
  const bool is_definition = at(Token::Define);
  advance();
  while (accept(Token::Metadata)) parse_node_reference();
  const Location head = here();
  if (!is_definition) {
    // Each call to an intrinsic is checked by itself, and one that is never called may be anything.
    while (here() < end && !at(Token::Global) && ok()) at_opening_bracket() ? skip_brackets() : advance();
    const bool is_builtin = at(Token::Global) && current().text.starts_with("llvm.");
    lexer_.seek(is_builtin ? end : head);
    if (is_builtin) return;
  }

  Signature signature;
  bool is_external = false;
  parse_symbol_properties(signature, is_external);
  signature.is_kernel = accept(Token::Kernel);
  parse_parameter_attributes(signature.result);
  signature.result.type = parse_type();
  const Lexeme name = current();
  expect(Token::Global, "the function's name");
  signature.name = name.is_numbered ? absl::StrCat("__unnamed_", name.number) : std::string(name_of(name));
  signature.location = name.location;
  if (signature.name.starts_with("llvm.")) fail(name.location, "an intrinsic cannot be defined");

  Body body{.function = static_cast<FunctionId>(module_.functions.size()), .begin = 0, .end = end, .parameters = {}};
  const bool is_variadic = parse_parameters(signature, body);
  parse_function_attributes(signature, body, end);
  if (is_definition) {
    if (is_variadic) fail(name.location, "functions with variable arguments are not supported");
    body.begin = here();
    if (!at(Token::LeftBrace)) fail_expected("'{'");
    lexer_.seek(end);
    bodies_.push_back(std::move(body));
  }
  const FunctionId id = builder_.add_function(std::move(signature));
  define_global_name(name, {is_variadic ? GlobalName::Variadic : GlobalName::Function, id});
}

}  // namespace gcnisel::ir
