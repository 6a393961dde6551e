// Decodes a module's records and feeds them to the importer. Only the files beside this one use it.
//
// Bitcode numbers its types, values and metadata in the order of their records. The values are the module's symbols and
// constants, and within a body its arguments, its own constants and its instructions. A constant stays a record until
// an instruction uses it. Values and blocks are made in the order in which the text would name them, so that the two
// forms of a module compile to the same bytes.
#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "ir/bitcode/bitstream.h"
#include "ir/hash_map.h"
#include "ir/import/debug_importer.h"
#include "ir/import/importer.h"

namespace gcnisel::ir::bitcode {

enum BlockCode : uint8_t {
  kModuleBlock = 8,
  kAttributeListBlock = 9,
  kAttributeGroupBlock = 10,
  kConstantBlock = 11,
  kBodyBlock = 12,
  kIdentificationBlock = 13,
  kNameBlock = 14,
  kMetadataBlock = 15,
  kAttachmentBlock = 16,
  kTypeBlock = 17,
  kBundleTagBlock = 21,
  kMetadataKindBlock = 22,
  kStringTableBlock = 23,
  kScopeBlock = 26,
};

class Decoder final : private MetadataDecoder {
 public:
  enum class Bodies : uint8_t { AtOnce, OnDemand };

  Decoder(Module& module, const Dialect& dialect, Bodies bodies);

  absl::Status decode();
  // See LazyBitcode.
  bool has_body(FunctionId id) const { return body_places_.contains(id); }
  absl::Status complete(SymbolId id);

 private:
  using ValueList = absl::InlinedVector<ValueId, 8>;

  struct TypeEntry {
    Type type = kVoid;         // Void if it has no size. That of a function is its result's.
    std::string refusal = {};  // It is an error only if something has the type.
    bool is_metadata = false;
    bool is_function = false;
    bool is_variadic = false;
    std::vector<uint64_t> parameters = {};
  };

  struct Attribute {
    std::string name;
    std::string text;
    bool is_string = false;
    uint64_t number = 0;
    std::optional<uint64_t> type;
    Range range;
  };
  struct AttributeGroup {
    static constexpr uint32_t kOfFunction = ~uint32_t{0}, kOfResult = 0;  // Parameters count from 1.

    uint32_t subject = 0;
    std::vector<Attribute> attributes;
    bool suits_calls = false;  // It has been checked on one.
  };

  struct SymbolEntry {
    std::string name;
    std::optional<Referent> referent = {};  // An intrinsic has none until it is called, nor an alias until it is used.
    // Of an alias or an initial value.
    std::optional<uint64_t> contents = {};
    Type contents_type = {};
    std::optional<Symbol> alias = {};
  };

  struct ConstantEntry {
    unsigned code;
    uint64_t type;
    size_t first_field;  // In constant_fields_.
    size_t num_fields;
  };

  struct ValueEntry {
    enum Kind : uint8_t { OfSymbol, OfConstant, Local };

    Kind kind;
    uint32_t index;  // Into symbols_ or constants_, or a ValueId.
    Type type;
  };

  // An instruction's operand. Its number may be that of a later instruction.
  struct Operand {
    uint32_t number;
    Type type;
  };

  struct MetadataEntry {
    enum Kind : uint8_t { Special, Node, String, Constant };

    Kind kind = Special;
    unsigned code = 0;  // Of a special one. It has its record's fields only if line tables need it.
    std::string_view text = {};
    std::vector<uint64_t> fields = {};  // A node's operands, counted from 1; or a constant's type and number.
  };

