#include "tools/command_line.h"

#include <getopt.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "gcnisel/compiler.h"
#include "target/amdgpu/pipeline.h"
#include "target/amdgpu/request.h"

namespace gcnisel::tools {
namespace {

constexpr const char* kHelp = R"(Compiles LLVM IR text to code for AMD GCN and CDNA GPUs.

usage: isel [OPTION...] FILE.ll|-

  -mcpu=GPU                    The GPU; -mcpu=help lists them. Default: the file's "target-cpu", else gfx900.
  -mtriple=TRIPLE              Accepted if it is amdgcn-amd-amdhsa.
  -filetype=asm|obj|hsaco|dot  Assembly (the default), a relocatable object, a loadable code object, or the DAG.
  -o FILE|-                    The output. Default: FILE.o or FILE.hsaco for an object, else standard output.
  -O0 .. -O3                   -O0 leaves out the optimisations on IR; the others are alike.
  -jN                          Compile up to N functions at once. Default: one for each core.
  -min-waves=N                 Keep each kernel to the registers that allow N waves on a SIMD.
  -max-vgprs=N, -max-sgprs=N   Keep each kernel to so many registers.

To see what happened ("help" in place of a pass or a rule lists them):
  -explain                     Comment each instruction with its line of IR and the rules that made it.
  -stats[=text|json]           Report each kernel's resources, and how often each rule fired.
  -stats-file=FILE|-           Write that report here, not to standard error.
  -time-passes                 Report where the time went.
  -print-after=PASS|all        Print each function after these passes.
  -stop-after=PASS             Write each function as this pass leaves it.
  -disable-rule=RULE           Never apply these rules.
  -disable-pass=PASS           Leave out these passes.
  -verify-each                 Check each function after each pass.
  -run-pass=PASS               Run one pass on IR or machine text, and write the resulting text.

  -help, -version
)";

constexpr option kLongOptions[] = {
    {"mcpu", required_argument, nullptr, 0},
    {"mtriple", required_argument, nullptr, 0},
    {"filetype", required_argument, nullptr, 0},
    {"min-waves", required_argument, nullptr, 0},
    {"max-vgprs", required_argument, nullptr, 0},
    {"max-sgprs", required_argument, nullptr, 0},
    {"explain", no_argument, nullptr, 0},
    {"stats", optional_argument, nullptr, 0},
    {"stats-file", required_argument, nullptr, 0},
    {"time-passes", no_argument, nullptr, 0},
    {"print-after", required_argument, nullptr, 0},
    {"stop-after", required_argument, nullptr, 0},
    {"disable-rule", required_argument, nullptr, 0},
    {"disable-pass", required_argument, nullptr, 0},
    {"verify-each", no_argument, nullptr, 0},
    {"run-pass", required_argument, nullptr, 0},
    {"help", no_argument, nullptr, 0},
    {"version", no_argument, nullptr, 0},
    {},
};

template <typename... Parts>
absl::Status refuse(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// The values that an option takes, one on each line. Empty if it has no list.
std::string list_values(std::string_view name) {
  std::string text;
  if (name == "mcpu") {
    for (const amdgpu::Gpu& gpu : amdgpu::all_gpus()) {
      text += gpu.name;
      for (const std::string_view code_name : gpu.code_names) {
        if (!code_name.empty()) (text += ' ') += code_name;
      }
      text += '\n';
    }
  } else if (name == "disable-rule") {
    for (const dag::RuleInfo* rule : amdgpu::all_rules()) {
      absl::StrAppend(&text, std::string(rule->name), " (", std::string(rule->file), ":", rule->line, ")\n");
    }
  } else if (name == "disable-pass" || name == "print-after" || name == "stop-after") {
    for (const std::string_view pass :
         name == "disable-pass" ? amdgpu::optional_pass_names() : amdgpu::all_pass_names()) {
      (text += pass) += '\n';
    }
  }
  return text;
}

absl::Status apply(const std::string& name, const std::string& value, CommandLine& line) {
  if (std::string list = value == "help" ? list_values(name) : ""; !list.empty()) {
    line.answer = std::move(list);
  } else if (name == "help" || name == "h") {
    line.answer = kHelp;
  } else if (name == "version") {
    line.answer = absl::StrCat("isel (gcn-isel) ", version(), "\n");
  } else if (name == "o") {
    line.output = value;
  } else if (name == "run-pass") {
    line.run_pass = value;
  } else if (name == "stats") {
    if (!value.empty() && value != "text" && value != "json") return refuse("-stats takes text or json");
    line.stats = value == "json" ? Stats::Json : Stats::Text;
  } else if (name == "stats-file") {
    line.stats_file = value;
  } else if (const std::string error = set_option(line.options, "-" + name + "=" + value); !error.empty()) {
    return refuse(error);
  }
  return absl::OkStatus();
}

// As in llc, an object that has no name goes beside its source.
std::string default_output(const CommandLine& line) {
  const FileType type = line.options.file_type;
  if (type == FileType::Assembly || type == FileType::Dot || line.input == "-" || !line.run_pass.empty()) return "-";
  const std::string stem = line.input.ends_with(".ll") ? line.input.substr(0, line.input.size() - 3) : line.input;
  return stem + (type == FileType::Relocatable ? ".o" : ".hsaco");
}

}  // namespace

absl::StatusOr<CommandLine> parse_command_line(int argc, char** argv) {
  CommandLine line;
  line.options.threads = 0;
  int index = 0;
  for (int letter = 0; (letter = getopt_long_only(argc, argv, ":o:O:j:h", kLongOptions, &index)) != -1;) {
    if (letter == ':') return refuse("'", argv[optind - 1], "' needs a value");
    if (letter == '?') return refuse("unknown option '", argv[optind - 1], "'; -help lists them");
    const std::string name = letter == 0 ? kLongOptions[index].name : std::string(1, static_cast<char>(letter));
    const char* value = optarg == nullptr ? "" : optarg + (*optarg == '=');
    if (absl::Status status = apply(name, value, line); !status.ok()) return status;
  }
  if (!line.answer.empty()) return line;
  if (optind + 1 != argc) return refuse("expected one input file, or '-' for standard input; -help says more");
  line.input = argv[optind];
  if (line.output.empty()) line.output = default_output(line);
  if (line.options.threads == 0) line.options.threads = std::thread::hardware_concurrency();
  if (!line.stats_file.empty() && line.stats == Stats::None) line.stats = Stats::Text;
  line.options.count_rules = line.stats != Stats::None;
  return line;
}

}  // namespace gcnisel::tools
