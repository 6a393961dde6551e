// Each kind of claim about C++ refutes a wrong variant of that code.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "dag/combine/constant_division.h"
#include "isel/rules/reader.h"
#include "prove/claims/transfer_claims.h"
#include "prove/code/folding.h"
#include "prove/code/sources.h"
#include "prove/division/division_cases.h"
#include "prove/solve/solver.h"
#include "target/amdgpu/select/modifiers.h"

namespace gcnisel::prove {
namespace {

using dag::Op;
using dag::Type;
using Bits = Symbolic<uint64_t>;
using Goal = std::optional<Term>;
using Id = SymbolicId;
using testing::HasSubstr;
using enum Verdict;

std::vector<rules::SourceFile> rule_files() {
  std::vector<rules::SourceFile> files;
  for (const char* path :
       {"dag/rules/nodes.rules", "target/amdgpu/rules/nodes.rules", "target/amdgpu/rules/select_scalar.rules",
        "target/amdgpu/rules/select_vector.rules", "target/amdgpu/rules/select_floats.rules"}) {
    files.push_back({path, (std::ostringstream() << std::ifstream(path).rdbuf()).str()});
  }
  return files;
}

const rules::Program& program() {
  static const std::vector<rules::SourceFile> files = rule_files();
  static const rules::Program read = [] {
    rules::Errors errors;
    rules::Program result =
        rules::read_program(files, amdgpu::target_info().instrs, rules::Reading::Everything, errors);
    EXPECT_THAT(errors.lines(), testing::IsEmpty());
    return result;
  }();
  return read;
}

Verdict verdict_on_every_graph(const GraphCheck& check) { return solve(on_every_graph(program(), check)).verdict; }

// ---- Graphs

TEST(Graphs, AnOrIsASumOnlyWithoutCommonBits) {
  const auto answer_if = [](bool reads_facts) {
    return solve(on_every_graph(program(), [&](SymbolicGraph& graph, GraphValues& values) -> Goal {
      const Id root = graph.any_node(Type::I32);
      if (graph[root].op != Op::Or) return std::nullopt;
      const Id a = graph[root].operands[0], b = graph[root].operands[1];
      if (reads_facts && (graph[a].facts.max() & graph[b].facts.max()) != 0u) return std::nullopt;
      return values.refines(graph.binary(Op::Add, a, b), root);
    }));
  };
  EXPECT_EQ(answer_if(true).verdict, Proved);
  EXPECT_EQ(answer_if(false).verdict, Refuted);
  EXPECT_THAT(answer_if(false).detail, HasSubstr("at n0=(or n1 n2)"));
}

TEST(Graphs, TwoOperandsMayBeOneNode) {
  const auto verdict_for = [](Op op) {
    return verdict_on_every_graph([&](SymbolicGraph& graph, GraphValues& values) -> Goal {
      const Id root = graph.any_node(op, {Type::I32});
      if (graph[root].operands[0] != graph[root].operands[1]) return std::nullopt;
      return values.refines(graph[root].operands[0], root);
    });
  };
  EXPECT_EQ(verdict_for(Op::And), Proved);
  EXPECT_EQ(verdict_for(Op::Xor), Refuted);
}

TEST(Graphs, AWordNeedNotLieInTheFirstPartOfAJoin) {
  EXPECT_EQ(verdict_on_every_graph([](SymbolicGraph& graph, GraphValues& values) -> Goal {
              const Id root = graph.any_node(Op::Word, {Type::I32});
              const SymbolicNode& join = graph[graph[root].operands[0]];
              if (join.op != Op::Join) return std::nullopt;
              return values.refines(graph.word(join.operands[0], graph[root].payload), root);
            }),
            Refuted);
}

TEST(Graphs, ALoadPassesAStoreOnlyToAnotherObject) {
  const auto verdict_if = [](bool compares_objects) {
    return verdict_on_every_graph([&](SymbolicGraph& graph, GraphValues& values) -> Goal {
      const Id root = graph.any_node(Op::Load, {Type::I64});
      const SymbolicNode &load = graph[root], &store = graph[load.operands[0]];
      if (store.op != Op::Store) return std::nullopt;
      const SymbolicAccess a = load.access(), b = store.access();
      if (!a.is_simple() || a.is_in_buffer() || !b.is_simple() || a.space != b.space) return std::nullopt;
      if (compares_objects && (a.object != 1 || b.object != 2)) return std::nullopt;
      return values.refines(graph.load(store.operands[0], load.operands[1], a), root);
    });
  };
  EXPECT_EQ(verdict_if(true), Proved);
  EXPECT_EQ(verdict_if(false), Refuted);
}

TEST(Graphs, ANewLoadMustHaveTheAlignmentThatItClaims) {
  EXPECT_EQ(verdict_on_every_graph([](SymbolicGraph& graph, GraphValues& values) {
              const Id root = graph.any_load();
              SymbolicAccess access = graph[root].access();
              access.align_log2 = 2;
              return values.refines(graph.load(graph[root].operands[0], graph[root].operands[1], access), root);
            }),
            Refuted);
}

// ---- Sources

TEST(Sources, TheAbsoluteValueIsTakenBeforeTheNegation) {
  const auto negation_first = [](SymbolicSelector& cx, Id id) {
    if (cx.node(id).op != Op::Fabs) return cx.use(id);
    const SymbolicOperand inner = amdgpu::float_source(cx, cx.node(id).operands[0]);
    return inner.with_modifiers(inner.modifiers | amdgpu::kAbs);
  };
  EXPECT_EQ(solve(state_float_source(program(), negation_first)).verdict, Refuted);
}

TEST(Sources, EachLaneHasItsOwnNegation) {
  const auto without_high_sign = [](SymbolicSelector& cx, Id id) {
    const SymbolicOperand right = amdgpu::packed_source(cx, id);
    return right.with_modifiers(right.modifiers & ~amdgpu::kNegHi);
  };
  EXPECT_EQ(solve(state_packed_source(program(), without_high_sign)).verdict, Refuted);
}

TEST(Sources, AMixedInstructionMayFlushAHalfThatTheModeKeeps) {
  const auto in_any_mode = [](SymbolicSelector& cx, Id id) {
    return cx.node(id).op == Op::F16ToF32 ? cx.use(cx.node(id).operands[0]).with_modifiers(amdgpu::kMixF16)
                                          : cx.use(id);
  };
  EXPECT_EQ(solve(state_mixed_source(program(), in_any_mode)).verdict, Refuted);
}

TEST(Sources, SomeInstructionsKeepTheHighHalf) {
  const auto as_for_a_sum = [](Op op, const amdgpu::Gpu& gpu) {
    return op == Op::Fma && amdgpu::clears_high_half(Op::Fadd, gpu);
  };
  EXPECT_EQ(solve(state_clean_high_half(program(), amdgpu::clears_high_half)).verdict, Proved);
  EXPECT_EQ(solve(state_clean_high_half(program(), as_for_a_sum)).verdict, Refuted);
}

// ---- Arithmetic

TEST(Folding, TheLesserBitsAreOnlyTheUnsignedMinimum) {
  const auto verdict_for = [](Op folded) {
    const auto lesser_bits = [&](Op op, unsigned, unsigned, const std::vector<Bits>& in) {
      return op == folded ? std::optional(min(in[0], in[1])) : std::nullopt;
    };
    return solve(state_folding(program(), lesser_bits)).verdict;
  };
  EXPECT_EQ(verdict_for(Op::Umin), Proved);
  EXPECT_EQ(verdict_for(Op::Smin), Refuted);
  EXPECT_EQ(verdict_for(Op::Fmin), Refuted);
}

TEST(Products, HaveNoMoreTrailingZerosThanTheirFactors) {
  rules::NodeDeclaration node;
  node.name = "mul";
  node.signatures.push_back({{rules::Type::I16, rules::Type::I16}, rules::Type::I16});
  const auto verdict_with = [&](unsigned extra) {
    const auto zeros = [&](const std::vector<SymbolicFacts>& in, unsigned width, const Truth&) {
      return SymbolicFacts::of(width, low_bits(in[0].trailing_zeros() + in[1].trailing_zeros() + extra), 0);
    };
    return solve(state_transfer(node, zeros)).verdict;
  };
  EXPECT_EQ(verdict_with(0), Proved);
  EXPECT_EQ(verdict_with(1), Refuted);
}

constexpr unsigned kSmallWidth = 8;

TEST(Division, AReciprocalMustBeCloseEnough) {
  const auto unchecked = [](IntegerRewriter& cx, const Term& x, const Natural& divisor) {
    return cx.with_constant(Op::Umulhi, x, (ir::Uint128{1} << kSmallWidth) / divisor + 1);
  };
  EXPECT_EQ(solve({division_cases(Op::Udiv, kSmallWidth)}).verdict, Proved);
  const Answer answer = solve({division_cases(Op::Udiv, kSmallWidth, unchecked)});
  EXPECT_EQ(answer.verdict, Refuted);
  EXPECT_THAT(answer.detail, HasSubstr("the divisor = 0x"));
}

TEST(Division, ASignedQuotientRoundsTowardZero) {
  const auto rounding_down = [](IntegerRewriter& cx, const Term& x, const Natural& divisor) {
    const Term right = dag::sdiv_by_reciprocal(cx, x, divisor);
    return cx.binary(Op::Sub, right, cx.with_constant(Op::Lshr, x, kSmallWidth - 1));
  };
  EXPECT_EQ(solve({division_cases(Op::Sdiv, kSmallWidth)}).verdict, Proved);
  EXPECT_EQ(solve({division_cases(Op::Sdiv, kSmallWidth, rounding_down)}).verdict, Refuted);
}

}  // namespace
}  // namespace gcnisel::prove
