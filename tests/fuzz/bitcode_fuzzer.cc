// Any bitcode must give either a verified module or a diagnostic, when it is read whole and as a library.

#include <memory>
#include <string>
#include <utility>

#include "ir/bitcode/reader.h"
#include "ir/link/link.h"
#include "target/amdgpu/dialect/dialect.h"

using namespace gcnisel;

namespace {

// It uses all that the library has.
std::shared_ptr<const ir::Module> user_of(const ir::Module& library) {
  auto user = std::make_shared<ir::Module>();
  ir::Global& table = user->globals.emplace_back();
  for (const ir::Function& function : library.functions) {
    table.relocations.push_back(
        {std::exchange(table.size, table.size + 8), ir::function_symbol(user->functions.size())});
    user->functions.emplace_back().signature.name = function.signature.name;
  }
  return user;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const ir::Source source{"input.bc", std::string(data, size)};
  if (!source.is_bitcode()) return 0;
  ir::read_bitcode(source, amdgpu::dialect()).IgnoreError();
  absl::StatusOr<ir::Library> library = ir::Library::read(source, amdgpu::dialect());
  if (!library.ok()) return 0;
  const std::shared_ptr<const ir::Module> user = user_of(*library->module());
  ir::link({&user, 1}, {&*library, 1}, amdgpu::dialect()).IgnoreError();
  return 0;
}
