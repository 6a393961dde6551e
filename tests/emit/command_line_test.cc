#include <gmock/gmock.h>

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "tests/support/shell.h"

namespace gcnisel {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

std::string isel(const std::string& arguments) {
  return absl::StrCat(std::filesystem::absolute("tools/isel").string(), " ", arguments);
}

std::string kernel(const std::string& name, const std::string& attributes = "") {
  return absl::StrCat("define amdgpu_kernel void @", name, "(ptr addrspace(1) %p) ", attributes, " {\n  store i32 ",
                      name.size(), ", ptr addrspace(1) %p\n  ret void\n}\n");
}

TEST(CommandLine, AnswersQuestions) {
  EXPECT_THAT(output_of(isel("-help")), HasSubstr("-filetype=asm|obj|hsaco|dot"));
  EXPECT_THAT(output_of(isel("--version")), StartsWith("isel (gcn-isel) "));
  EXPECT_EQ(output_of(std::filesystem::absolute("tools/gcnsim").string() + " -version | cut -d' ' -f2-"),
            output_of(isel("-version | cut -d' ' -f2-")));
  EXPECT_THAT(output_of(isel("-mcpu=help")), ContainsRegex("gfx803 .*fiji"));
  EXPECT_THAT(output_of(isel("-print-after=help")), HasSubstr("\nmerge-nops\n"));
}

TEST(CommandLine, RefusesBadOptions) {
  put_file("k.ll", kernel("k"));
  const std::pair<const char*, const char*> cases[] = {
      {"", "expected an input file"},
      {"-run-pass=simplify k.ll k.ll", "takes one input file"},
      {"-quick k.ll", "unknown option '-quick'"},
      {"k.ll -o", "'-o' needs a value"},
      {"-O4 k.ll", "-O takes 0, 1, 2 or 3"},
      {"-j0 k.ll", "-j takes a positive number"},
      {"-filetype=exe k.ll", "-filetype takes"},
      {"-mtriple=x86_64-linux-gnu k.ll", "the only target is amdgcn-amd-amdhsa"},
      {"-mcpu=gfx9000 k.ll", "gfx900"},
      {"-print-after=nothing k.ll", "unknown pass 'nothing'"},
      {"-run-pass=nothing k.ll", "'nothing' is no pass"},
      {"absent.ll", "cannot read 'absent.ll'"},
      {"k.ll -o absent/k.s", "cannot write 'absent/k.s'"},
  };
  for (const auto& [arguments, error] : cases) {
    const Outcome outcome = run(isel(arguments));
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.errors, testing::AllOf(StartsWith("isel: error: "), HasSubstr(error)));
  }
}

