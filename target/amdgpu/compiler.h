// Compiles whole modules.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/module.h"

namespace gcnisel::amdgpu {

enum class FileType : uint8_t { Assembly, Relocatable, CodeObject };

struct CompileOptions {
  std::string gpu;  // A name or a target id. If empty: the module's "target-cpu", or else gfx900.
  FileType file_type = FileType::Assembly;
  bool optimize = true;
  unsigned threads = 1;  // The output doesn't depend on it.
  bool verify_each = false;
  bool time_passes = false;
  std::vector<std::string> print_after;  // Names of passes, or "all". Printing keeps the work on one thread.
  std::function<void(std::string_view)> print;
};

struct PassTime {
  std::string_view name;
  std::chrono::nanoseconds time{};  // Summed over functions and threads.
};

struct Compilation {
  std::string output;
  std::vector<std::string> warnings;
  std::vector<PassTime> times;  // In the order in which the passes first ran.
};

// Keeps its storage, so a second compilation is faster. Separate Compilers share nothing.
class Compiler {
 public:
  Compiler();
  ~Compiler();

  // The module must be verified.
  absl::StatusOr<Compilation> compile(const ir::Module& module, const CompileOptions& options);

 private:
  class Worker;
  std::vector<std::unique_ptr<Worker>> workers_;
};

// Runs one pass on each function of a text, which is IR or machine text as the pass needs, and gives the same kind of
// text back. Of the options, only the GPU counts.
absl::StatusOr<std::string> run_one_pass(std::string_view name, ir::Source source, const CompileOptions& options);

std::vector<std::string_view> all_pass_names();

}  // namespace gcnisel::amdgpu
