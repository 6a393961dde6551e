// A Google Benchmark of the warm time from text to code object, through the library, for each file that it is given.
//
//   bazel run -c opt //benchmarks:latency -- [--benchmark_...] FILE.ll...
#include <benchmark/benchmark.h>

#include <cstdio>

#include "gcnisel/compiler.h"
#include "tools/files.h"

namespace gcnisel::tools {
namespace {

void compile_repeatedly(benchmark::State& state, const std::string& path) {
  const absl::StatusOr<std::string> text = read_file(path);
  if (!text.ok()) return state.SkipWithError(std::string(text.status().message()).c_str());
  const Options options{.gpu = "gfx900", .file_type = FileType::CodeObject};
  Compiler compiler;
  const Result first = compiler.compile(Module::parse(*text, path), options);
  if (!first.ok()) return state.SkipWithError(first.diagnostics.back().text.c_str());
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(compiler.compile(Module::parse(*text, path), options));
}

}  // namespace
}  // namespace gcnisel::tools

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 2 || !gcnisel::tools::enter_users_directory().ok()) {
    std::fputs("usage: latency [--benchmark_...] FILE.ll...\n", stderr);
    return 1;
  }
  for (int i = 1; i < argc; ++i) {
    benchmark::RegisterBenchmark(argv[i], gcnisel::tools::compile_repeatedly, argv[i])->Unit(benchmark::kMicrosecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
