#include "isel/rules/main.h"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "isel/rules/generate/generate.h"
#include "isel/rules/reader.h"

ABSL_FLAG(std::vector<std::string>, sources, {}, "the rule files to generate code for");
ABSL_FLAG(std::vector<std::string>, imports, {}, "files whose declarations are visible too");
ABSL_FLAG(std::vector<std::string>, generic, {}, "those of the files whose nodes belong to dag::Op itself");
ABSL_FLAG(bool, nodes, false, "write the header of the declared nodes, not the matchers");
ABSL_FLAG(std::string, header, "", "the header that the output includes");
ABSL_FLAG(std::string, cpp_namespace, "", "the namespace of the output");
ABSL_FLAG(std::string, context, "", "the class that rules call");
ABSL_FLAG(std::string, output, "/dev/stdout", "the file to write");

namespace gcnisel::rules {
namespace {

bool read_files(const std::vector<std::string>& paths, bool imported, std::vector<SourceFile>& files) {
  const std::vector<std::string> generic = absl::GetFlag(FLAGS_generic);
  for (const std::string& path : paths) {
    std::ifstream in(path);
    if (!in) {
      std::cerr << path << ": error: cannot read the file\n";
      return false;
    }
    files.push_back({path, {std::istreambuf_iterator(in), {}}, imported, std::ranges::count(generic, path) > 0});
  }
  return true;
}

}  // namespace

int run_rule_compiler(int argc, char** argv, std::span<const machine::InstrInfo> instructions) {
  absl::ParseCommandLine(argc, argv);
  std::vector<SourceFile> files;
  if (!read_files(absl::GetFlag(FLAGS_imports), true, files) ||
      !read_files(absl::GetFlag(FLAGS_sources), false, files)) {
    return 1;
  }

  const bool nodes = absl::GetFlag(FLAGS_nodes);
  const OutputOptions options{absl::GetFlag(FLAGS_header), absl::GetFlag(FLAGS_cpp_namespace),
                              absl::GetFlag(FLAGS_context)};
  Errors errors;
  const Program program =
      read_program(files, instructions, nodes ? Reading::Declarations : Reading::Everything, errors);
  const std::string code = nodes ? generate_nodes(program, options) : generate_matchers(program, options, errors);
  for (const std::string& line : errors.lines()) std::cerr << line << '\n';
  if (!errors.empty()) return 1;

  const std::string path = absl::GetFlag(FLAGS_output);
  if (!(std::ofstream(path) << code << std::flush)) {
    std::cerr << path << ": error: cannot write the file\n";
    return 1;
  }
  return 0;
}

}  // namespace gcnisel::rules
