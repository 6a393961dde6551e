// Small programs in assembly: each strict check, the modes and modifiers, the trace and the cycle model.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "target/amdgpu/sim/core/step.h"
#include "tests/sim/programs.h"
#include "tests/support/shell.h"

namespace gcnisel::amdgpu::sim {
namespace {

using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

constexpr char kStoreV1[] = R"(
s_mov_b64 exec, -1
v_lshlrev_b32 v30, 2, v0
v_mov_b32 v31, s5
v_or_b32 v30, s4, v30
flat_store_dword v[30:31], v1)";

struct Case {
  std::string gpu;
  std::string expected;
  std::string right;
  std::string broken;
};

std::vector<Case> parse_cases(const std::string& name) {
  std::vector<Case> cases;
  for (const std::string& line : read_cases(name)) {
    if (line.starts_with("== ")) {
      Strings words = absl::StrSplit(line, absl::MaxSplits(' ', 2));
      cases.push_back({words[1], words[2], "", ""});
      continue;
    }
    for (std::string instruction : Strings(absl::StrSplit(line, "; "))) {
      char mark = instruction[0];
      instruction = instruction.substr(mark == '-' || mark == '+') + "\n";
      if (mark != '+') cases.back().right += instruction;
      if (mark != '-') cases.back().broken += instruction;
    }
  }
  return cases;
}

absl::StatusOr<LaunchResult> run(const std::string& gpu, const std::string& body, uint32_t items = 64,
                                 Options options = {}) {
  options.max_instructions = 10000;
  return run_launch(load(assemble_kernel(gpu, body)), one_dimensional("k", items, items, {Argument::zeros(256)}),
                    options);
}

std::vector<uint32_t> v1_after(const std::string& gpu, const std::string& body, const Options& options = {}) {
  absl::StatusOr<LaunchResult> result = run(gpu, body + kStoreV1, 64, options);
  EXPECT_TRUE(result.ok()) << result.status();
  return result.ok() ? values_in<uint32_t>(*result, 0) : std::vector<uint32_t>(64, 0xbad);
}

TEST(StrictChecks, PassTheRightProgramAndReportTheBrokenOne) {
  for (const Case& each : parse_cases("checks.cases")) {
    SCOPED_TRACE(each.expected);
    uint32_t items = each.broken.find("s_barrier") != std::string::npos ? 128 : 64;
    EXPECT_EQ(run(each.gpu, each.right, items).status(), absl::OkStatus());
    absl::Status report = run(each.gpu, each.broken, items).status();
    EXPECT_EQ(report.code(), absl::StatusCode::kAborted);
    EXPECT_THAT(std::string(report.message()), HasSubstr(each.expected));
  }
}

TEST(StrictChecks, FindAShiftAmountInTheLastVgprOfGfx90a) {
  auto run_with_32_registers = [](const char* body) {
    CodeObject object = load(assemble_kernel("gfx90a", body));
    KernelDescriptor& descriptor = object.kernels.at(0).descriptor;
    descriptor.rsrc1 -= descriptor.vgpr_granules() / 2;
    return run_launch(object, one_dimensional("k", 64, 64, {Argument::zeros(4)})).status();
  };
  EXPECT_EQ(run_with_32_registers("v_lshlrev_b64 v[2:3], v23, v[2:3]"), absl::OkStatus());
  EXPECT_THAT(run_with_32_registers("v_lshlrev_b64 v[2:3], v31, v[2:3]").ToString(), HasSubstr("from the last VGPR"));
}

TEST(StrictChecks, FindAnAtomicThatCannotCrossPcie) {
  auto run_on_remote_buffer = [](const char* gpu, const std::string& atomic) {
    Argument buffer = Argument::zeros(4);
    buffer.is_remote = true;
    CodeObject object = load(assemble_kernel(gpu, "v_mov_b32 v1, 0\n" + atomic));
    return run_launch(object, one_dimensional("k", 64, 64, {buffer})).status().ToString();
  };
  EXPECT_EQ(run_on_remote_buffer("gfx90a", "global_atomic_add v1, v0, s[4:5]"), "OK");
  EXPECT_THAT(run_on_remote_buffer("gfx90a", "global_atomic_or v1, v0, s[4:5]"), HasSubstr("PCIe cannot carry"));
  EXPECT_EQ(run_on_remote_buffer("gfx942", "global_atomic_or v1, v0, s[4:5]"), "OK");
  EXPECT_THAT(run_on_remote_buffer("gfx942", "global_atomic_or v1, v0, s[4:5] sc1"), HasSubstr("PCIe cannot carry"));
}

TEST(Values, AreThoseOfTheManuals) {
  for (const Case& each : parse_cases("values.cases")) {
    SCOPED_TRACE(each.right);
    std::vector<uint32_t> lanes = v1_after(each.gpu, each.right);
    for (const std::string& expectation : Strings(absl::StrSplit(each.expected, ' '))) {
      int lane = std::stoi(expectation);
      EXPECT_EQ(absl::StrFormat("%d=%x", lane, lanes[lane]), expectation);
    }
  }
}

TEST(Values, EveryArithmeticRowHasAMeaning) {
  const std::set<unsigned> run_by_their_unit = {op::v_nop,
                                                op::v_mfma_ld_scale_b32,
                                                op::v_readfirstlane_b32,
                                                op::v_readlane_b32,
                                                op::v_writelane_b32,
                                                op::v_pk_mov_b32,
                                                op::s_getpc_b64,
                                                op::s_setpc_b64,
                                                op::s_swappc_b64,
                                                op::s_getreg_b32,
                                                op::s_setreg_b32,
                                                op::s_setreg_imm32_b32,
                                                op::s_set_gpr_idx_on,
                                                op::s_barrier_signal,
                                                op::s_barrier_signal_isfirst,
                                                op::s_barrier_init,
                                                op::s_barrier_join,
                                                op::v_permlane64_b32,
                                                op::v_qsad_pk_u16_u8,
                                                op::v_mqsad_pk_u16_u8,
                                                op::v_mqsad_u32_u8};
  for (unsigned opcode = machine::kFirstTargetOpcode; opcode < op::kNumOpcodes; ++opcode) {
    const Row& facts = row(opcode);
    if (run_by_their_unit.contains(opcode) || is_matrix_form(facts.form) || facts.form == Form::Pseudo ||
        facts.has(kConverts | kExchanges | kPermutesRow | kWaitsOnCounters | kHint))
      continue;
    SCOPED_TRACE(std::string(info(opcode).name));
    if (row(facts.meaning).unit == Unit::Salu) {
      EXPECT_NE(scalar_routine(facts.meaning), nullptr);
    } else if (row(facts.meaning).unit == Unit::Valu && float_routine(facts.meaning) == nullptr) {
      EXPECT_NE(integer_routine(facts.meaning, false), nullptr);
      EXPECT_NE(integer_routine(facts.meaning, facts.has(kTakesClamp)), nullptr);
    }
  }
}

TEST(Values, RegistersLdsAndScratchStartAsNoise) {
  for (const char* body : {"", "v_lshlrev_b32 v2, 2, v0\nds_read_b32 v1, v2\ns_waitcnt 0",
                           "buffer_load_dword v1, off, s[0:3], s9\ns_waitcnt 0"}) {
    std::vector<uint32_t> lanes = v1_after("gfx900", body);
    EXPECT_GT(std::set(lanes.begin(), lanes.end()).size(), 60u) << body;
  }
}

TEST(Values, ApproximateResultsCanBeMovedToEitherSide) {
  auto third = [](Approximation approximation) {
    Options options;
    options.approximation = approximation;
    return v1_after("gfx900", "v_rcp_f32 v1, 0x40400000", options)[0];
  };
  EXPECT_EQ(third(Approximation::Nearest), 0x3eaaaaabu);
  EXPECT_EQ(third(Approximation::Above), 0x3eaaaaabu);
  EXPECT_EQ(third(Approximation::Below), 0x3eaaaaaau);
  EXPECT_EQ(v1_after("gfx900", "v_rcp_f64 v[1:2], 0x40080000")[0], 0x60000000u);  // The low word: 24 bits are right.
}

TEST(Waves, MeetAtABarrier) {
  constexpr char kFirstWaveReadsWhatTheSecondWrote[] = R"(
    v_mov_b32 v2, 0
    v_readfirstlane_b32 s10, v0
    s_cmp_eq_u32 s10, 0
    s_cbranch_scc1 reader
    v_mov_b32 v3, 42
    ds_write_b32 v2, v3
    s_waitcnt 0
    s_barrier
    s_endpgm
  reader:
    %s
    ds_read_b32 v1, v2
    s_waitcnt 0
    global_store_dword v2, v1, s[4:5])";
  auto value_with = [&](const char* barrier) {
    return values_in<uint32_t>(run("gfx900", absl::StrFormat(kFirstWaveReadsWhatTheSecondWrote, barrier), 128).value(),
                               0)[0];
  };
  EXPECT_EQ(value_with("s_barrier"), 42u);
  EXPECT_NE(value_with(""), 42u);
}

