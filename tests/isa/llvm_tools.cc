#include "tests/isa/llvm_tools.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "absl/strings/str_cat.h"

namespace gcnisel::testing {

std::string run_tool(const std::string& command, const std::string& input) {
  const char* temporary = std::getenv("TEST_TMPDIR");
  std::string folder = temporary != nullptr ? temporary : "/tmp";
  std::ofstream(folder + "/tool_input") << input;
  std::string line = absl::StrCat("cd '", folder, "' && (", command, ") < tool_input");
  std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(line.c_str(), "r"), pclose);
  std::string output;
  char chunk[4096];
  while (size_t size = pipe ? std::fread(chunk, 1, sizeof chunk, pipe.get()) : 0) output.append(chunk, size);
  return output;
}

}  // namespace gcnisel::testing
