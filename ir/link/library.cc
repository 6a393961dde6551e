#include "ir/link/library.h"

#include <utility>

#include "ir/text/reader.h"

namespace gcnisel::ir {

absl::StatusOr<Library> Library::read(Source source, const Dialect& dialect) {
  Library library;
  if (source.is_bitcode()) {
    library.module_ = std::make_shared<Module>();
    library.module_->source = std::move(source);
    library.bitcode_ = std::make_unique<LazyBitcode>(*library.module_, dialect);
    if (absl::Status status = library.bitcode_->read_heads(); !status.ok()) return status;
  } else {
    absl::StatusOr<Module> module = read_module(std::move(source), dialect);
    if (!module.ok()) return module.status();
    library.module_ = std::make_shared<Module>(*std::move(module));
  }

  const Module& module = *library.module_;
  const auto offer = [&](const Symbol& symbol, SymbolId id) {
    if (!symbol.is_local() && library.defines(id)) library.exports_.emplace(symbol.name, id);
  };
  for (GlobalId id = 0; id < module.globals.size(); ++id) offer(module.globals[id], id);
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    offer(module.functions[id].signature, function_symbol(id));
  for (const Alias& alias : module.aliases) {
    if (alias.offset == 0) offer(alias, alias.target);
  }
  return library;
}

bool Library::defines(SymbolId id) const {
  if (!is_function(id)) return !module_->globals[id].is_declaration;
  return !module_->functions[function_of(id)].is_declaration() || (bitcode_ && bitcode_->has_body(function_of(id)));
}

std::optional<SymbolId> Library::find(std::string_view name) const {
  const auto found = exports_.find(name);
  return found == exports_.end() ? std::nullopt : std::optional(found->second);
}

absl::Status Library::complete(SymbolId id) {
  if (!bitcode_) return absl::OkStatus();
  is_reading_ = true;
  absl::Status status = bitcode_->complete(id);
  is_reading_ = false;
  return status;
}

absl::Status Library::recover() {
  if (!is_reading_) return absl::OkStatus();
  absl::StatusOr<Library> fresh = read({module_->source.name, module_->source.text}, *module_->dialect);
  if (!fresh.ok()) return fresh.status();
  *this = *std::move(fresh);
  return absl::OkStatus();
}

}  // namespace gcnisel::ir