TEST(Trace, ShowsEachInstructionWithWhatItWrote) {
  Strings lines;
  Options options;
  options.trace = [&](std::string_view line) { lines.emplace_back(line); };
  ASSERT_TRUE(run("gfx900", "s_and_b64 exec, exec, 11\nv_add_u32 v1, 9, v0\nv_mov_b32 v2, 1.0", 64, options).ok());
  EXPECT_THAT(Strings(lines.begin() + 2, lines.end()),
              ::testing::ElementsAre("0.0 k+0xc: s_and_b64 exec, exec, 11 ; exec_lo=0000000b exec_hi=00000000 scc=1",
                                     "0.0 k+0x10: v_add_u32_e32 v1, 9, v0 ; v1=[9 a . c]",
                                     "0.0 k+0x14: v_mov_b32_e32 v2, 1.0 ; v2=3f800000", "0.0 k+0x18: s_endpgm"));
}

TEST(CycleModel, AddsIssueCostsAndTheStallsThatOccupancyLeaves) {
  auto cycles = [](const std::string& body) { return run("gfx900", body).value().cycles; };
  constexpr unsigned kOccupancy = 8;  // With 32 VGPRs.
  const uint64_t empty = cycles("");
  EXPECT_EQ(empty, 3 * 4 + (64 - 4) / kOccupancy);
  EXPECT_EQ(cycles("v_mul_lo_u32 v1, v0, v0") - empty, 16u);
  const std::string load = "v_mov_b32 v1, 0\nglobal_load_dword v2, v1, s[4:5]\n", wait = "s_waitcnt vmcnt(0)\n";
  const std::string work = ".rept 100\nv_mov_b32 v3, 0\n.endr\n";
  EXPECT_EQ(cycles(load + work + wait) - empty, 103 * 4u);
  EXPECT_EQ(cycles(load + wait + work), 106 * 4 + (64 - 4 + 400 - 4) / kOccupancy);
}

TEST(CycleModel, ServesAnAtomicsLanesAtOneAddressInTurn) {
  auto cycles = [](const std::string& address) {
    return run("gfx900", address + "\nglobal_atomic_add v1, v0, s[4:5]").value().cycles;
  };
  EXPECT_EQ(cycles("v_mov_b32 v1, 0") - cycles("v_lshlrev_b32 v1, 2, v0"), 63 * 4u);
}

}  // namespace
}  // namespace gcnisel::amdgpu::sim
