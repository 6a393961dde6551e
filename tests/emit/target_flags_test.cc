// The flags that frontends and build systems pass to llc.
#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "tests/support/shell.h"

namespace gcnisel {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Outcome compile(const std::string& flags, const std::string& text) {
  put_file("input.ll", text);
  return run(absl::StrCat(std::filesystem::absolute("tools/isel").string(), " ", flags, " input.ll"));
}

std::string empty_kernel(const std::string& attributes = "", const std::string& name = "k") {
  return absl::StrCat("define amdgpu_kernel void @", name, "() ", attributes, " {\n  ret void\n}\n");
}

std::string with_features(const std::string& list, const std::string& name = "k") {
  return empty_kernel(absl::StrCat("\"target-features\"=\"", list, "\""), name);
}

TEST(TargetFlags, SomeOnlyConfirmWhatHoldsAnyway) {
  const Outcome outcome = compile("-march=amdgcn -relocation-model pic -mattr=+cumode,+wavefrontsize64,-real-true16",
                                  with_features("+16-bit-insts,+dpp,+gfx9-insts,-wavefrontsize32"));
  EXPECT_EQ(outcome.errors, "");
  EXPECT_EQ(outcome.out, compile("", empty_kernel()).out);
}

TEST(TargetFlags, FeaturesReachTheTargetId) {
  EXPECT_THAT(compile("-mcpu=gfx90a -mattr=+xnack -mattr=-sramecc", empty_kernel()).out,
              HasSubstr("gfx90a:sramecc-:xnack+\""));
  EXPECT_THAT(compile("-mcpu=gfx90a", empty_kernel() + with_features("+xnack,-xnack", "l")).out,
              HasSubstr("gfx90a:xnack-\""));
  EXPECT_EQ(compile("-mcpu=gfx803 -mattr=-xnack", with_features("-sramecc")).errors, "");

  const Outcome overruled = compile("-mcpu=gfx90a -mattr=+xnack", with_features("-xnack"));
  EXPECT_THAT(overruled.out, HasSubstr("gfx90a:xnack+\""));
  EXPECT_THAT(overruled.errors, ContainsRegex("warning: .*asks for -xnack"));
  EXPECT_THAT(compile("", with_features("+fp32-denormals")).errors, HasSubstr("warning: ignoring the unknown"));
}

TEST(TargetFlags, WhatCannotBeHonouredIsRefused) {
  const std::array<std::string, 3> cases[] = {
      {"-march=r600", empty_kernel(), "-march takes amdgcn"},
      {"-mattr=+warp", empty_kernel(), "unknown target feature 'warp'"},
      {"-mattr=+wavefrontsize32", empty_kernel(), "its waves have 64 lanes"},
      {"-mattr=+tgsplit", empty_kernel(), "gfx900 has no tgsplit setting"},
      {"-mcpu=gfx803 -mattr=+xnack", empty_kernel(), "gfx803 has no xnack setting"},
      {"-mcpu=gfx900:xnack- -mattr=+xnack", empty_kernel(), "disagree about xnack"},
      {"-amdhsa-code-object-version=3", empty_kernel(), "takes 4, 5 or 6"},
      {"", with_features("+precise-memory"), "input.ll:1:27: error: the target feature '+precise-memory'"},
      {"", with_features("-unaligned-access-mode"), "allows unaligned accesses"},
      {"", with_features("+xnack") + with_features("-xnack", "l"), "an earlier function for the opposite"},
  };
  for (const auto& [flags, text, error] : cases) {
    const Outcome outcome = compile(flags, text);
    EXPECT_EQ(outcome.status, 1) << flags << text;
    EXPECT_THAT(outcome.errors, HasSubstr(error));
  }
}

TEST(TargetFlags, DenormalModesHoldWhereAFunctionStatesNone) {
  const auto has_modes = [](int f32, int others) {
    return AllOf(HasSubstr(absl::StrCat("denorm_mode_32 ", f32)),
                 HasSubstr(absl::StrCat("denorm_mode_16_64 ", others)));
  };
  const std::string keeps = empty_kernel(R"("denormal-fp-math"="ieee,ieee")");
  EXPECT_THAT(compile("-denormal-fp-math=preserve-sign", empty_kernel()).out, has_modes(0, 0));
  EXPECT_THAT(compile("-denormal-fp-math=positive-zero", empty_kernel()).out, has_modes(3, 3));
  EXPECT_THAT(compile("-denormal-fp-math=preserve-sign -denormal-fp-math-f32=ieee", empty_kernel()).out,
              has_modes(3, 0));
  EXPECT_THAT(compile("-denormal-fp-math=preserve-sign", keeps).out, has_modes(3, 3));
  EXPECT_THAT(compile("-denormal-fp-math-f32=preserve-sign", keeps).out, has_modes(0, 3));
}

TEST(TargetFlags, ContractionDecidesWhatIsFused) {
  const auto function = [](const std::string& body) {
    return absl::StrCat("define float @f(float %a, float %b, float %c) {\n", body, "\nret float %r\n}\n");
  };
  const std::string plain = function("%p = fmul float %a, %b\n%r = fadd float %p, %c");
  const std::string flagged = function("%p = fmul contract float %a, %b\n%r = fadd contract float %p, %c");
  const std::string either = function("%r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)");
  const auto is_fused = HasSubstr("v_fma");
  const auto is_split = AllOf(Not(is_fused), HasSubstr("v_mul_f32"));
  EXPECT_THAT(compile("-fp-contract=fast", plain).out, is_fused);
  EXPECT_THAT(compile("-fp-contract=on", plain).out, is_split);
  EXPECT_THAT(compile("-fp-contract=on", either).out, is_fused);
  EXPECT_THAT(compile("-fp-contract=off", either).out, is_split);
  EXPECT_THAT(compile("-fp-contract=off", flagged).out, is_fused);
}

TEST(TargetFlags, AResponseFileHoldsMoreArguments) {
  put_file("inner options", "\xef\xbb\xbf-mattr=-xnack\r\n-o 'an output.s'\r\n");
  put_file("options", "-mcpu \"gfx90a\" @inner\\ options");
  EXPECT_EQ(compile("@options", empty_kernel()).errors, "");
  EXPECT_THAT(get_file("an output.s"), HasSubstr("gfx90a:xnack-\""));

  put_file("endless", "@endless");
  put_file("open", "-o 'name");
  EXPECT_THAT(compile("@endless", empty_kernel()).errors, HasSubstr("name each other without end"));
  EXPECT_THAT(compile("@open", empty_kernel()).errors, HasSubstr("a quote is never closed"));
  EXPECT_THAT(compile("@absent", empty_kernel()).errors, HasSubstr("'absent': No such file"));
}

}  // namespace
}  // namespace gcnisel