  // module.cc
  bool ok() const { return builder_.ok(); }
  ValueId fail(std::string_view message);
  ValueId fail_damaged(std::string_view fault);
  ValueId fail_unknown(std::string_view what, uint64_t code);
  bool find_module();
  void read_module_block(unsigned id);
  void read_module_record();
  void read_symbol_name(Symbol& symbol);
  void read_linkage(Symbol& symbol);
  void read_placement(Symbol& symbol);
  void read_visibility(Symbol& symbol);
  void read_words(Place place, std::initializer_list<std::string_view> words, const Subject& subject);
  uint32_t alignment_of(uint64_t field);
  void add_symbol(SymbolEntry entry, AddressSpace space);
  void read_variable();
  void read_function();
  void read_alias();
  void end_heads();
  void meet_body();
  void postpone_error(const SymbolEntry& symbol);

  // Enters the block that has been announced, and goes to its end or to the first error.
  template <typename OnRecord, typename OnBlock>
  void read_block(OnRecord on_record, OnBlock on_block) {
    stream_.enter_block();
    for (Bitstream::Entry entry{}; ok() && (entry = stream_.next(record_)) != Bitstream::Entry::End;) {
      if (entry == Bitstream::Entry::Block) {
        on_block(record_.code);
        continue;
      }
      on_record();
      if (record_.is_too_short()) fail_damaged("a record is too short");
    }
    if (!stream_.fault().empty()) fail_damaged(stream_.fault());
  }
  template <typename OnRecord>
  void read_records(OnRecord on_record) {
    read_block(on_record, [this](unsigned) { stream_.skip_block(); });
  }

  // Fails unless there is such an entry, and then gives an empty one.
  template <typename Entries>
  const typename Entries::value_type& entry_at(const Entries& entries, uint64_t index) {
    static const typename Entries::value_type kEmpty{};
    if (index < entries.size()) return entries[index];
    fail_damaged("a record refers to something that doesn't exist");
    return kEmpty;
  }

  // types.cc
  void read_type();
  TypeEntry integer_type(uint64_t bits);
  TypeEntry pointer_type(uint64_t space);
  TypeEntry sequence_type(bool is_vector);
  TypeEntry struct_type();
  TypeEntry function_type();
  Type type_at(uint64_t index);
  Type sized_type_at(uint64_t index);

  // attributes.cc
  void read_attribute_group();
  Attribute read_attribute();
  Range read_range(uint64_t bits);
  void apply_group(const AttributeGroup& group, Place words, Place strings, const Subject& subject);
  // Lists are counted from 1.
  template <typename OnGroup>
  void for_each_group(uint64_t list, OnGroup on_group) {
    if (list == 0) return;
    for (const uint64_t id : entry_at(attribute_lists_, list - 1)) {
      const auto group = attribute_groups_.find(id);
      group != attribute_groups_.end() ? on_group(group->second) : void(fail_damaged("an attribute group is missing"));
    }
  }
  void apply_to_parameters(uint64_t list, Parameter& result, std::span<Parameter> parameters);

  // constants.cc
  void read_constants();
  std::span<const uint64_t> fields_of(const ConstantEntry& constant) const;
  const ConstantEntry* constant_at(uint64_t number) const;
  std::optional<Uint128> bits_of(uint64_t number) const;
  std::optional<std::vector<uint64_t>> limbs_of(uint64_t number) const;
  bool is_undefined(uint64_t number) const;
  bool spend(size_t steps, unsigned depth);
  Referent referent_of(SymbolEntry& symbol, unsigned depth);
  ValueId make_constant(uint64_t number, unsigned depth = 0);
  ValueId make_members(const ConstantEntry& constant, Type type, unsigned depth);
  ValueId make_expression(const ConstantEntry& constant, Type type, unsigned depth);
  bool has_members_of(const ConstantEntry& constant, Type type);
  void store_constant(Global& variable, uint64_t offset, uint64_t number, Type type, unsigned depth);
  std::optional<std::pair<InlineAssembly, bool>> assembly_at(uint64_t number);

  // metadata.cc
  void read_metadata();
  void read_metadata_strings();
  Metadata metadata_at(uint64_t number);
  std::vector<Metadata> decode_node(uint32_t node) override;
  DebugNode decode_debug_node(uint32_t node) override;
  PositionId take_position();
  void attach(Place place, std::string_view name, uint64_t node, const Subject& subject);
  void read_attachments(Place place, const Subject& subject);
  void read_attachments_of_symbol();

