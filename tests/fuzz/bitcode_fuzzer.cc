// Any bitcode must give either a verified module or a diagnostic.

#include <string>
#include <utility>

#include "ir/bitcode/reader.h"
#include "target/amdgpu/dialect/dialect.h"

using namespace gcnisel;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  ir::Source source{"input.bc", std::string(data, size)};
  if (source.is_bitcode()) ir::read_bitcode(std::move(source), amdgpu::dialect()).IgnoreError();
  return 0;
}
