// The parser behind read_module. Its parts are in the files beside this one, by what they read. It only
// decodes: what attributes, metadata and the names of intrinsics mean is left to the Importer.
//
// LLVM's text refers forwards to everything, so a first look only notes where each top-level entity starts, skipping
// whatever is in brackets. Named types, attribute groups and metadata are then read where something needs them.
//
// After the first error the lexer gives only the end of the file and the builder does nothing, so every loop ends and
// no caller needs to check.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "ir/hash_map.h"
#include "ir/import/debug_importer.h"
#include "ir/import/importer.h"
#include "ir/module.h"
#include "ir/text/parser/lexer.h"
#include "ir/text/parser/name_table.h"

namespace gcnisel::ir {

inline constexpr size_t kMaxSourceSize = size_t{1} << 28;

class Parser final : private MetadataDecoder {
 public:
  Parser(Module& module, const Dialect& dialect) : Parser(module, dialect, module.source.text) {}
  Parser(const Parser&) = delete;

  absl::Status parse(size_t num_threads);

 private:
  using ValueList = absl::InlinedVector<ValueId, 8>;

  struct Places {
    Place word;
    Place string;
  };
  static constexpr Places kOfFunction = {Place::FunctionWord, Place::FunctionString};
  static constexpr Places kOfParameter = {Place::ParameterWord, Place::ParameterString};
  static constexpr Places kOfVariable = {Place::VariableWord, Place::VariableString};

  struct Entity {
    Lexeme start;  // Its first token.
    Location end = 0;
  };
  struct NamedType {
    Location definition = 0;
    std::optional<Type> type = {};
    bool is_open = false;
  };
  struct AttributeGroup {
    Location definition = 0;
    bool suits_calls = false;
  };
  struct PendingAlias {
    std::string_view name;
    Symbol symbol;
    uint64_t size = 0;
    Location aliasee = 0;
    enum State : uint8_t { Unread, Open, Resolved } state = Unread;
  };
  struct Initializer {
    Referent variable;
    Type type;
    Location value;
  };
  struct Body {
    FunctionId function;
    Location begin;
    Location end;
    std::vector<Lexeme> parameters;  // Their names; Token::End where there is none.
  };
  struct LocalName {
    enum State : uint8_t { Unseen, UsedValue, DefinedValue, UsedBlock, DefinedBlock } state = Unseen;
    uint32_t id = 0;
    Location first_use = 0;

    bool is_block() const { return state == UsedBlock || state == DefinedBlock; }
  };

  struct Draft;
  struct Drafter;

  // Reads somewhere else for as long as it lives.
  class Detour {
   public:
    Detour(Parser& parser, Location location) : parser_(parser), back_(parser.here()) { parser.lexer_.seek(location); }
    Detour(const Detour&) = delete;
    ~Detour() { parser_.lexer_.seek(back_); }

   private:
    Parser& parser_;
    Location back_;
  };

  // Counts levels of recursion, and fails past the limit.
  class Nesting {
   public:
    explicit Nesting(Parser& parser, unsigned levels = 1);
    Nesting(const Nesting&) = delete;
    ~Nesting() { parser_.depth_ -= levels_; }

   private:
    Parser& parser_;
    unsigned levels_;
  };

  Parser(Module& module, const Dialect& dialect, const std::string& text)
      : module_(module),
        types_(module.types),
        text_(text),
        lexer_(text),
        importer_(module, dialect),
        builder_(importer_.builder()) {}

  // tokens.cc
  const Lexeme& current() const { return lexer_.current(); }
  Location here() const { return current().location; }
  bool at(Token token) const { return current().token == token; }
  void advance() { lexer_.advance(); }
  bool accept(Token token) { return at(token) && (advance(), true); }
  bool accept_word(std::string_view word) { return at_word(word) && (advance(), true); }
  bool at_word(std::string_view word) const { return is_word(current().token) && current().text == word; }
  void expect(Token token, const char* what) {
    if (!accept(token)) fail_expected(what);
  }
  template <typename Meaning>
  Meaning take() {
    const auto meaning = static_cast<Meaning>(current().number);
    advance();
    return meaning;
  }
  bool ok() const { return builder_.ok(); }
  [[gnu::cold]] void fail(Location location, std::string_view message);
  [[gnu::cold]] void fail_expected(const char* what);
  [[gnu::cold]] void fail_undefined(const Lexeme& name);
  void stop_if_failed() {
    if (!ok()) lexer_.stop();
  }
  bool at_opening_bracket() const;
  void skip_brackets();
  void skip_word_and_brackets();
  std::string_view name_of(const Lexeme& lexeme);
  std::string spelling(const Lexeme& lexeme) const;
  std::string quoted(Type type) const { return "'" + types_.name(type) + "'"; }
  std::string parse_string();
  uint64_t parse_count();
  uint32_t parse_alignment();

  // types.cc
  Type parse_type();
  Type parse_sized_type();
  Type parse_base_type();
  Type parse_type_suffixes(Type type);
  Type parse_sequence_type(Token close);
  Type parse_struct_type(bool packed);
  Type parse_named_type();
  Type within_limits(Type type, Location location);
  bool skip_pointee();
  AddressSpace parse_address_space();

