// Rewrites the EXPECT blocks of all golden files.

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "tests/golden/golden.h"
#include "tools/files.h"

int main() {
  if (const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY")) std::filesystem::current_path(workspace);
  for (const std::string& path : gcnisel::golden::find_files()) {
    const std::string before = gcnisel::tools::read_file(path).value();
    const std::string after = gcnisel::golden::with_current_expectations(path, before);
    if (after == before) continue;
    const absl::Status status = gcnisel::tools::write_file(path, after);
    std::cout << (status.ok() ? "refreshed " + path : status.ToString()) << '\n';
    if (!status.ok()) return 1;
  }
  return 0;
}
