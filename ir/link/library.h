// A module from which links take only what they need.
//
// Of bitcode, only the heads of its symbols are read at first. A body is read when a link first asks for it, and then
// kept. What we refuse in a symbol is an error only for a link that needs it. Text is read whole.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "ir/bitcode/reader.h"
#include "ir/hash_map.h"
#include "ir/import/dialect.h"
#include "ir/module.h"

namespace gcnisel::ir {

// Links change it, so it serves one thread at a time.
class Library {
 public:
  static absl::StatusOr<Library> read(Source source, const Dialect& dialect);

  // A function whose body is still unread looks like a declaration in it.
  const std::shared_ptr<Module>& module() const { return module_; }
  // What it defines under this name for others. An alias is found as its target.
  std::optional<SymbolId> find(std::string_view name) const;
  // Makes the symbol fit to be copied.
  absl::Status complete(SymbolId id);

  // Starts again from the source if an exception has left a body half read.
  absl::Status recover();

 private:
  bool defines(SymbolId id) const;

  std::shared_ptr<Module> module_;
  std::unique_ptr<LazyBitcode> bitcode_;  // Null for text.
  HashMap<std::string_view, SymbolId> exports_;
  bool is_reading_ = false;
};

}  // namespace gcnisel::ir
