// The file's outer blocks, and the heads of variables, functions and aliases.
#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "ir/bitcode/decoder.h"
#include "ir/bitcode/reader.h"

namespace gcnisel::ir {
namespace bitcode {
namespace {

enum ModuleCode : uint8_t {
  kVersion = 1,
  kTriple = 2,
  kDataLayout = 3,
  kAssembly = 4,
  kSectionName = 5,
  kVariable = 7,
  kFunction = 8,
  kAlias = 14,
  kIndirectFunction = 18,
};

constexpr size_t kMagicBytes = 4;

// Some tools put a header in front, whose third word says where the bitcode starts.
size_t start_of_blocks(std::string_view bytes) {
  uint32_t start = 0;
  if (!bytes.starts_with("BC") && bytes.size() >= 12) std::memcpy(&start, bytes.data() + 8, sizeof start);
  return std::min(size_t{start} + kMagicBytes, bytes.size());
}

}  // namespace

// Constants share their parts, so a short file could describe an enormous one. Real files stay far below this many
// steps.
Decoder::Decoder(Module& module, const Dialect& dialect, Bodies bodies)
    : module_(module),
      importer_(module, dialect),
      bodies_(bodies),
      stream_(module.source.text, start_of_blocks(module.source.text)),
      steps_left_((uint64_t{1} << 22) + 64 * module.source.text.size()) {}

ValueId Decoder::fail(std::string_view message) {
  importer_.fail(record_.location, message);
  return kNoValue;
}

ValueId Decoder::fail_damaged(std::string_view fault) {
  const bool is_of_stream = !stream_.fault().empty();
  importer_.fail(is_of_stream ? stream_.fault_location() : record_.location,
                 "the bitcode is damaged: " + std::string(is_of_stream ? stream_.fault() : fault));
  return kNoValue;
}

ValueId Decoder::fail_unknown(std::string_view what, uint64_t code) {
  return fail(absl::StrCat(std::string(what), " with the code ", code, " is not supported\n",
                           "note: the bitcode of LLVM 14 to 22 is read, and this is from ",
                           quote(producer_.substr(0, kLongestQuotation))));
}

// The names come after the module, so they are read first. This leaves the stream at the module's start.
bool Decoder::find_module() {
  constexpr unsigned kProducer = 1, kNames = 1;
  std::optional<Bitstream> at_module;
  bool has_names = false;
  while (!has_names && ok() && stream_.next(record_) == Bitstream::Entry::Block) {
    if (record_.code == kIdentificationBlock) {
      read_records([&] {
        if (record_.code == kProducer) producer_ = record_.take_text();
      });
    } else if (record_.code == kStringTableBlock) {
      has_names = true;
      read_records([&] {
        if (record_.code == kNames) string_table_ = record_.blob;
      });
    } else {
      if (record_.code == kModuleBlock && at_module)
        fail("the file holds several modules\nhelp: join them with llvm-link");
      if (record_.code == kModuleBlock) at_module = stream_;
      stream_.skip_block();
    }
  }
  if (!at_module || !has_names) fail_damaged("it has no module, or no table of names");
  if (at_module) stream_ = *std::move(at_module);
  return ok();
}

absl::Status Decoder::decode() {
  if (module_.source.text.size() >= kMaxSourceBytes) return module_.source.error(kNoLocation, "the file is too large");
  if (find_module()) read_block([&] { read_module_record(); }, [&](unsigned id) { read_module_block(id); });
  end_heads();
  if (!awaited_bodies_.empty()) fail_damaged("a function's body is missing");
  return importer_.finish();
}

void Decoder::meet_body() {
  end_heads();
  if (awaited_bodies_.empty()) fail_damaged("a body belongs to no function");
  if (!ok()) return;
  const FunctionId id = awaited_bodies_.front();
  awaited_bodies_.pop_front();
  if (bodies_ == Bodies::AtOnce) return read_body(id);
  body_places_.emplace(id, stream_.bookmark());
  stream_.skip_block();
}

// Keeps an error for when the symbol is needed.
void Decoder::postpone_error(const SymbolEntry& symbol) {
  if (ok() || bodies_ == Bodies::AtOnce || !symbol.referent || !stream_.fault().empty()) return;
  if (symbol.referent->kind == Referent::Kind::Variable)
    postponed_errors_.emplace(symbol.referent->id, builder_.take_error());
  if (symbol.referent->kind == Referent::Kind::Function)
    postponed_errors_.emplace(function_symbol(symbol.referent->id), builder_.take_error());
}

absl::Status Decoder::complete(SymbolId id) {
  if (const auto error = postponed_errors_.find(id); error != postponed_errors_.end()) return error->second;
  const auto place = is_function(id) ? body_places_.find(function_of(id)) : body_places_.end();
  if (place == body_places_.end() || !module_.functions[place->first].is_declaration()) return absl::OkStatus();
  stream_.return_to(place->second);
  read_body(place->first);
  return ok() ? absl::OkStatus() : postponed_errors_[id] = builder_.take_error();
}

void Decoder::read_module_block(unsigned id) {
  switch (id) {
    case kTypeBlock: return read_records([&] { read_type(); });
    case kAttributeGroupBlock: return read_records([&] { read_attribute_group(); });
    case kAttributeListBlock: return read_records([&] { attribute_lists_.push_back(record_.fields); });
    case kConstantBlock: return read_constants();
    case kMetadataBlock: return read_metadata();
    case kMetadataKindBlock:
      return read_records([&] {
        const uint64_t kind = record_.take();
        metadata_kinds_[kind] = record_.take_text();
      });
    case kBundleTagBlock: return read_records([&] { bundle_tags_.push_back(record_.take_text()); });
    case kScopeBlock: return read_records([&] { scopes_.push_back(record_.take_text()); });
    case kBodyBlock: return meet_body();
    default: return stream_.skip_block();
  }
}

void Decoder::read_module_record() {
  constexpr uint64_t kKnownVersion = 2;
  const bool is_symbol = record_.code == kVariable || record_.code == kFunction || record_.code == kAlias;
  if (is_symbol && has_all_heads_) return void(fail_damaged("a symbol follows the bodies"));
  switch (record_.code) {
    case kVersion:
      if (const uint64_t version = record_.take(); version != kKnownVersion) fail_unknown("a version", version);
      break;
    case kTriple: importer_.set_triple(record_.take_text(), record_.location); break;
    case kDataLayout: {
      const std::string layout = record_.take_text();
      importer_.set_data_layout(layout, record_.location);
      for (const absl::string_view item : absl::StrSplit(layout, '-')) {
        if (item == "A5") stack_space_ = AddressSpace::Private;
      }
      break;
    }
    case kAssembly: importer_.add_assembly(record_.take_text(), record_.location); break;
    case kSectionName: sections_.push_back(record_.take_text()); break;
    case kVariable: read_variable(); break;
    case kFunction: read_function(); break;
    case kAlias: read_alias(); break;
    case kIndirectFunction:
      importer_.apply(Place::VariableWord, {.name = "ifunc", .location = record_.location}, {});
      break;
    default: break;  // The others name the source file, comdats and places in this file.
  }
}

void Decoder::read_symbol_name(Symbol& symbol) {
  const uint64_t start = record_.take(), size = record_.take();
  if (start > string_table_.size() || size > string_table_.size() - start)
    return void(fail_damaged("a name is missing"));
  symbol.name = size == 0 ? absl::StrCat("__unnamed_", num_unnamed_++) : std::string(string_table_.substr(start, size));
  symbol.location = record_.location;
  module_.source.landmarks.push_back({record_.location, stream_.here(), spelling_of_symbol(symbol.name)});
  if (symbol.name.find('\0') != std::string::npos) fail("a name cannot be empty or hold a NUL");
}

void Decoder::read_linkage(Symbol& symbol) {
  constexpr uint64_t kAppending = 2, kExternWeak = 7, kCommon = 8;
  const uint64_t code = record_.take();
  switch (code) {
    case 0:
    case kAppending: symbol.linkage = Linkage::External; break;
    case 3: symbol.linkage = Linkage::Internal; break;
    case 9: symbol.linkage = Linkage::Private; break;
    case 12: symbol.linkage = Linkage::AvailableExternally; break;
    case kExternWeak:
    case kCommon:
    case 16: symbol.linkage = Linkage::Weak; break;
    case 17: symbol.linkage = Linkage::WeakOdr; break;
    case 18: symbol.linkage = Linkage::LinkOnce; break;
    case 19: symbol.linkage = Linkage::LinkOnceOdr; break;
    default: fail_unknown("a linkage", code);
  }
}

// The field is the logarithm plus 1, or 0 for none.
uint32_t Decoder::alignment_of(uint64_t field) {
  return field == 0 ? 0 : importer_.alignment(uint64_t{1} << std::min<uint64_t>(field - 1, 63), record_.location);
}

// The alignment, the section and the visibility.
void Decoder::read_placement(Symbol& symbol) {
  if (const uint32_t alignment = alignment_of(record_.take()); alignment != 0) symbol.alignment = alignment;
  if (const uint64_t section = record_.take(); section != 0) symbol.section = entry_at(sections_, section - 1);
  read_visibility(symbol);
}

void Decoder::read_visibility(Symbol& symbol) {
  const uint64_t code = record_.take_optional();
  symbol.visibility = code == 1 ? Visibility::Hidden : code == 2 ? Visibility::Protected : Visibility::Default;
}

// Each of these fields stands for a word of the text, unless it is 0. Those without a word mean nothing to us.
void Decoder::read_words(Place place, std::initializer_list<std::string_view> words, const Subject& subject) {
  for (const std::string_view word : words) {
    if (record_.take_optional() != 0 && !word.empty())
      importer_.apply(place, {.name = word, .location = record_.location}, subject);
  }
}

void Decoder::add_symbol(SymbolEntry entry, AddressSpace space) {
  values_.push_back({ValueEntry::OfSymbol, static_cast<uint32_t>(symbols_.size()), Type::pointer(space)});
  const std::string& name = symbols_.emplace_back(std::move(entry)).name;
  postpone_error(symbols_.back());
  if (!taken_names_.try_emplace(name).second) fail(spelling_of_symbol(name) + " is defined twice");
}

void Decoder::read_variable() {
  Global variable;
  const Subject subject{.variable = &variable};
  read_symbol_name(variable);
  const uint64_t type_index = record_.take(), traits = record_.take(), initial_value = record_.take();
  variable.is_constant = (traits & 1) != 0;
  variable.space = importer_.address_space(traits >> 2, record_.location);
  variable.is_declaration = initial_value == 0;
  const Type type = variable.is_declaration ? type_at(type_index) : sized_type_at(type_index);
  variable.size = module_.types.size(type);
  variable.alignment = module_.types.alignment(type);
  read_linkage(variable);
  read_placement(variable);
  read_words(Place::VariableWord, {"thread_local", ""}, subject);
  variable.is_externally_initialized = record_.take_optional() != 0;
  read_words(Place::VariableWord, {"dllimport", ""}, subject);
  for_each_group(record_.take_optional(), [&](const AttributeGroup& group) {
    apply_group(group, Place::VariableWord, Place::VariableString, subject);
  });
  read_words(Place::VariableWord, {"", "", "partition"}, subject);

  SymbolEntry entry{.name = variable.name, .contents_type = type};
  if (!variable.is_declaration) entry.contents = initial_value - 1;
  const AddressSpace space = variable.space;
  entry.referent = importer_.add_variable(std::move(variable));
  add_symbol(std::move(entry), space);
}

void Decoder::read_function() {
  Signature signature;
  const Subject subject{.function = &signature};
  read_symbol_name(signature);
  const TypeEntry& type = entry_at(types_, record_.take());
  const uint64_t convention = record_.take();
  const bool has_body = record_.take() == 0;
  SymbolEntry entry{.name = signature.name};
  if (signature.name.starts_with("llvm.")) {  // Each call to an intrinsic is checked by itself.
    if (has_body) fail("an intrinsic cannot be defined");
    return add_symbol(std::move(entry), AddressSpace::Generic);
  }

  if (!type.is_function) fail_damaged("a function has another kind of type");
  if (!type.refusal.empty()) fail(type.refusal);
  signature.result.type = type.type;
  signature.is_variadic = type.is_variadic;
  for (const uint64_t parameter : type.parameters) signature.parameters.push_back({sized_type_at(parameter)});
  importer_.apply_calling_convention(convention, record_.location, signature);
  read_linkage(signature);
  const uint64_t attributes = record_.take();
  apply_to_parameters(attributes, signature.result, signature.parameters);
  for_each_group(attributes, [&](const AttributeGroup& group) {
    if (group.subject == AttributeGroup::kOfFunction)
      apply_group(group, Place::FunctionWord, Place::FunctionString, subject);
  });
  read_placement(signature);
  read_words(Place::FunctionWord,
             {"gc", "", "prologue", "dllimport", "", "prefix", "personality", "", "", "", "partition"}, subject);
  entry.referent = importer_.add_function(std::move(signature), has_body);
  if (has_body) awaited_bodies_.push_back(entry.referent->id);
  add_symbol(std::move(entry), AddressSpace::Generic);
}

void Decoder::read_alias() {
  Symbol alias;
  read_symbol_name(alias);
  const TypeEntry& type = entry_at(types_, record_.take());
  SymbolEntry entry{.name = alias.name, .contents_type = type.type};
  const AddressSpace space = importer_.address_space(record_.take(), record_.location);
  entry.contents = record_.take();
  read_linkage(alias);
  read_visibility(alias);
  entry.alias = std::move(alias);
  add_symbol(std::move(entry), space);
}

// Aliases and initial values may name any symbol, so they wait until all are known.
void Decoder::end_heads() {
  if (std::exchange(has_all_heads_, true) || !ok()) return;
  importer_.end_heads();
  importer_.begin_constants();
  for (SymbolEntry& symbol : symbols_) {
    if (symbol.alias && ok()) referent_of(symbol, 0);
  }
  for (const SymbolEntry& symbol : symbols_) {
    if (symbol.alias || !symbol.contents || !symbol.referent || !ok()) continue;
    Global& variable = importer_.variable_of(*symbol.referent);
    builder_.set_location(record_.location = variable.location);
    if (!is_undefined(*symbol.contents)) importer_.check_initial_value(variable, variable.location);
    store_constant(variable, 0, *symbol.contents, symbol.contents_type, 0);
    postpone_error(symbol);
  }
  importer_.end_constants();
}

}  // namespace bitcode

absl::StatusOr<Module> read_bitcode(Source source, const Dialect& dialect) {
  Module module;
  module.source = std::move(source);
  if (absl::Status status = bitcode::Decoder(module, dialect, bitcode::Decoder::Bodies::AtOnce).decode(); !status.ok())
    return status;
  return module;
}

LazyBitcode::LazyBitcode(Module& module, const Dialect& dialect)
    : decoder_(std::make_unique<bitcode::Decoder>(module, dialect, bitcode::Decoder::Bodies::OnDemand)) {}
LazyBitcode::~LazyBitcode() = default;

absl::Status LazyBitcode::read_heads() { return decoder_->decode(); }
bool LazyBitcode::has_body(FunctionId id) const { return decoder_->has_body(id); }
absl::Status LazyBitcode::complete(SymbolId id) { return decoder_->complete(id); }

}  // namespace gcnisel::ir
