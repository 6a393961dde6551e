// Runs commands in the test's own temporary directory.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "tools/files.h"

namespace gcnisel {

struct Outcome {
  int status = 0;
  std::string out;
  std::string errors;
};

inline void put_file(const std::string& name, const std::string& contents) {
  ASSERT_TRUE(tools::write_file(testing::TempDir() + name, contents).ok());
}

inline std::string get_file(const std::string& name) {
  return tools::read_file(testing::TempDir() + name).value_or("no such file");
}

inline Outcome run(const std::string& command, const std::string& input = "") {
  put_file("stdin", input);
  const int status =
      // NOLINTNEXTLINE(bugprone-command-processor): running the tests' own commands is the point.
      std::system(("cd '" + testing::TempDir() + "' && (" + command + ") <stdin >stdout 2>stderr").c_str());
  return {WEXITSTATUS(status), get_file("stdout"), get_file("stderr")};
}

// Of a command that must succeed without a word of complaint.
inline std::string output_of(const std::string& command, const std::string& input = "") {
  const Outcome outcome = run(command, input);
  EXPECT_EQ(outcome.status, 0) << command;
  EXPECT_EQ(outcome.errors, "") << command;
  return outcome.out;
}

}  // namespace gcnisel
