#include "tools/command_line.h"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::tools {
namespace {

constexpr const char* kVersion = "isel (gcn-isel) 0.1.0\n";

constexpr const char* kHelp = R"(Compiles LLVM IR text to code for AMD GCN and CDNA GPUs.

usage: isel [OPTION...] FILE.ll|-

  -mcpu=GPU                The GPU; -mcpu=help lists them. Default: the file's "target-cpu", else gfx900.
  -mtriple=TRIPLE          Accepted if it is amdgcn-amd-amdhsa.
  -filetype=asm|obj|hsaco  Assembly (the default), a relocatable object, or a loadable code object.
  -o FILE|-                The output. Default: standard output for assembly, else FILE.o or FILE.hsaco.
  -O0 .. -O3               -O0 leaves out the optimisations on IR; the others are alike.
  -jN                      Compile up to N functions at once. Default: one for each core.
  -time-passes             Report where the time went.
  -print-after=PASS|all    Print each function after these passes; -print-after=help lists them.
  -verify-each             Check each function after each pass.
  -run-pass=PASS           Run one pass on IR or machine text, and write the resulting text.
  -help, -version
)";

enum LongOption : int {
  kMcpu = 256,
  kTriple,
  kFileType,
  kTime,
  kPrint,
  kVerify,
  kRunPass,
  kHelpOption,
  kVersionOption
};

constexpr option kLongOptions[] = {
    {"mcpu", required_argument, nullptr, kMcpu},         {"mtriple", required_argument, nullptr, kTriple},
    {"filetype", required_argument, nullptr, kFileType}, {"time-passes", no_argument, nullptr, kTime},
    {"print-after", required_argument, nullptr, kPrint}, {"verify-each", no_argument, nullptr, kVerify},
    {"run-pass", required_argument, nullptr, kRunPass},  {"help", no_argument, nullptr, kHelpOption},
    {"version", no_argument, nullptr, kVersionOption},   {},
};

constexpr std::array<std::string_view, 3> kFileTypes = {"asm", "obj", "hsaco"};

template <typename... Parts>
absl::Status refuse(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string list_gpus() {
  std::string text;
  for (const amdgpu::Gpu& gpu : amdgpu::all_gpus()) {
    text += gpu.name;
    for (const std::string_view name : gpu.code_names) {
      if (!name.empty()) (text += ' ') += name;
    }
    text += '\n';
  }
  return text;
}

absl::Status add_printed_passes(const std::string& list, CommandLine& line) {
  const std::vector<std::string_view> known = amdgpu::all_pass_names();
  for (const std::string& name : std::vector<std::string>(absl::StrSplit(list, ','))) {
    if (name == "help") {
      for (const std::string_view pass : known) (line.answer += pass) += '\n';
    } else if (name != "all" && std::ranges::count(known, name) == 0) {
      return refuse("unknown pass '", name, "'; -print-after=help lists them");
    }
    line.options.print_after.push_back(name);
  }
  return absl::OkStatus();
}

absl::Status apply(int id, const std::string& value, CommandLine& line) {
  amdgpu::CompileOptions& options = line.options;
  switch (id) {
    case 'o': line.output = value; break;
    case 'O':
      if (value.size() != 1 || value[0] < '0' || value[0] > '3') return refuse("-O takes 0, 1, 2 or 3");
      options.optimize = value != "0";
      break;
    case 'j':
      if (!absl::SimpleAtoi(value, &options.threads) || options.threads == 0)
        return refuse("-j takes a positive number");
      break;
    case kMcpu:
      options.gpu = value;
      if (value != "help") return amdgpu::find_gpu(value).status();
      line.answer = list_gpus();
      break;
    case kTriple:
      if (value == "amdgcn" || (value.starts_with("amdgcn-") && value.find("-amdpal") == std::string::npos &&
                                value.find("-mesa3d") == std::string::npos)) {
        break;
      }
      return refuse("cannot compile for '", value, "'; the only target is amdgcn-amd-amdhsa");
    case kFileType: {
      const auto* type = std::ranges::find(kFileTypes, value);
      if (type == kFileTypes.end()) return refuse("-filetype takes asm, obj or hsaco");
      options.file_type = static_cast<amdgpu::FileType>(type - kFileTypes.begin());
      break;
    }
    case kTime: options.time_passes = true; break;
    case kPrint: return add_printed_passes(value, line);
    case kVerify: options.verify_each = true; break;
    case kRunPass: line.run_pass = value; break;
    default: line.answer = id == kVersionOption ? kVersion : kHelp;
  }
  return absl::OkStatus();
}

// As in llc, an object that has no name goes beside its source.
std::string default_output(const CommandLine& line) {
  if (line.options.file_type == amdgpu::FileType::Assembly || line.input == "-" || !line.run_pass.empty()) return "-";
  const std::string stem = line.input.ends_with(".ll") ? line.input.substr(0, line.input.size() - 3) : line.input;
  return stem + (line.options.file_type == amdgpu::FileType::Relocatable ? ".o" : ".hsaco");
}

}  // namespace

absl::StatusOr<CommandLine> parse_command_line(int argc, char** argv) {
  CommandLine line;
  line.options.threads = 0;
  for (int id = 0; (id = getopt_long_only(argc, argv, ":o:O:j:h", kLongOptions, nullptr)) != -1;) {
    if (id == ':') return refuse("'", argv[optind - 1], "' needs a value");
    if (id == '?') return refuse("unknown option '", argv[optind - 1], "'; -help lists them");
    const char* value = optarg == nullptr ? "" : optarg + (*optarg == '=');
    if (absl::Status status = apply(id, value, line); !status.ok()) return status;
  }
  if (!line.answer.empty()) return line;
  if (optind + 1 != argc) return refuse("expected one input file, or '-' for standard input; -help says more");
  line.input = argv[optind];
  if (line.output.empty()) line.output = default_output(line);
  if (line.options.threads == 0) line.options.threads = std::thread::hardware_concurrency();
  return line;
}

}  // namespace gcnisel::tools
