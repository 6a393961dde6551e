// The compiler's command line.

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "ir/text/reader.h"
#include "tools/command_line.h"
#include "tools/files.h"

namespace gcnisel::tools {
namespace {

// Page faults would take a third of a short compilation, so the heap is one stretch of huge pages that never shrinks.
void reserve_heap() {
  constexpr int kHeapBytes = 256 << 20;
  constexpr uintptr_t kHugePage = 2 << 20;
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapBytes);
  mallopt(M_TOP_PAD, kHeapBytes);
  char* const start = static_cast<char*>(sbrk(0));
  void* volatile growth = std::malloc(1 << 20);
  std::free(growth);
  const uintptr_t to_boundary = -reinterpret_cast<uintptr_t>(start) % kHugePage;
  madvise(start + to_boundary, kHeapBytes - kHugePage, MADV_HUGEPAGE);
  mallopt(M_TOP_PAD, kHugePage);
}

void report(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  if (!text.ends_with('\n')) std::fputc('\n', stderr);
}

void report_times(std::vector<amdgpu::PassTime> times) {
  amdgpu::PassTime total{"total"};
  for (const amdgpu::PassTime& pass : times) total.time += pass.time;
  times.push_back(total);
  for (const auto& [name, time] : times) {
    const double milliseconds = std::chrono::duration<double, std::milli>(time).count();
    report(absl::StrFormat("%10.3f ms %5.1f%%  %s", milliseconds, 100.0 * time / total.time, std::string(name)));
  }
}

absl::Status compile(ir::Source source, CommandLine& line) {
  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<ir::Module> module = ir::read_module(std::move(source));
  if (!module.ok()) return module.status();
  const amdgpu::PassTime reading{"read", std::chrono::steady_clock::now() - start};

  line.options.print = report;
  absl::StatusOr<amdgpu::Compilation> result = amdgpu::Compiler().compile(*module, line.options);
  if (!result.ok()) return result.status();
  for (const std::string& warning : result->warnings) report(warning);
  if (line.options.time_passes) {
    result->times.insert(result->times.begin(), reading);
    report_times(result->times);
  }
  return write_file(line.output, result->output);
}

absl::Status run(int argc, char** argv) {
  absl::StatusOr<CommandLine> line = parse_command_line(argc, argv);
  if (!line.ok()) return line.status();
  if (!line->answer.empty()) return write_file("-", line->answer);
  if (absl::Status status = enter_users_directory(); !status.ok()) return status;

  absl::StatusOr<std::string> text = read_file(line->input);
  if (!text.ok()) return text.status();
  ir::Source source{line->input == "-" ? "<stdin>" : line->input, *std::move(text)};
  if (line->run_pass.empty()) return compile(std::move(source), *line);
  text = amdgpu::run_one_pass(line->run_pass, std::move(source), line->options);
  return text.ok() ? write_file(line->output, *text) : text.status();
}

}  // namespace
}  // namespace gcnisel::tools

int main(int argc, char** argv) {
  gcnisel::tools::reserve_heap();
  const absl::Status status = gcnisel::tools::run(argc, argv);
  if (status.ok()) return 0;
  // An error about the input already starts with its place.
  const bool is_located = absl::StrContains(status.message(), "error: ");
  gcnisel::tools::report((is_located ? "" : "isel: error: ") + std::string(status.message()));
  return 1;
}
