// Any text must either compile or get a diagnostic. The last byte picks the GPU and the options.

#include <cstdio>
#include <cstdlib>

#include "api/back_end.h"
#include "ir/text/reader.h"
#include "target/amdgpu/dialect/dialect.h"

using namespace gcnisel;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static constexpr const char* kGpus[] = {"gfx600", "gfx803",  "gfx900",  "gfx90a",
                                          "gfx950", "gfx1030", "gfx1100", "gfx1201"};
  const absl::StatusOr<ir::Module> module = ir::read_module({"input.ll", std::string(data, size)}, amdgpu::dialect());
  if (!module.ok() || size == 0) return 0;

  const unsigned choice = static_cast<uint8_t>(data[size - 1]);
  Options options;
  options.gpu = kGpus[choice % 8];
  options.optimize = choice / 8 % 4 != 0;
  options.file_type = static_cast<FileType>(choice / 32 % 3);
  options.verify_each = true;
  const std::string error(BackEnd().compile(*module, options).status().message());
  // Later lines quote the input.
  if (error.substr(0, error.find('\n')).find(": error: internal error") != std::string::npos) {
    std::fprintf(stderr, "-mcpu=%s%s: %s\n", options.gpu.c_str(), options.optimize ? "" : " -O0", error.c_str());
    std::abort();
  }
  return 0;
}
