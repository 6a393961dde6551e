// The compiler's command line.

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "api/back_end.h"
#include "gcnisel/compiler.h"
#include "tools/command_line.h"
#include "tools/files.h"
#include "tools/reports.h"

namespace gcnisel::tools {
namespace {

// Page faults would take a third of a short compilation, so the heap is one stretch of huge pages that never shrinks.
void reserve_heap() {
  constexpr int kHeapBytes = 512 << 20;
  constexpr uintptr_t kHugePage = 2 << 20;
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapBytes);
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, kHeapBytes);
  // The allocator has written at the end of this block, so the huge pages start at the next boundary. The bytes up to
  // there are taken, and never touched.
  constexpr size_t kEnoughToGrow = 1 << 20;
  static char* volatile const growth = static_cast<char*>(std::malloc(kEnoughToGrow));
  char* const end = growth + kEnoughToGrow + alignof(std::max_align_t);
  const uintptr_t to_boundary = -reinterpret_cast<uintptr_t>(end) % kHugePage;
  madvise(end + to_boundary, kHeapBytes - 2 * kHugePage, MADV_HUGEPAGE);
  [[maybe_unused]] static void* volatile const skipped = std::malloc(to_boundary);
  mallopt(M_TOP_PAD, kHugePage);
}

void report(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  if (!text.ends_with('\n')) std::fputc('\n', stderr);
}

// What has no place in the input is the command's own.
void report_in(const std::string& file, const std::string& text) { report(file.empty() ? "isel: " + text : text); }

bool succeeded(const absl::Status& status) {
  if (status.ok()) return true;
  const ir::Report error = ir::report_of(status);
  report_in(error.file, error.text);
  return false;
}

bool write_stats(const Result& result, const CommandLine& line) {
  const std::string text = line.stats == Stats::Json ? stats_as_json(result) : stats_as_text(result);
  if (!line.stats_file.empty()) return succeeded(write_file(line.stats_file, text));
  report(text);
  return true;
}

std::optional<ir::Source> read_source(const std::string& path) {
  absl::StatusOr<std::string> text = read_file(path);
  if (!succeeded(text.status())) return std::nullopt;
  return ir::Source{path == "-" ? "<stdin>" : path, *std::move(text)};
}

bool add_library(const std::string& path, Compiler& compiler) {
  std::optional<ir::Source> source = read_source(path);
  if (!source) return false;
  const std::optional<Diagnostic> error = compiler.add_library(std::move(source->text), source->name);
  if (error) report_in(error->file, error->text);
  return !error;
}

bool compile(CommandLine& line) {
  const auto start = std::chrono::steady_clock::now();
  // None of these three is destroyed: the process is about to end, and that would take a while.
  static Compiler& compiler = *new Compiler;
  static std::vector<Module>& inputs = *new std::vector<Module>;
  for (const std::string& path : line.inputs) {
    std::optional<ir::Source> source = read_source(path);
    if (!source) return false;
    inputs.push_back(Module::parse(std::move(source->text), source->name, line.options.threads));
  }
  static const Module& module = *new Module(Module::link(inputs));
  for (const std::string& path : line.libraries) {
    if (!add_library(path, compiler)) return false;
  }
  const driver::PassTime reading{"read", std::chrono::steady_clock::now() - start};

  line.options.print = report;
  Result result = compiler.compile(module, line.options);
  for (const Diagnostic& diagnostic : result.diagnostics) report_in(diagnostic.file, diagnostic.text);
  if (!result.ok()) return false;
  if (line.options.time_passes) {
    std::vector<driver::PassTime> times = {reading};
    for (const PassTime& pass : result.times) times.push_back({pass.name, pass.time});
    report(driver::times_as_text(times));
  }
  return (line.stats == Stats::None || write_stats(result, line)) && succeeded(write_file(line.output, result.output));
}

bool run(int argc, char** argv) {
  if (!succeeded(enter_users_directory())) return false;
  absl::StatusOr<CommandLine> line = parse_command_line(argc, argv);
  if (!succeeded(line.status())) return false;
  if (!line->answer.empty()) return succeeded(write_file("-", line->answer));
  for (const std::string& output : {line->output, line->stats_file}) {
    for (const std::vector<std::string>* inputs : {&line->inputs, &line->libraries}) {
      for (const std::string& input : *inputs) {
        if (!succeeded(check_is_not_input(output, input))) return false;
      }
    }
  }
  if (line->run_pass.empty()) return compile(*line);

  std::optional<ir::Source> source = read_source(line->inputs.front());
  if (!source) return false;
  // Machine text is internal, so the library has no call for this.
  const absl::StatusOr<std::string> text = BackEnd().run_one_pass(line->run_pass, *std::move(source), line->options);
  return succeeded(text.status()) && succeeded(write_file(line->output, *text));
}

}  // namespace
}  // namespace gcnisel::tools

int main(int argc, char** argv) {
  gcnisel::tools::reserve_heap();
  return gcnisel::tools::run(argc, argv) ? 0 : 1;
}
