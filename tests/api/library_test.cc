#include <gmock/gmock.h>
#include <xmmintrin.h>

#include <cfenv>

#include "gcnisel/compiler.h"
#include "gcnisel/gcnisel.h"
#include "gcnisel/simulator.h"
#include "tests/api/inputs.h"

namespace gcnisel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Library, CompilesAndRunsInMemory) {
  const Result result =
      Compiler().compile(Module::parse(many_kernels(4)), {.gpu = "fiji", .file_type = FileType::CodeObject});
  ASSERT_TRUE(result.ok());
  EXPECT_EQ(result.gpu, "gfx803");
  ASSERT_EQ(result.kernels.size(), 4);
  EXPECT_EQ(result.kernels[3].name, "k3");

  std::vector<int> data = {1, 2, 3};
  KernelLaunch launch{"k3", {3, 1, 1}, {64, 1, 1}, {LaunchArgument::buffer(data)}};
  const Simulation run = simulate(result.output, launch);
  EXPECT_EQ(run.error, "");
  EXPECT_EQ(run.instructions, result.kernels[3].instructions);
  EXPECT_THAT(data, ElementsAre(6, 9, 12));

  launch.grid[0] = 64;
  EXPECT_THAT(simulate(result.output, launch).error, StartsWith("k3"));
  EXPECT_THAT(data, ElementsAre(6, 9, 12));
  EXPECT_FALSE(simulate("no object", launch).ok());
}

TEST(Library, AnErrorIsAValueWithItsPlace) {
  const Module module = Module::parse("define void @f() {\r\n\tfly\r\n}", "a:1: b.ll");
  ASSERT_FALSE(module.ok());
  EXPECT_EQ(module.error()->file, "a:1: b.ll");
  EXPECT_EQ(module.error()->line, 2);
  EXPECT_EQ(module.error()->column, 2);
  EXPECT_EQ(module.error()->text, "a:1: b.ll:2:2: error: " + module.error()->message + "\n\tfly\n\t^");
  const Result result = Compiler().compile(module);
  EXPECT_FALSE(result.ok());
  EXPECT_EQ(result.diagnostics.at(0).text, module.error()->text);
}

TEST(Library, ABadOptionIsAnErrorWithoutAPlace) {
  const Result result = Compiler().compile(Module::parse(many_kernels(1)), {.gpu = "gfx9000"});
  EXPECT_FALSE(result.ok());
  EXPECT_EQ(result.diagnostics.at(0).line, 0);
  EXPECT_THAT(result.diagnostics.at(0).message, HasSubstr("gfx9000"));
  EXPECT_FALSE(Compiler().compile(Module::parse(""), {.file_type = static_cast<FileType>(9)}).ok());
}

TEST(Library, AWarningLeavesTheResultOk) {
  const Result result = Compiler().compile(Module::parse(many_kernels(1)), {.min_waves = 11});
  EXPECT_TRUE(result.ok());
  EXPECT_EQ(result.diagnostics.at(0).severity, Severity::Warning);
  EXPECT_EQ(result.diagnostics.at(0).line, 2);
}

TEST(Library, TheCallersFloatModeChangesNothingAndIsKept) {
  const std::string text = R"(define <2 x double> @f() {
  %third = fdiv double 1.0, 3.0
  %tiny = fmul double 0x0000000000000003, 2.0
  %a = insertelement <2 x double> poison, double %third, i32 0
  %b = insertelement <2 x double> %a, double %tiny, i32 1
  ret <2 x double> %b
})";
  const std::string expected = Compiler().compile(Module::parse(text)).output;
  constexpr unsigned kFlushDenormals = 0x8040;
  std::fesetround(FE_UPWARD);
  _mm_setcsr(_mm_getcsr() | kFlushDenormals);
  const std::string found = Compiler().compile(Module::parse(text)).output;
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(_mm_getcsr() & kFlushDenormals, kFlushDenormals);
  std::fesetenv(FE_DFL_ENV);
  EXPECT_THAT(expected, HasSubstr("0x3fd55555"));
  EXPECT_EQ(found, expected);
}

