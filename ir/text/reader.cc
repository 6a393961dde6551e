#include "ir/text/reader.h"

#include <utility>

#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

absl::StatusOr<Module> read_module(Source source, const Dialect& dialect, unsigned threads) {
  Module module;
  module.source = std::move(source);
  if (absl::Status status = Parser(module, dialect).parse(threads); !status.ok()) return status;
  return module;
}

}  // namespace gcnisel::ir
