// Metadata. Specialised nodes are only counted, but for those that line tables need.
#include <string>

#include "ir/bitcode/decoder.h"

namespace gcnisel::ir::bitcode {
namespace {

enum MetadataCode : uint8_t {
  kValue = 2,
  kNode = 3,
  kName = 4,
  kDistinctNode = 5,
  kKind = 6,
  kLocationNode = 7,
  kNamedNode = 10,
  kFileNode = 16,
  kUnitNode = 20,
  kSubprogramNode = 21,
  kBlockNode = 22,
  kBlockInFileNode = 23,
  kStrings = 35,
  kAttachmentsOfSymbol = 36,
  kIndexOffset = 38,
  kIndex = 39,
};

// A field that may be null counts nodes from 1.
std::optional<uint32_t> optional_node(uint64_t field) {
  return field == 0 ? std::nullopt : std::optional(static_cast<uint32_t>(field - 1));
}

}  // namespace

void Decoder::read_metadata() {
  std::string name;
  read_records([&] {
    switch (record_.code) {
      case kKind:
      case kIndexOffset:
      case kIndex: break;
      case kStrings: read_metadata_strings(); break;
      case kValue:
        metadata_.push_back({.kind = MetadataEntry::Constant, .fields = {record_.take(), record_.take()}});
        break;
      case kNode:
      case kDistinctNode: metadata_.push_back({.kind = MetadataEntry::Node, .fields = record_.fields}); break;
      case kName: name = record_.take_text(); break;
      case kNamedNode:  // It has no number of its own, and counts its operands from 0.
        metadata_.push_back({.kind = MetadataEntry::Node, .fields = record_.fields});
        for (uint64_t& operand : metadata_.back().fields) ++operand;
        attach(Place::NamedMetadata, name, metadata_.size() - 1, {});
        metadata_.pop_back();
        break;
      case kAttachmentsOfSymbol: read_attachments_of_symbol(); break;
      case kLocationNode:
      case kFileNode:
      case kUnitNode:
      case kSubprogramNode:
      case kBlockNode:
      case kBlockInFileNode: metadata_.push_back({.code = record_.code, .fields = record_.fields}); break;
      default: metadata_.emplace_back();
    }
  });
}

// The blob holds the strings' lengths as a bit stream, and then their characters.
void Decoder::read_metadata_strings() {
  constexpr unsigned kLengthWidth = 6;
  uint64_t count = record_.take(), start = record_.take();
  Bitstream lengths(record_.blob.substr(0, start), 0);
  for (; count != 0; --count) {
    const uint64_t length = lengths.read_variable(kLengthWidth);
    if (!lengths.fault().empty() || start > record_.blob.size() || length > record_.blob.size() - start)
      return void(fail_damaged("a string of the metadata is missing"));
    metadata_.push_back({.kind = MetadataEntry::String, .text = record_.blob.substr(start, length)});
    start += length;
  }
}

Metadata Decoder::metadata_at(uint64_t number) {
  const MetadataEntry& entry = entry_at(metadata_, number);
  Metadata metadata{.location = record_.location};
  if (entry.kind == MetadataEntry::String) {
    metadata.kind = Metadata::Kind::String;
    metadata.text = entry.text;
  } else if (entry.kind == MetadataEntry::Constant) {
    metadata.type = entry_at(types_, entry.fields[0]).type;
    const std::optional<Uint128> bits = bits_of(entry.fields[1]);
    if (bits && !metadata.type.is_pointer()) metadata.kind = Metadata::Kind::Number;
    metadata.bits = static_cast<uint64_t>(bits.value_or(0));
  } else {
    metadata.kind = Metadata::Kind::Node;
    metadata.node = static_cast<uint32_t>(number);
  }
  return metadata;
}

std::vector<Metadata> Decoder::decode_node(uint32_t node) {
  std::vector<Metadata> operands;
  const MetadataEntry& entry = entry_at(metadata_, node);
  if (entry.kind != MetadataEntry::Node) return operands;
  for (const uint64_t operand : entry.fields) operands.push_back(operand == 0 ? Metadata{} : metadata_at(operand - 1));
  return operands;
}

// The first field of each of these records says whether the node is distinct.
DebugNode Decoder::decode_debug_node(uint32_t node) {
  const MetadataEntry& entry = entry_at(metadata_, node);
  const auto number = [&](size_t i) { return static_cast<uint32_t>(i < entry.fields.size() ? entry.fields[i] : 0); };
  const auto link = [&](size_t i) { return optional_node(number(i)); };
  const auto text = [&](size_t i) { return number(i) == 0 ? "" : entry_at(metadata_, number(i) - 1).text; };
  using Kind = DebugNode::Kind;
  switch (entry.code) {
    case kLocationNode:
      return {
          .kind = Kind::Location, .line = number(1), .column = number(2), .scope = number(3), .inlined_at = link(4)};
    case kFileNode: return {.kind = Kind::File, .name = text(1), .directory = text(2)};
    case kUnitNode: return {.kind = Kind::Unit, .file = link(2), .wants_line_table = number(8) != 0};
    case kSubprogramNode:
      return {.kind = Kind::Subprogram,
              .line = number(5),
              .file = link(4),
              .unit = link(12),
              .name = text(2),
              .linkage_name = text(3)};
    case kBlockNode:
    case kBlockInFileNode: return {.kind = Kind::Block, .scope = link(1), .file = link(2)};
    default: return {};
  }
}

// An instruction's location is a record of its body, and no node.
PositionId Decoder::take_position() {
  DebugNode location{.kind = DebugNode::Kind::Location};
  location.line = static_cast<uint32_t>(record_.take());
  location.column = static_cast<uint32_t>(record_.take());
  location.scope = optional_node(record_.take());
  location.inlined_at = optional_node(record_.take());
  return debug_.add_position(location);
}

void Decoder::attach(Place place, std::string_view name, uint64_t node, const Subject& subject) {
  const Notion* notion = importer_.find(place, name);
  if (notion == nullptr || notion->treatment == Treatment::Harmless) return;
  importer_.apply(*notion, {.name = name, .location = record_.location, .value = metadata_at(node), .decoder = this},
                  subject);
}

// Pairs of a kind and a node.
void Decoder::read_attachments(Place place, const Subject& subject) {
  while (record_.left() != 0 && ok()) {
    const auto kind = metadata_kinds_.find(record_.take());
    if (kind == metadata_kinds_.end()) return void(fail_damaged("a kind of metadata has no name"));
    attach(place, kind->second, record_.take(), subject);
  }
}

// Those of a function with a body are in that body.
void Decoder::read_attachments_of_symbol() {
  const ValueEntry& value = entry_at(values_, record_.take());
  if (!ok() || value.kind != ValueEntry::OfSymbol) return;
  const SymbolEntry& symbol = symbols_[value.index];
  if (!symbol.referent || symbol.alias) return;
  if (symbol.referent->kind == Referent::Kind::Function) {
    read_attachments(Place::FunctionMetadata, {.function = &module_.functions[symbol.referent->id].signature});
  } else if (symbol.referent->kind == Referent::Kind::Variable) {
    read_attachments(Place::VariableMetadata, {.variable = &importer_.variable_of(*symbol.referent)});
  }
  postpone_error(symbol);
}

}  // namespace gcnisel::ir::bitcode