TEST(Library, AMovedCompilerStillWorks) {
  const Module module = Module::parse(many_kernels(1));
  Compiler first;
  const std::string expected = first.compile(module).output;
  Compiler second = std::move(first);
  EXPECT_EQ(second.compile(module).output, expected);
  EXPECT_EQ(first.compile(module).output, expected);  // NOLINT(bugprone-use-after-move)
}

TEST(CLibrary, GivesTheSameCodeAndRunsIt) {
  const std::string text = many_kernels(3);
  const char* const options[] = {"-mcpu=gfx90a", "--filetype=hsaco", "-j2"};
  gcnisel_compiler* compiler = gcnisel_compiler_create();
  gcnisel_result* result = gcnisel_compile(compiler, nullptr, text.data(), text.size(), options, 3);
  gcnisel_compiler_destroy(compiler);
  const Result expected = Compiler().compile(Module::parse(text), {.gpu = "gfx90a", .file_type = FileType::CodeObject});
  size_t size = 0;
  const char* code = gcnisel_result_output(result, &size);
  EXPECT_EQ(std::string(code, size), expected.output);
  EXPECT_EQ(gcnisel_result_kernel(result, 2)->sgprs, expected.kernels[2].sgprs);
  EXPECT_EQ(gcnisel_result_kernel(result, 3), nullptr);
  EXPECT_EQ(gcnisel_result_diagnostic(result, 0), nullptr);

  const uint32_t sizes[] = {2, 1, 1};
  int data[] = {10, 20};
  gcnisel_launch* launch = gcnisel_launch_create("k2", sizes, sizes);
  EXPECT_THAT(gcnisel_launch_run(launch, code, size), HasSubstr("takes 1 arguments"));
  gcnisel_launch_add_buffer(launch, data, sizeof data);
  EXPECT_EQ(gcnisel_launch_run(launch, code, size), nullptr);
  EXPECT_THAT(data, ElementsAre(22, 42));
  EXPECT_GT(gcnisel_launch_cycles(launch), gcnisel_launch_instructions(launch));
  gcnisel_launch_set_max_instructions(launch, 1);
  EXPECT_NE(gcnisel_launch_run(launch, code, size), nullptr);
  gcnisel_launch_destroy(launch);
  gcnisel_result_destroy(result);
}

TEST(CLibrary, MisuseIsAnError) {
  gcnisel_compiler* compiler = gcnisel_compiler_create();
  const auto error_of = [&](const char* text, size_t size, const char* option) {
    gcnisel_result* result = gcnisel_compile(compiler, "t.ll", text, size, &option, 1);
    std::string message = gcnisel_result_ok(result) ? "none" : gcnisel_result_diagnostic(result, 0)->text;
    gcnisel_result_destroy(result);
    return message;
  };
  EXPECT_EQ(error_of(nullptr, 0, "-O0"), "none");
  EXPECT_EQ(error_of(nullptr, 5, "-O0"), "error: the text is a null pointer");
  EXPECT_EQ(error_of("", 0, nullptr), "error: an option is a null pointer");
  EXPECT_EQ(error_of("", 0, "-fast"), "error: unknown option '-fast'");
  EXPECT_THAT(error_of("", 0, ""), HasSubstr("must start with a dash"));
  EXPECT_THAT(error_of("x", 1, "-O2"), StartsWith("t.ll:1:1: error: "));
  gcnisel_compiler_destroy(compiler);

  EXPECT_FALSE(gcnisel_result_ok(gcnisel_compile(nullptr, nullptr, "", 0, nullptr, 0)));
  EXPECT_STREQ(gcnisel_result_diagnostic(nullptr, 0)->message, "out of memory");
  gcnisel_launch* launch = gcnisel_launch_create(nullptr, nullptr, nullptr);
  EXPECT_THAT(gcnisel_launch_run(launch, nullptr, 0), HasSubstr("null pointer"));
  gcnisel_launch_destroy(launch);
}

}  // namespace
}  // namespace gcnisel
