#include "ir/import/importer.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/hash_map.h"
#include "ir/import/whole_module.h"

namespace gcnisel::ir {
namespace {

// Takes the text up to the next '-' off the front.
std::string_view take_part(std::string_view& text) {
  const std::string_view part = text.substr(0, text.find('-'));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

struct Triple {
  explicit Triple(std::string_view text)
      : architecture(take_part(text)), vendor(take_part(text)), system(take_part(text)) {}

  std::string_view architecture;
  std::string_view vendor;
  std::string_view system;
};

// Whether one item of a data layout agrees with TypeTable's on everything that we use.
bool agrees_with_our_layout(std::string_view item) {
  const auto begins = [&](std::string_view spec) {
    return item.starts_with(spec) && (item.size() == spec.size() || item[spec.size()] == ':');
  };
  for (std::string_view spec : {"p:64:64", "p0:64:64", "p1:64:64", "p3:32:32", "p4:64:64", "p5:32:32", "i16:16",
                                "i32:32", "i64:64", "i128:64", "f32:32", "f64:64"}) {
    if (begins(spec.substr(0, spec.find(':')))) return begins(spec);
  }
  return item != "E";
}

// As the text has it, and fit for one line of a message.
std::string spelling(Place place, std::string_view name) {
  const std::string quoted = quote(name.substr(0, kLongestQuotation));
  const std::string bare = quoted.substr(1, quoted.size() - 2);
  switch (place) {
    case Place::FunctionWord:
    case Place::ParameterWord:
    case Place::VariableWord: return "'" + bare + "'";
    case Place::FunctionString:
    case Place::ParameterString:
    case Place::VariableString:
    case Place::ModuleFlag: return "'" + quoted + "'";
    case Place::VariableName: return "'@" + bare + "'";
    default: return "'!" + bare + "'";
  }
}

bool holds_words(Place place) {
  return place == Place::FunctionWord || place == Place::ParameterWord || place == Place::VariableWord;
}

}  // namespace

std::string spelling_of_symbol(std::string_view name) { return spelling(Place::VariableName, name); }

const Dialect& Dialect::generic() {
  static const Dialect dialect;
  return dialect;
}

Importer::Importer(Module& module, const Dialect& dialect) : module_(module), dialect_(dialect), builder_(module) {
  module.dialect = &dialect;
  module.intrinsics = dialect.intrinsics;
}

bool Importer::fail(Location location, std::string_view message) {
  builder_.fail(location, message);
  return false;
}

// The system decides how kernels get their arguments. A triple that names none is taken to mean ours.
void Importer::set_triple(std::string_view triple, Location location) {
  const Triple stated(triple), ours(dialect_.triple);
  const bool fits_system = stated.system.empty() || stated.system == "unknown" || stated.system == ours.system;
  if (triple.empty() || dialect_.triple.empty() || (stated.architecture == ours.architecture && fits_system)) return;
  fail(location, absl::StrCat("the module is for another target, ", spelling(Place::FunctionString, triple),
                              "\nhelp: compile it with --target=", std::string(dialect_.triple)));
}

// It is checked later, since a wrong triple says more than the layout that comes with it.
void Importer::set_data_layout(std::string_view layout, Location location) {
  data_layout_ = layout;
  data_layout_location_ = location;
}

void Importer::add_assembly(std::string_view text, Location location) {
  if (!text.empty()) fail(location, "assembly outside a function is not supported");
}

void Importer::end_heads() {
  for (std::string_view rest = data_layout_; !rest.empty();) {
    const std::string_view item = take_part(rest);
    if (agrees_with_our_layout(item)) continue;
    const std::string owner(dialect_.triple.empty() ? "the target" : Triple(dialect_.triple).architecture);
    fail(data_layout_location_,
         absl::StrCat("the data layout is not ", owner, "'s: it has ", spelling(Place::FunctionWord, item)));
  }
}

void Importer::apply(const Notion& notion, const Statement& statement, const Subject& subject) {
  if (notion.treatment == Treatment::Harmless || !builder_.ok()) return;
  if (notion.treatment == Treatment::Refused) {
    fail(statement.location, absl::StrCat(spelling(notion.place, notion.name), " is not supported",
                                          notion.advice.empty() ? "" : "\n", std::string(notion.advice)));
  } else if (!notion.use(statement, subject, *this)) {
    const Metadata& value = statement.value;
    const std::string shown = value.kind == Metadata::Kind::String   ? spelling(Place::FunctionString, value.text)
                              : value.kind == Metadata::Kind::Number ? absl::StrCat(value.bits)
                                                                     : "this";
    fail(value.location != kNoLocation ? value.location : statement.location,
         absl::StrCat(shown, " is not a supported value of ", spelling(notion.place, notion.name)));
  }
}

void Importer::apply(Place place, const Statement& statement, const Subject& subject) {
  if (const Notion* notion = find(place, statement.name)) {
    apply(*notion, statement, subject);
  } else if (holds_words(place)) {
    fail(statement.location,
         absl::StrCat(spelling(place, statement.name), " is no attribute that can stand here\n",
                      "note: the IR of LLVM 14 to 22 is read, and a later one may have new attributes"));
  }
}

void Importer::apply_calling_convention(uint64_t number, Location location, Signature& function) {
  constexpr std::pair<uint64_t, std::string_view> kWords[] = {
      {0, "ccc"}, {8, "fastcc"}, {9, "coldcc"}, {75, "spir_func"}, {76, "spir_kernel"}};
  std::string_view word = number == dialect_.kernel_convention_number ? dialect_.kernel_convention : "cc";
  for (const auto& [known, name] : kWords) {
    if (known == number) word = name;
  }
  apply(Place::FunctionWord, {.name = word, .location = location}, {.function = &function});
}

void Importer::check_initial_value(const Global& variable, Location location) {
  if (variable.space != AddressSpace::Local) return;
  fail(location,
       "a variable in group memory cannot have an initial value\nhelp: write 'poison', and store to it in the kernel");
}

Referent Importer::add_variable(Global variable) {
  const AddressSpace space = variable.space;
  if (variable.name.starts_with("llvm.") && find(Place::VariableName, variable.name) != nullptr) {
    lists_.push_back(std::move(variable));
    lists_.back().section = kUnemittedSection;
    return {Referent::Kind::List, static_cast<uint32_t>(lists_.size() - 1), space};
  }
  if (space == AddressSpace::Generic) variable.space = AddressSpace::Global;
  return {Referent::Kind::Variable, builder_.add_global(std::move(variable)), space};
}

Referent Importer::add_function(Signature signature, bool has_body) {
  if (signature.is_variadic) signature.parameters.push_back({Type::pointer(AddressSpace::Generic)});
  for (Parameter& parameter : signature.parameters) {
    if (!parameter.type.is_integer() || !parameter.type.is_scalar()) parameter.range.reset();
  }
  return {.kind = Referent::Kind::Function, .id = builder_.add_function(std::move(signature)), .has_body = has_body};
}

void Importer::begin_body(FunctionId id) {
  function_id_ = id;
  function_ = &module_.functions[id];
  builder_.begin_body(id);
}

AccessFlags Importer::implied_flags(AtomicOp op, Type type) const {
  const bool is_float_arithmetic = type.is_float() && op != AtomicOp::Xchg;
  return is_float_arithmetic && function_->signature.attributes.has_unsafe_float_atomics ? kAtomicPromises : 0;
}

bool Importer::undo_additions(size_t num_functions) {
  if (module_.functions.size() == num_functions && module_.assemblies.empty() && block_numbers_.empty()) return false;
  module_.functions.resize(num_functions);
  module_.assemblies.clear();
  prototypes_.clear();
  block_numbers_.clear();
  return true;
}

// A leading byte 1 tells LLVM to add no prefix to a name, and is no part of the symbol.
void Importer::remove_name_escapes() {
  std::vector<Symbol*> symbols;
  for (Function& function : module_.functions) symbols.push_back(&function.signature);
  for (Global& variable : module_.globals) symbols.push_back(&variable);
  for (Alias& alias : module_.aliases) symbols.push_back(&alias);
  if (std::ranges::none_of(symbols, [](const Symbol* symbol) { return symbol->name.starts_with('\1'); })) return;
  HashSet<std::string_view> names;
  for (Symbol* symbol : symbols) {
    if (symbol->name.size() > 1 && symbol->name.starts_with('\1')) symbol->name.erase(0, 1);
    if (!symbol->name.empty() && !names.insert(symbol->name).second)
      fail(symbol->location, "two names of this module stand for the symbol " + spelling_of_symbol(symbol->name));
  }
}

absl::Status Importer::finish() {
  if (!builder_.ok()) return builder_.status();
  remove_name_escapes();
  for (Function& function : module_.functions) {
    FunctionAttributes& attributes = function.signature.attributes;
    if (const auto [x, y, z] = attributes.required_work_group_size; x != 0)
      attributes.min_work_group_size = attributes.max_work_group_size = x * y * z;
  }
  for (Global& list : lists_) {
    apply(Place::VariableName, {.name = list.name, .location = list.location}, {.variable = &list});
  }
  for (Global& variable : module_.globals) {
    if (variable.section == kUnemittedSection) variable.relocations.clear();
    keep_functions_in(variable);
  }
  return builder_.ok() ? complete_module(module_, dialect_) : builder_.status();
}

void Importer::keep_functions_in(const Global& list) {
  for (const Relocation& pointer : list.relocations) {
    if (is_function(pointer.target)) module_.functions[function_of(pointer.target)].signature.is_referenced = true;
  }
}

// Each entry is { i32 priority, ptr function, ptr data }.
bool Importer::add_structors(const Global& list, KernelRole role) {
  constexpr uint64_t kEntryBytes = 24, kFunctionOffset = 8;
  for (const Relocation& pointer : list.relocations) {
    if (pointer.offset % kEntryBytes != kFunctionOffset) continue;
    if (!is_function(pointer.target) || pointer.addend != 0 || pointer.origin) return false;
    uint32_t priority = 0;
    const uint64_t start = pointer.offset - kFunctionOffset;
    if (start < list.bytes.size()) {
      std::memcpy(&priority, &list.bytes[start], std::min<size_t>(sizeof priority, list.bytes.size() - start));
    }
    module_.structors.push_back({role, priority, function_of(pointer.target), list.location});
  }
  return true;
}

}  // namespace gcnisel::ir