  // body.cc
  void read_body(FunctionId id);
  void read_body_block(unsigned id);
  void read_statement();
  void define(ValueId id);
  uint32_t take_number() { return static_cast<uint32_t>(values_.size() - record_.take()); }
  Operand take_operand(Type type) { return {take_number(), type}; }
  Operand take_typed_operand();
  ValueId use(const Operand& operand);
  ValueId use_next() { return use(take_typed_operand()); }
  BlockId use_block(uint64_t number);

  // instructions.cc
  ValueId make_binary(uint64_t code, ValueId left, ValueId right, uint64_t flags);
  ValueId make_cast(uint64_t code, ValueId value, Type type, uint64_t flags);
  ValueId make_comparison(uint64_t code, ValueId left, ValueId right, uint64_t flags);
  ValueId read_instruction();
  ValueId read_select();
  ValueId read_gep();
  ValueId read_vector_instruction();
  ValueId read_member_access();
  ValueId read_phi();
  ValueId read_alloca();
  ValueId read_branch();
  ValueId read_switch();
  ValueId read_indirect_branch();

  // accesses.cc
  Ordering take_ordering();
  void take_ordering_and_scope(Access& access);
  void take_alignment(Access& access, Type type);
  Access take_plain_access(Type type, bool is_atomic);
  ValueId read_load(bool is_atomic);
  ValueId read_store(bool is_atomic);
  ValueId read_exchange();
  ValueId read_atomic_update();
  ValueId read_fence();

  // calls.cc
  Referent find_callee(const Operand& callee);
  void check_call_attributes(uint64_t list);
  void read_arguments(const TypeEntry& signature, const Referent& callee, ValueList& arguments, Call& call);
  ValueId read_call();

  Module& module_;
  Importer importer_;
  Builder& builder_ = importer_.builder();
  DebugImporter debug_{module_.debug, *this};
  Bodies bodies_;
  Bitstream stream_;
  Record record_;

  std::string producer_;
  std::string_view string_table_;
  AddressSpace stack_space_ = AddressSpace::Generic;
  std::vector<std::string> sections_, scopes_, bundle_tags_;
  std::vector<TypeEntry> types_;
  HashMap<uint64_t, AttributeGroup> attribute_groups_;
  std::vector<std::vector<uint64_t>> attribute_lists_;
  HashMap<uint64_t, std::string> metadata_kinds_;
  std::deque<SymbolEntry> symbols_;
  HashMap<std::string_view, bool> taken_names_;
  unsigned num_unnamed_ = 0;
  std::deque<FunctionId> awaited_bodies_;
  HashMap<FunctionId, Bitstream::Bookmark> body_places_;  // These two are for reading on demand.
  HashMap<SymbolId, absl::Status> postponed_errors_;
  bool has_all_heads_ = false;
  uint64_t steps_left_;
  Signature call_site_;  // What a call's attributes are applied to.

  // A body adds its own to these, and takes them away again.
  std::vector<ValueEntry> values_;
  std::vector<ConstantEntry> constants_;
  std::vector<uint64_t> constant_fields_;
  std::vector<MetadataEntry> metadata_;

  // Of the current body.
  size_t first_argument_ = 0;  // Its number.
  std::vector<BlockId> blocks_;
  size_t num_begun_blocks_ = 0;
  bool is_in_block_ = false;
  PositionId last_position_ = kNoPosition;
  std::vector<uint64_t> bundles_;              // The tags of those of the next call.
  std::vector<ValueId> instructions_;          // For attachments; kNoValue for one that has left nothing behind.
  HashMap<uint32_t, ValueId> awaited_values_;  // Their placeholders.
};

Flags fast_math_flags(uint64_t field);
Flags gep_flags(uint64_t field);

}  // namespace gcnisel::ir::bitcode
