// Reads the bitcode of LLVM 14 to 22. It gives the same module as that bitcode's text does.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "ir/import/dialect.h"
#include "ir/module.h"

namespace gcnisel::ir {
namespace bitcode {
class Decoder;
}  // namespace bitcode

// The source must be one for which Source::is_bitcode holds. The module is verified.
absl::StatusOr<Module> read_bitcode(Source source, const Dialect& dialect = Dialect::generic());

// Reads the bitcode that is an empty module's source into that module, and each body only on demand.
class LazyBitcode {
 public:
  LazyBitcode(Module& module, const Dialect& dialect);
  ~LazyBitcode();

  // Reads all but the bodies. An error that concerns only one function or variable waits for complete().
  absl::Status read_heads();
  bool has_body(FunctionId id) const;
  // Reads the symbol's body, if it has one that is unread. After an error, nothing of the symbol may be used.
  absl::Status complete(SymbolId id);

 private:
  std::unique_ptr<bitcode::Decoder> decoder_;
};

}  // namespace gcnisel::ir
