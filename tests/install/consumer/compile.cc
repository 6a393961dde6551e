// Compiles the IR on standard input to a code object on standard output, through the C++ library.
#include <iostream>
#include <iterator>
#include <string>

#include "gcnisel/compiler.h"

int main() {
  const gcnisel::Module module = gcnisel::Module::parse(std::string(std::istreambuf_iterator(std::cin), {}));
  const gcnisel::Result result =
      gcnisel::Compiler().compile(module, {.gpu = "gfx900", .file_type = gcnisel::FileType::CodeObject});
  for (const gcnisel::Diagnostic& diagnostic : result.diagnostics) std::cerr << diagnostic.text << '\n';
  std::cout << result.output;
  return result.ok() ? 0 : 1;
}
