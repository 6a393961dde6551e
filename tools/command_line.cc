#include "tools/command_line.h"

#include <algorithm>
#include <iterator>
#include <thread>

#include "absl/strings/str_cat.h"
#include "api/option_flags.h"
#include "driver/common_flags.h"
#include "gcnisel/compiler.h"
#include "target/amdgpu/target.h"

namespace gcnisel::tools {
namespace {

using driver::text_flag;

driver::Flag stats_flag(Stats& stats) {
  return {"stats", "[=text|json]", "Reports each kernel's resources, and how often each rule fired.",
          [&stats](const std::string& format) {
            stats = format == "json" ? Stats::Json : Stats::Text;
            const bool is_known = format.empty() || format == "text" || format == "json";
            return is_known ? absl::OkStatus() : absl::InvalidArgumentError("-stats takes text or json");
          }};
}

std::string help_text(const driver::Flags& compiling, const driver::Flags& inspecting) {
  return absl::StrCat("Compiles LLVM IR to code for AMD GPUs.\n\nusage: isel [OPTION|@FILE]... FILE|-...\n\n",
                      driver::describe_flags(compiling),
                      "\nTo see what happened (\"help\" in place of a GPU, a pass or a rule lists them):\n",
                      driver::describe_flags(inspecting));
}

// As in llc, an object that has no name goes beside its first source.
std::string default_output(const CommandLine& line) {
  const FileType type = line.options.file_type;
  const std::string& input = line.inputs.front();
  if (type == FileType::Assembly || type == FileType::Dot || input == "-" || !line.run_pass.empty()) return "-";
  const std::string stem = input.ends_with(".ll") || input.ends_with(".bc") ? input.substr(0, input.size() - 3) : input;
  return stem + (type == FileType::Relocatable ? ".o" : ".hsaco");
}

}  // namespace

absl::StatusOr<CommandLine> parse_command_line(int argc, char** argv) {
  CommandLine line;
  line.options.threads = 0;
  bool wants_help = false;
  bool wants_version = false;
  const amdgpu::Target target;

  driver::Flags compiling = compilation_flags(line.options);
  compiling.push_back({"link-library", "FILE",
                       "Takes from this IR what the input uses and doesn't define. It may be repeated.",
                       [&line](const std::string& path) {
                         line.libraries.push_back(path);
                         return absl::OkStatus();
                       }});
  compiling.push_back(text_flag(
      "o", "FILE|-", "The output. Default: FILE.o or FILE.hsaco for an object, else standard output.", line.output));
  driver::Flags inspecting = driver::inspection_flags(line.options, target);
  inspecting.insert(
      inspecting.end(),
      {stats_flag(line.stats),
       text_flag("stats-file", "FILE|-", "Writes that report here, not to standard error.", line.stats_file),
       text_flag("run-pass", "PASS", "Runs one pass on IR or machine text, and writes the same kind.", line.run_pass),
       driver::switch_flag("help", "Prints this text.", wants_help), driver::switch_flag("h", "The same.", wants_help),
       driver::switch_flag("version", "Prints the version.", wants_version)});
  driver::Flags all = compiling;
  std::ranges::copy(inspecting, std::back_inserter(all));

  const absl::StatusOr<driver::Arguments> arguments = driver::apply_flags(all, {argv + 1, argv + argc});
  if (!arguments.ok()) return arguments.status();
  line.answer = wants_help      ? help_text(compiling, inspecting)
                : wants_version ? absl::StrCat("isel (gcn-isel) ", version(), "\n")
                                : arguments->list;
  if (!line.answer.empty()) return line;
  line.inputs = arguments->operands;
  if (line.inputs.empty())
    return absl::InvalidArgumentError("expected an input file, or '-' for standard input; -help says more");
  if (!line.run_pass.empty() && line.inputs.size() + line.libraries.size() != 1)
    return absl::InvalidArgumentError("-run-pass takes one input file, and no library");
  if (line.output.empty()) line.output = default_output(line);
  if (line.options.threads == 0) line.options.threads = std::thread::hardware_concurrency();
  if (!line.stats_file.empty() && line.stats == Stats::None) line.stats = Stats::Text;
  line.options.count_rules = line.stats != Stats::None;
  return line;
}

}  // namespace gcnisel::tools
