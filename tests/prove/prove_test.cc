// The project's claims hold, and the prover refutes wrong ones. Each wrong rule stands beside the right one.
#include <gmock/gmock.h>

#include <filesystem>
#include <regex>

#include "prove/claims/address_claims.h"
#include "prove/claims/transfer_claims.h"
#include "prove/solve/cache.h"
#include "prove/solve/solver.h"
#include "target/amdgpu/select/offsets.h"
#include "tests/support/shell.h"

namespace gcnisel::prove {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;

Outcome prove(const std::string& flags) {
  const std::string root = std::filesystem::current_path();
  return run("BUILD_WORKSPACE_DIRECTORY='" + root + "' '" + root + "/tools/prove' " + flags);
}

Outcome prove_rule(const std::string& rule, const std::string& set = "mine combine") {
  put_file("mine.rules", "(ruleset " + set + ")\n" + rule);
  return prove("--rules=mine.rules");
}

void expect_proved(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.out, EndsWith("\n1 proved, 0 unproved, 0 refuted\n"));
}

void expect_refuted(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 1) << outcome.errors;
  EXPECT_THAT(outcome.out, HasSubstr("mine.rules:2: error: r is refuted\n"));
  EXPECT_THAT(outcome.out, ContainsRegex("\n  the pattern = 0x[0-9a-f]+\n"));
  EXPECT_THAT(outcome.out, EndsWith("\n0 proved, 0 unproved, 1 refuted\n"));
}

TEST(Project, NothingIsRefutedAndMostIsProved) {
  const Outcome outcome = prove("--list");
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.errors;
  std::smatch counts;
  ASSERT_TRUE(std::regex_search(outcome.out, counts, std::regex("\n\\d+ proved, (\\d+) unproved")));
  EXPECT_LE(std::stoi(counts[1]), 35) << "a proof has been lost, or a new claim has none";
  for (const std::string name : {"mad-u64-u32", "mad-i64-i32", "lds-offset", "lds-offset-of-difference",
                                 "udiv-by-constant", "sdiv-by-constant"}) {
    EXPECT_THAT(outcome.out, HasSubstr(": " + name + " is proved\n"));
  }
}

TEST(Rules, AMultiplyAddTakesNoFactorOf33Bits) {
  const auto with_bits = [](const std::string& bits) {
    return prove_rule("(rule r (add.i64 (mul x y) z) (when (fits-unsigned x " + bits + ") (fits-unsigned y 32))" +
                      "(mul-add-wide (lo x) (lo y) z))");
  };
  expect_proved(with_bits("32"));
  const Outcome outcome = with_bits("33");
  expect_refuted(outcome);
  EXPECT_THAT(outcome.out, ContainsRegex("\n  x = 0x1[0-9a-f]{8}\n"));
}

TEST(Rules, TwoShiftsJoinOnlyWithinTheWidth) {
  const std::string pattern = "(rule r (shl.i32 (shl x (const a)) (const b))";
  expect_proved(prove_rule(pattern + "(when (< (+ a b) 32)) (shl x (+ a b)))"));
  expect_refuted(prove_rule(pattern + "(shl x (+ a b)))"));
}

TEST(Rules, AResultMayNotBeMorePoisonous) {
  const std::string pattern = "(rule r (add.i32 (add x y) z) (add x (add y z)";
  expect_proved(prove_rule(pattern + "))"));
  const Outcome outcome = prove_rule(pattern + " :flags (flags)))");
  expect_refuted(outcome);
  EXPECT_THAT(outcome.out, HasSubstr("the result = poison"));
}

TEST(Rules, AddingZeroLosesASign) {
  expect_proved(prove_rule("(rule r (fadd.f32 x 0x80000000) x)"));
  expect_refuted(prove_rule("(rule r (fadd.f32 x 0) x)"));
}

TEST(Rules, AnInstructionMeansWhatItDoesInTheSimulator) {
  expect_proved(prove_rule("(rule r (shl.i32 x n) (when (vector)) (v_lshlrev_b32 n x))", "mine select"));
  expect_refuted(prove_rule("(rule r (shl.i32 x n) (when (vector)) (v_lshlrev_b32 x n))", "mine select"));
}

TEST(Rules, TheReciprocalIsNotForPowersOfTwo) {
  expect_refuted(prove_rule("(rule r (udiv.i32 x (const c)) (when (!= c 0)) (udiv-by-constant x c))"));
}

TEST(Rules, OneThatCannotApplyIsNotProved) {
  const Outcome outcome = prove_rule("(rule r (add.i32 x (const c)) (when (< c 4) (> c 9)) x)");
  EXPECT_THAT(outcome.out, HasSubstr("r is unproved: vacuous"));
}

TEST(Addresses, Gfx600TakesNoLdsOffsetOnABaseOfUnknownSign) {
  const Answer answer =
      solve(state_lds_offset([](amdgpu::Gpu gpu, const auto& base, const auto& offset, unsigned pair) {
        gpu.ds_offset_needs_nonnegative_base = false;
        return amdgpu::OffsetGuards<SymbolicFacts>{gpu}.fits_lds(base, offset, pair);
      }));
  EXPECT_EQ(answer.verdict, Verdict::Refuted);
  EXPECT_THAT(answer.detail, HasSubstr("on gfx600"));
}

TEST(Facts, ASumDoesNotKeepTheZerosOfItsTerms) {
  const auto verdict_for = [](const std::string& operation) {
    rules::NodeDeclaration node;
    node.name = operation;
    node.signatures.push_back({{rules::Type::I32, rules::Type::I32}, rules::Type::I32});
    const auto common_zeros = [](const std::vector<SymbolicFacts>& in, unsigned width, const Truth&) {
      SymbolicFacts facts = SymbolicFacts::unknown(width);
      facts.zero = in[0].zero & in[1].zero;
      return facts;
    };
    return solve(state_transfer(node, common_zeros)).verdict;
  };
  EXPECT_EQ(verdict_for("or"), Verdict::Proved);
  EXPECT_EQ(verdict_for("add"), Verdict::Refuted);
}

Claim claim_that_masking_gives_at_most(uint64_t bound) {
  return {Subject::Rule, "mask", "here", [bound] {
            return Statement{{{"i8", truth(true), z3::ule(any_bits("x", 8) & 15, number(bound, 8))}}};
          }};
}

TEST(Cache, AnswersOnlyTheSameQuery) {
  const std::vector claims = {claim_that_masking_gives_at_most(15), claim_that_masking_gives_at_most(14)};
  Cache cache(Cache().text(claims));
  EXPECT_EQ(cache.answer(claims[0]).verdict, Verdict::Proved);
  EXPECT_EQ(cache.num_solved(), 0);
  EXPECT_EQ(cache.answer(claims[1]).verdict, Verdict::Refuted);
  EXPECT_EQ(cache.num_solved(), 1);
}

}  // namespace
}  // namespace gcnisel::prove