  // constants.cc
  ValueId parse_typed_value() { return parse_value(parse_sized_type()); }
  ValueId parse_value(Type type);
  ValueId parse_constant(Type type);
  Uint128 parse_scalar_bits(Type type);
  Uint128 parse_integer(Type type);
  std::vector<uint64_t> parse_long_integer(Type type);
  uint64_t parse_float(Type type);
  ValueId parse_global_address();
  ValueId parse_block_address();
  template <typename ParseMember>
  void parse_members(Type type, ParseMember parse_member);
  std::string parse_byte_string(Type type);
  ValueId parse_constant_expression();
  void parse_long_splat(Global& global, Type type, uint64_t offset);
  void parse_initializer(Global& global, Type type, uint64_t offset);

  // attributes.cc
  bool at_attribute_word() const { return at(Token::Word) || at(Token::Align); }
  bool at_misspelt_type();
  uint64_t parse_bound(Type type);
  void parse_word_attribute(Place place, const Notion* notion, const Subject& subject);
  void parse_word_attribute(Place place, const Subject& subject);
  void parse_string_attribute(Place place, const Subject& subject);
  bool parse_attribute(Places places, const Subject& subject);
  void parse_attribute_group(Places places, const Subject& subject);
  void parse_symbol_properties(Symbol& symbol, bool& is_external);
  void parse_leading_attributes(Signature& function, Parameter& result);
  void parse_parameter_attributes(Parameter& parameter) {
    while (at_attribute_word() || at(Token::String)) parse_attribute(kOfParameter, {.parameter = &parameter});
  }
  void parse_function_attributes(Signature& function, Location end);
  void parse_call_attributes();

  // metadata.cc
  Metadata parse_string_value();
  Metadata parse_metadata();
  Metadata parse_node_operand();
  std::vector<Metadata> decode_node(uint32_t node) override;
  void parse_debug_field(std::string_view key, DebugNode& node);
  DebugNode decode_debug_node(uint32_t node) override;
  uint32_t parse_debug_location();
  void find_positions(LineMap& lines);
  void skip_metadata();
  void note_skipped_node(const Lexeme& name);
  void check_skipped_metadata();
  void parse_attachment(Place place, const Subject& subject);

  // module.cc
  void find_entities();
  void note_definition(const Lexeme& name);
  void parse_entity(const Entity& entity);
  void parse_target();
  std::string symbol_name(const Lexeme& name);
  void define_global_name(const Lexeme& name, const Referent& meaning);
  void skip_constant();
  void parse_global(Location end);
  void parse_alias(const Lexeme& name, const Symbol& symbol);
  void resolve_alias(PendingAlias& alias);
  void parse_constants_of_symbols();
  void parse_parameters(Signature& signature, Body& body);
  bool skip_intrinsic_declaration(Location end);
  void parse_function(Location end);

  // drafts.cc
  Parser(Module& heads, const Parser& main);
  Draft draft_body(const Body& body, Drafter& author);
  void adopt_body(const Body& body, const Draft& draft);
  void parse_bodies(size_t num_threads);

  // body.cc
  void parse_body(const Body& body);
  LocalName& local(const Lexeme& name);
  Lexeme next_unnamed();
  void note_number(const Lexeme& name);
  void define_value(const Lexeme& name, ValueId id);
  void define_block(const Lexeme& name, bool is_entry);
  ValueId use_local(Type type);
  std::string label_of(const Lexeme& name);
  BlockId use_block();
  BlockId parse_label();
  void report_undefined_locals();
  bool parse_statement();

  // instructions.cc
  ValueId parse_instruction();
  bool accept_operand_comma();
  Flags parse_flags();
  ValueId parse_compare(Op op, Flags flags);
  ValueId parse_cast(Op op, Flags flags);
  ValueId parse_gep(Flags flags);
  ValueId parse_shuffle();
  ValueId parse_member_access(Op op);
  ValueId parse_phi(Flags flags);
  ValueId parse_alloca();
  ValueId parse_memory_access(Op op);
  void parse_scope_and_ordering(Access& access);
  ValueId parse_branch();
  ValueId parse_switch();
  ValueId parse_indirect_branch();

  // calls.cc
  std::optional<Referent> parse_callee(AddressSpace space);
  void parse_arguments(const Referent& callee, Call& call, ValueList& arguments);
  std::optional<size_t> count_fixed_parameters(Location begin, Location end);
  void parse_bundles(const Referent& callee);
  ValueId parse_assembly(Call& call);
  ValueId parse_call(Flags flags);

  Module& module_;
  TypeTable& types_;
  const std::string& text_;
  Lexer lexer_;
  Importer importer_;
  Builder& builder_;
  DebugImporter debug_{module_.debug, *this};
  unsigned depth_ = 0;
  std::deque<std::string> unescaped_names_;

  std::vector<Entity> entities_;
  HashMap<std::string_view, NamedType> named_types_;
  HashMap<std::string_view, Referent> global_names_;
  HashMap<std::string_view, Referent> intrinsics_;  // Those that have been called.
  HashMap<uint32_t, AttributeGroup> attribute_groups_;
  NumberTable<Location> metadata_nodes_;  // Where each is defined, or 0.
  Lexeme highest_skipped_node_;
  HashMap<std::string_view, PendingAlias> aliases_;
  std::vector<std::string_view> alias_names_;  // In the text's order.
  std::vector<Initializer> initializers_;
  std::vector<Body> bodies_;
  unsigned open_type_definitions_ = 0;
  Signature call_site_;  // Takes the attributes of calls, and is never read.

  // Of the body at hand.
  Function* function_ = nullptr;
  NumberTable<LocalName> numbered_locals_;
  NameTable<LocalName> named_locals_;
  uint32_t next_number_ = 0;
  uint32_t num_undefined_ = 0;
  bool is_in_constant_ = false;
};

}  // namespace gcnisel::ir
