#include "tests/golden/golden.h"

#include <gtest/gtest.h>

#include "tools/files.h"

namespace gcnisel::golden {
namespace {

TEST(Golden, EveryFileHoldsTheCurrentOutput) {
  const std::vector<std::string> paths = find_files();
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    const std::string text = tools::read_file(path).value();
    EXPECT_NE(text.find("\n; EXPECT "), std::string::npos) << path << " expects nothing";
    EXPECT_EQ(text, with_current_expectations(path, text)) << path << " differs. If that is right, run ./dev refresh.";
  }
}

}  // namespace
}  // namespace gcnisel::golden