TEST(CommandLine, BadInputLeavesTheOutputAlone) {
  put_file("bad.ll", "define void @f() {\n  fly\n}\n");
  put_file("old.s", "old");
  const Outcome outcome = run(isel("bad.ll -o old.s"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, ContainsRegex("^bad.ll:2:3: error: .*\n  fly\n  \\^"));
  EXPECT_EQ(get_file("old.s"), "old");
}

TEST(CommandLine, NeverWritesOverItsInput) {
  put_file("k.ll", kernel("k"));
  output_of("ln -sf k.ll other.ll");
  for (const char* flags : {"-o k.ll", "-o ./other.ll", "-stats -stats-file=k.ll"}) {
    EXPECT_THAT(run(isel(absl::StrCat("k.ll ", flags))).errors, HasSubstr("would destroy the input"));
    EXPECT_EQ(get_file("k.ll"), kernel("k"));
  }
  EXPECT_THAT(run(isel("- -o k.ll <k.ll")).errors, HasSubstr("would destroy the input"));
}

TEST(CommandLine, AnOutputKeepsItsModeAndMayHaveTheLongestName) {
  put_file("k.ll", kernel("k"));
  const std::string compile = isel("k.ll -o " + std::string(255, 'n'));
  EXPECT_EQ(output_of(absl::StrCat("umask 027; ", compile, " && stat -c %a nnn*")), "640\n");
  EXPECT_EQ(output_of(absl::StrCat("chmod 705 nnn*; ", compile, " && stat -c %a nnn*")), "705\n");
}

TEST(CommandLine, ASignalDuringWritingLeavesNoFile) {
  put_file("k.ll", kernel("k"));
  EXPECT_NE(run("mkdir limited; (ulimit -c 0; ulimit -f 1; " + isel("k.ll -o limited/k.s") + ")").status, 0);
  EXPECT_EQ(output_of("ls -A limited"), "");
}

TEST(CommandLine, NamesWhatItGotInPlaceOfText) {
  put_file("k.ll", kernel("k"));
  output_of("iconv -t UTF-16 k.ll >wide.ll && " + isel("-filetype=obj k.ll -o k.o"));
  EXPECT_THAT(run(isel("wide.ll")).errors, StartsWith("wide.ll: error: this text is in UTF-16"));
  output_of("iconv -t UTF-16LE k.ll >unmarked.ll");
  EXPECT_THAT(run(isel("unmarked.ll")).errors, StartsWith("unmarked.ll: error: this text is in UTF-16"));
  EXPECT_THAT(run(isel("k.o")).errors, StartsWith("k.o: error: this is an ELF file"));
}

TEST(CommandLine, RunsOneMachinePass) {
  put_file("nops.mach", "kernel k\nbb0:\n  s_nop 0\n  s_nop 1\n  s_endpgm\n");
  EXPECT_EQ(output_of(isel("-run-pass=merge-nops - <nops.mach")), "kernel k\nbb0:\n  s_nop 2\n  s_endpgm\n");
  put_file("ssa.mach", "kernel k\nbb0:\n  %v0 = v_mov_b32 0\n  s_endpgm\n");
  EXPECT_THAT(run(isel("-run-pass=insert-waits ssa.mach")).errors, ContainsRegex("^ssa.mach:1:1: .*virtual register"));
}

TEST(CommandLine, WritesEachKindOfOutput) {
  put_file("k.ll", kernel("k"));
  const std::string assembly = output_of(isel("k.ll"));
  EXPECT_THAT(assembly, HasSubstr("s_endpgm"));
  EXPECT_EQ(output_of("cat k.ll | " + isel("-O3 -mtriple=amdgcn-amd-amdhsa -verify-each - -o -")), assembly);
  EXPECT_THAT(output_of(isel("-O0 -filetype=obj k.ll && llvm-readelf-22 -h k.o")), HasSubstr("REL ("));
  EXPECT_THAT(output_of(isel("-filetype=hsaco k.ll && llvm-readelf-22 -h k.hsaco")), HasSubstr("DYN ("));
  EXPECT_EQ(output_of("here=$PWD; cd /; BUILD_WORKING_DIRECTORY=$here " + isel("k.ll")), assembly);
}

TEST(CommandLine, ChoosesTheGpu) {
  put_file("k.ll", kernel("k"));
  put_file("fiji.ll", kernel("k", R"("target-cpu"="gfx803")"));
  EXPECT_THAT(output_of(isel("k.ll")), HasSubstr("amdhsa--gfx900\""));
  EXPECT_THAT(output_of(isel("-mcpu=gfx90a:xnack- k.ll")), HasSubstr("amdhsa--gfx90a:xnack-\""));
  EXPECT_THAT(output_of(isel("fiji.ll")), HasSubstr("amdhsa--gfx803\""));
  EXPECT_THAT(output_of(isel("-mcpu=fiji fiji.ll")), HasSubstr("amdhsa--gfx803\""));
  const Outcome overruled = run(isel("-mcpu=gfx906 fiji.ll"));
  EXPECT_THAT(overruled.out, HasSubstr("amdhsa--gfx906\""));
  EXPECT_THAT(overruled.errors, ContainsRegex("^fiji.ll:1:[0-9]+: warning: .*gfx906.*gfx803"));
}

TEST(CommandLine, TheOutputDoesNotDependOnTheThreads) {
  std::string text;
  for (size_t length = 1; length <= 40; ++length) text += kernel(std::string(length, 'k'));
  put_file("many.ll", text);
  EXPECT_EQ(output_of(isel("-j1 -filetype=hsaco many.ll -o -")), output_of(isel("-j7 -filetype=hsaco many.ll -o -")));
}

TEST(CommandLine, ReportsOnPasses) {
  put_file("k.ll", kernel("k"));
  EXPECT_THAT(run(isel("-time-passes k.ll")).errors,
              ContainsRegex("%  read\n(.|\n)*%  insert-waits\n(.|\n)*100.0%  total"));
  EXPECT_THAT(run(isel("-print-after=merge-nops k.ll")).errors, StartsWith("; after merge-nops: k\nbb0:"));
  EXPECT_THAT(run(isel("-print-after=all k.ll")).errors, ContainsRegex("define amdgpu_kernel(.|\n)*s_endpgm"));
}

// The loop is too long for a branch in either direction. Its seed comes through a pointer that the loader relocates.
TEST(CommandLine, LongJumpsAndRelocatedPointersRun) {
  constexpr uint32_t kSteps = 12000;
  const auto key = [](uint32_t step) { return step * 2654435761u >> 1; };
  std::string text = R"(
    @seeds = addrspace(4) constant [2 x i32] [i32 1, i32 77]
    @seed = addrspace(1) global ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @seeds, i64 1)
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
    entry:
      %pointer = load ptr addrspace(4), ptr addrspace(1) @seed
      %start = load i32, ptr addrspace(4) %pointer
      %skip = icmp eq i32 %n, 0
      br i1 %skip, label %done, label %loop
    loop:
      %i = phi i32 [ %n, %entry ], [ %left, %loop ]
      %x0 = phi i32 [ %start, %entry ], [ %end, %loop ]
  )";
  for (uint32_t step = 0; step < kSteps; ++step) {
    absl::SubstituteAndAppend(&text, "%y$0 = xor i32 %x$0, $1\n%x$2 = add i32 %y$0, %i\n", step, key(step), step + 1);
  }
  absl::SubstituteAndAppend(&text, R"(
      %end = add i32 %x$0, 1
      %left = sub i32 %i, 1
      %last = icmp eq i32 %left, 0
      br i1 %last, label %done, label %loop
    done:
      %result = phi i32 [ %start, %entry ], [ %end, %loop ]
      store i32 %result, ptr addrspace(1) %out
      ret void
    })",
                            kSteps);
  put_file("long.ll", text);
  EXPECT_EQ(output_of(isel("-verify-each long.ll | grep -c s_setpc_b64")), "2\n");
  output_of(isel("-filetype=hsaco long.ll"));

  for (const uint32_t trips : {0, 3}) {
    uint32_t x = 77;
    for (uint32_t i = trips; i > 0; --i, ++x) {
      for (uint32_t step = 0; step < kSteps; ++step) x = (x ^ key(step)) + i;
    }
    put_file("launch.json", absl::Substitute(R"({"launches": [{"kernel": "k", "grid": [1, 1, 1], "group": [1, 1, 1],
                                                 "args": [{"zeros": 4}, {"value": "0$0000000"}]}]})",
                                             trips));
    EXPECT_THAT(output_of(std::filesystem::absolute("tools/gcnsim").string() + " long.hsaco launch.json"),
                HasSubstr(absl::StrCat("\"", absl::Hex(__builtin_bswap32(x), absl::kZeroPad8), "\"")));
  }
}

}  // namespace
}  // namespace gcnisel
