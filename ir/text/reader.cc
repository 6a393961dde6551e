#include "ir/text/reader.h"

#include <utility>

#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

absl::StatusOr<Module> read_module(Source source, const Dialect& dialect) {
  Module module;
  module.source = std::move(source);
  if (absl::Status status = Parser(module, dialect).parse(); !status.ok()) return status;
  return module;
}

}  // namespace gcnisel::ir
