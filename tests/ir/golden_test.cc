// Runs the cases in cases/*.txt. Each is a line "=== STEPS: what it shows", the input, a line "---", and the whole
// output, which is the module or the error. The steps are passes, or one of:
//   read      nothing more
//   prepare   all passes; "prepare-O0" only those that correctness needs
//   analyse   the same as prepare-O0, with the results of the analyses in comments
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "ir/text/printer.h"
#include "ir/text/reader.h"
#include "ir/verifier.h"
#include "target/amdgpu/dialect/dialect.h"
#include "tests/ir/promises.h"

namespace gcnisel::ir {
namespace {

std::string comment_on(const PreparedFunction& prepared, ValueId id) {
  const Value& value = prepared.function[id];
  std::string comment = prepared.uniformity.is_divergent(id) && value.op != Op::Store ? " divergent" : "";
  if (accesses_memory(value.op)) absl::StrAppend(&comment, " object ", value.access.object);
  if (value.op == Op::Load && value.access.has(kNeverWritten)) comment += " never-written";
  return comment.empty() ? "" : "  ;" + comment;
}

std::string print_with_analyses(const Module& module, const PreparedFunction& prepared) {
  std::vector<std::string> lines = absl::StrSplit(print(module, prepared.function), '\n');
  auto line = lines.begin();
  for (BlockId block = 0; block < prepared.function.num_blocks(); ++block) {
    ++line;
    if (prepared.layout.is_header(block)) {
      *line += prepared.uniformity.is_divergent_loop(prepared.layout.blocks[block].loop) ? "  ; divergent loop"
                                                                                         : "  ; uniform loop";
    }
    for (ValueId id : prepared.function.instructions(block)) *++line += comment_on(prepared, id);
  }
  return absl::StrJoin(lines, "\n");
}

// Changes the module, or for "analyse" adds to `analysed`.
absl::Status run_step(const std::string& step, Module& module, std::string& analysed) {
  const bool is_whole = step.starts_with("prepare") || step == "analyse";
  VerifyEach observer(module);
  PrepareOptions options;
  options.optimize = step != "prepare-O0" && step != "analyse";
  options.atomics = common_atomics();
  options.observer = &observer;
  Preparer preparer;
  std::deque<Function> results = module.functions;
  for (Function& function : results) {
    if (!is_emitted(function)) continue;
    absl::Status status =
        is_whole ? preparer.prepare(module, function, options) : preparer.run_pass(step, module, function, options);
    if (!status.ok()) return status;
    EXPECT_EQ(is_whole ? find_broken_promise(module, preparer.result()) : "", "");
    if (step == "analyse") analysed += print_with_analyses(module, preparer.result());
    function = preparer.result().function;
  }
  module.functions = results;
  return verify(module);
}

// Without the lines that every module has.
std::string essentials(const std::string& printed) {
  std::string text;
  for (absl::string_view line : absl::StrSplit(printed, '\n', absl::SkipEmpty())) {
    const bool declares_intrinsic = absl::StartsWith(line, "declare") && absl::StrContains(line, "@llvm.");
    if (!absl::StartsWith(line, "target triple") && !declares_intrinsic) absl::StrAppend(&text, line, "\n");
  }
  return text;
}

std::string run_case(const std::string& steps, const std::string& input) {
  absl::StatusOr<Module> module = read_module({"case.ll", input}, amdgpu::dialect());
  absl::Status status = module.status();
  std::string analysed;
  for (absl::string_view step : absl::StrSplit(steps, ' ')) {
    if (status.ok() && step != "read") status = run_step(std::string(step), *module, analysed);
  }
  EXPECT_NE(status.code(), absl::StatusCode::kInternal) << status;
  if (!status.ok()) return absl::StrCat(status.message(), "\n");

  const std::string printed = print(*module);
  const absl::Status again = read_module({"printed.ll", printed}, amdgpu::dialect()).status();
  EXPECT_TRUE(again.ok()) << again;
  if (steps == "read") {
    const std::string loose = absl::StrReplaceAll(input, {{"\n  ", "\r\n\t"}, {" {\n", "\r\n{\r\n"}, {"\n", "\r\n"}});
    const absl::StatusOr<Module> same = read_module({"loose.ll", loose.substr(0, loose.size() - 2)}, amdgpu::dialect());
    EXPECT_EQ(same.ok() ? print(*same) : same.status().ToString(), printed);
  }
  return analysed.empty() ? essentials(printed) : analysed;
}

class GoldenTest : public testing::TestWithParam<const char*> {};

TEST_P(GoldenTest, Matches) {
  const std::string path = absl::StrCat("tests/ir/cases/", GetParam(), ".txt");
  std::stringstream text;
  text << "\n" << std::ifstream(path).rdbuf();
  const std::vector<std::string> cases = absl::StrSplit(text.str(), "\n=== ", absl::SkipEmpty());
  ASSERT_FALSE(cases.empty());

  const char* workspace =
      std::getenv("REFRESH_GOLDENS") != nullptr ? std::getenv("BUILD_WORKSPACE_DIRECTORY") : nullptr;
  std::vector<std::string> refreshed;
  for (const std::string& whole : cases) {
    const size_t body = whole.find('\n') + 1;
    const size_t divider = whole.find("\n---") + 1;
    SCOPED_TRACE(whole.substr(0, body));
    const std::string output = run_case(whole.substr(0, whole.find(':')), whole.substr(body, divider - body));
    refreshed.push_back(absl::StrCat("=== ", whole.substr(0, divider), "---\n", output));
    if (workspace != nullptr) continue;
    EXPECT_EQ("=== " + whole, refreshed.back());
  }
  if (workspace != nullptr) std::ofstream(std::filesystem::path(workspace) / path) << absl::StrJoin(refreshed, "\n");
}

INSTANTIATE_TEST_SUITE_P(Files, GoldenTest,
                         testing::Values("reader", "errors", "import", "lower", "calls", "shape", "scalar", "memory",
                                         "loops", "analyses"),
                         [](const auto& info) { return std::string(info.param); });

// Inputs that are too large or too odd for a text file of cases.

std::string repeat(const std::string& piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text += absl::StrReplaceAll(piece, {{"THIS", absl::StrCat(i)}, {"NEXT", absl::StrCat(i + 1)}});
  return text;
}

std::string headline(const std::string& input) {
  const std::string output = run_case("prepare", input);
  EXPECT_LT(output.size(), 600);
  return output.substr(0, output.find('\n'));
}

TEST(Limits, Nesting) {
  EXPECT_EQ(headline("@g = global " + repeat("{", 1'000'000)), "case.ll:1:13: error: '{' is never closed");
  EXPECT_EQ(headline("@g = global " + repeat("{", 1'000'000) + repeat("}", 1'000'000) + " undef"),
            "case.ll:1:77: error: types and constants may be nested at most 64 deep");
  EXPECT_EQ(headline("@g = global i8 " + repeat("add (i8 1, i8 ", 100'000) + "1" + repeat(")", 100'000)),
            "case.ll:1:912: error: types and constants may be nested at most 64 deep");
  EXPECT_EQ(headline(repeat("%tTHIS = type { %tNEXT }\n", 1000) + "%t1000 = type i8"),
            "case.ll:65:13: error: types and constants may be nested at most 64 deep");
  EXPECT_EQ(headline(repeat("%tTHIS = type %tNEXT\n", 1000) + "%t1000 = type i8"),
            "case.ll:65:13: error: types and constants may be nested at most 64 deep");
}

TEST(Limits, LoopDepth) {
  const std::string entries = repeat("br label %hTHIS\nhTHIS:\n", 300);
  std::string latches;
  for (int i = 299; i >= 0; --i) absl::StrAppend(&latches, "br i1 %c, label %h", i, ", label %x", i, "\nx", i, ":\n");
  EXPECT_EQ(headline("define void @f(i1 %c) {\n" + entries + latches + "ret void\n}"),
            "case.ll:516:1: error: loops may be nested at most 256 deep");
}

TEST(Limits, Inlining) {
  const std::string doubling =
      repeat("define void @fTHIS() {\ncall void @fNEXT()\ncall void @fNEXT()\nret void\n}\n", 60);
  EXPECT_EQ(headline(doubling + "define void @f60() {\nret void\n}"),
            "case.ll:2:1: error: inlining adds more than 2000000 values to 'f0'");
}

TEST(Limits, ValuesTimesExits) {
  const std::string values = repeat("%vTHIS = load volatile i32, ptr %p\n", 2000);
  const std::string exits = repeat("br i1 %vc, label %end, label %xTHIS\nxTHIS:\nstore i8 0, ptr %p\n", 2000);
  const std::string uses = repeat("store i32 %vTHIS, ptr %p\n", 2000);
  EXPECT_EQ(headline("define void @f(i1 %vc, ptr %p) {\nbr label %loop\nloop:\n" + values + exits +
                     "br label %loop\nend:\n" + uses + "ret void\n}"),
            "case.ll:4:1: error: too many values leave this loop through too many exits");
}

TEST(Limits, Bitcode) {
  EXPECT_EQ(run_case("read", std::string("BC\xc0\xde\x35\x14\0\0", 8)),
            "case.ll: error: this is LLVM bitcode, and only text is read\n"
            "  help: convert it with llvm-dis\n");
}

}  // namespace
}  // namespace gcnisel::ir
