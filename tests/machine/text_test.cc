#include <gmock/gmock.h>

#include "target/amdgpu/machine_text.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Stage;
using testing::HasSubstr;

// The function printed again, or the first error of reading and verifying it.
std::string check(const std::string& blocks, Stage stage = Stage::Ssa) {
  const Subtarget gpu = *find_subtarget("gfx900");
  const auto functions = machine::read_functions({"f", "kernel k\n" + blocks}, machine_dialect(gpu));
  const absl::Status status =
      functions.ok() ? machine::verify(functions->at(0).function, stage, machine_dialect(gpu)) : functions.status();
  return status.ok() ? machine::print(functions->at(0).function, machine_dialect(gpu)) : std::string(status.message());
}

TEST(MachineText, PrintsWhatItReads) {
  const std::string text = R"(bb0: lanes bb1 wave bb1, bb3
  %v[0:1] = argument v[0:1]
  %s[2:3] = p_global_address @2 offset=-8
  %v[4:5] = v_add_f64 %v[0:1].neg.abs, high(0x40000000) clamp controls=0x10
  s_cbranch_execz bb3
bb1: loop=bb1 to bb2
  %v6 = phi bb0: %v1, bb2: %v7
  %s8 = phi bb0: -1, bb2: _
bb2: loop=bb2 parent=bb1 to bb1, bb2, bb3
  %v7 = global_load_dword %v6, %s[2:3] offset=16 glc global invariant align=8 object=3
  vcc = v_cmp_eq_u32.e32 0x12345, %v7
  s_waitcnt 0xf70 soft  ; vmcnt(0)
  s_cbranch_vccz bb1
  s_cbranch_scc0 bb2
bb3:
  s_endpgm
)";
  EXPECT_EQ(check(text), text);
}

TEST(MachineText, LocatesSyntaxErrors) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "f:2:1: error: a function needs a block"},
      {"s_endpgm", "f:2:1: error: expected 'bb0:'"},
      {"bb1:", "f:2:1: error: expected 'bb0:'"},
      {"bb0:\n  s_end", "f:3:3: error: unknown instruction"},
      {"bb0:\n  s_branch bb7", "f:3:12: error: there is no such block"},
      {"bb0:\n  v0 = v_mov_b32 v1, v2", "f:3:3: error: expected 1 results and 1 sources"},
      {"bb0:\n  v0 = v_mov_b32 v1.big", "f:3:21: error: unknown modifier"},
      {"bb0:\n  v0 = v_mov_b32 v1 fast", "f:3:21: error: unknown attribute"},
      {"bb0:\n  v0 = v_mov_b32 v999", "f:3:19: error: expected a number from 0 to 255"},
      {"bb0:\n  v0 = copy 1, 2, 3, 4, 5, 6", "error: too many operands"},
      {"bb0:\n  %v0 = copy %s0", "f:3:14: error: this word is already in another bank"},
      {"bb0: to bb1\nbb1:\n  %v0 = phi bb1: 0", "f:4:3: error: a phi needs one input for each predecessor"},
      {"bb0: loop=bb0 parent=bb0", "f:2:1: error: a loop's header comes before"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(check(text), HasSubstr(error)) << text;
}

TEST(MachineVerifier, RejectsBrokenInstructions) {
  const std::pair<const char*, const char*> cases[] = {
      {"%s9 = v_mov_b32 0", "a bank that it cannot take"},
      {"%v[8:9] = v_mov_b32 0", "the wrong size"},
      {"%v9 = v_mov_b32 _", "an operand is missing"},
      {"%v9 = ds_read_b32 4", "must be a register"},
      {"%v[8:9] = copy %v0", "changes the size"},
      {"%v0 = v_mov_b32 0", "defined twice"},
      {"%v8 = argument v1\n %v9 = argument v1", "two arguments name one register"},
      {"%v9 = v_mov_b32 %v8", "never defined"},
      {"%v9 = v_mov_b32 %v9", "doesn't dominate"},
      {"%v9 = v_add_f32 %s1, %s2", "more than one scalar value"},
      {"%v9 = v_add_f32 0x12345, %v0", "no room for this literal"},
      {"%v9 = ds_read_b32 %v0 offset=65536", "offset is out of range"},
      {"s[1:2] = s_mov_b64 0", "misaligned"},
      {"s_endpgm\n s_nop 0", "follows a terminator"},
  };
  for (const auto& [line, error] : cases) {
    EXPECT_THAT(check(std::string("bb0:\n %v0 = undefined\n %s[1:2] = undefined\n") + line + "\n s_endpgm"),
                HasSubstr(error));
  }
}

TEST(MachineVerifier, RejectsBrokenEdges) {
  EXPECT_THAT(check("bb0:\nbb1:\n s_endpgm"), HasSubstr("falls through without an edge"));
  EXPECT_THAT(check("bb0:\n s_branch bb1\nbb1:\n s_endpgm"), HasSubstr("a branch has no edge"));
  EXPECT_THAT(check("bb0: to bb1, bb2\nbb1: to bb2\nbb2:\n s_endpgm"), HasSubstr("an edge has no branch"));
  EXPECT_THAT(check("bb0: to bb0\n s_branch bb0"), HasSubstr("a back edge leads to no loop"));
}

// The wave always runs bb1, but a lane may skip it.
TEST(MachineVerifier, FollowsTheEdgesOfEachBank) {
  const auto with_bank = [](const std::string& word) {
    return "bb0: lanes bb1, bb2 wave bb1\nbb1: to bb2\n  " + word + " = undefined\nbb2:\n  %v1 = copy " + word +
           "\n  s_endpgm\n";
  };
  EXPECT_EQ(check(with_bank("%s0")), with_bank("%s0"));
  EXPECT_THAT(check(with_bank("%v0")), HasSubstr("in bb2, at '%v1 = copy %v0': a word's definition doesn't dominate"));
}

TEST(MachineVerifier, KnowsWhatEachStageAllows) {
  EXPECT_THAT(check("bb0:\n %v0 = copy 0\n s_endpgm", Stage::Allocated), HasSubstr("a virtual register is left"));
  EXPECT_THAT(check("bb0:\n v0 = copy 0\n s_endpgm", Stage::Final), HasSubstr("a generic instruction is left"));
}

}  // namespace
}  // namespace gcnisel::amdgpu
