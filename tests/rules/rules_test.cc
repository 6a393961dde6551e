#include <gmock/gmock.h>

#include "absl/strings/str_join.h"
#include "isel/rules/generate/generate.h"
#include "isel/rules/reader.h"
#include "tests/rules/toy.h"

namespace gcnisel::toy {
namespace {

using dag::NodeId;
using dag::Op;
using enum dag::Type;
using testing::HasSubstr;

class Matchers : public testing::Test {
 protected:
  NodeId make(Op op, NodeId a, NodeId b) { return graph.make(op, graph.node(a).type, {a, b}); }
  NodeId number(uint64_t bits) { return graph.constant(I32, bits); }
  std::string simplified(NodeId id) {
    const NodeId made = simplify(graph, dag::Node(graph.node(id)));
    return made == dag::kNoNode ? "nothing" : graph.node(made).text;
  }
  std::string chosen(NodeId id) { return choose(graph, graph.node(id)) ? std::exchange(graph.log, "") : "nothing"; }

  Graph graph;
  NodeId x = graph.input(I32, "x");
  NodeId y = graph.input(I32, "y");
  NodeId small = graph.input(I32, "small");
  NodeId half = graph.input(I16, "h");
};

TEST_F(Matchers, GuardsAndFlags) {
  EXPECT_EQ(simplified(make(Op::Mul, x, number(8))), "(shl:2 x 3)");
  EXPECT_EQ(simplified(make(Op::Mul, x, number(7))), "nothing");
}

TEST_F(Matchers, LiteralsTakeTheWidthOfTheirNode) {
  EXPECT_EQ(simplified(make(Op::Mul, half, graph.constant(I16, 0xffff))), "(sub 0 h)");
  EXPECT_EQ(simplified(make(Op::Mul, x, number(0xffff))), "nothing");
  EXPECT_EQ(simplified(make(Op::Fmul, half, graph.constant(I16, 0x3800))), "(fmul h be00)");
  EXPECT_EQ(simplified(make(Op::Fmul, x, number(0x3f000000))), "(fmul x bfc00000)");
  EXPECT_EQ(simplified(make(Op::Sub, half, graph.constant(I16, 0xfffe))), "(add h 2)");
  EXPECT_EQ(simplified(make(Op::Sub, x, number(0xfffe))), "(shl x 20)");
}

TEST_F(Matchers, CommutesAtEveryLevel) {
  EXPECT_EQ(simplified(make(Op::Add, y, make(Op::Mul, x, small))), "(sub y (mul (add small x) (add small x)))");
  EXPECT_EQ(simplified(make(Op::Add, make(Op::Mul, small, x), y)), "(sub y (mul (add small x) (add small x)))");
}

TEST_F(Matchers, LooksOnlyIntoWhatTheContextSees) {
  graph.hidden = make(Op::Mul, small, x);
  EXPECT_EQ(simplified(make(Op::Add, graph.hidden, y)), "nothing");
}

TEST_F(Matchers, ARefusedRuleYieldsToTheNext) {
  const NodeId twice = make(Op::Add, x, x);
  EXPECT_EQ(simplified(make(Op::Sub, twice, twice)), "0");
  graph.disabled = "subtract-self";
  EXPECT_EQ(simplified(make(Op::Sub, twice, twice)), "(add (add x x) (mul x fffffffe))");
}

TEST_F(Matchers, TestsTheTypesThatTheRootDoesNotImply) {
  EXPECT_EQ(simplified(make(Op::Shl, graph.make(Op::Zext, I64, {half}), number(16))), "(add (zext h) (zext h))");
  EXPECT_EQ(simplified(make(Op::Shl, graph.make(Op::Zext, I64, {x}), number(16))), "nothing");
}

TEST_F(Matchers, SelectsTheMoreSpecificRuleAndEmitsFromLeftToRight) {
  EXPECT_EQ(chosen(make(Op::Add, y, make(Op::Shl, x, number(2)))),
            "shift:3 x 2; shift y 3f800000; add_co %0 %2; barrier _; => %5 %4");
  EXPECT_EQ(chosen(make(Op::Add, x, y)), "add_co x y; => %8 %9");
  EXPECT_EQ(chosen(number(5)), "copy 5; => %a _");
  EXPECT_EQ(chosen(make(Op::Add, half, half)), "nothing");
}

TEST_F(Matchers, ListsEachRuleOnce) {
  ASSERT_EQ(simplify_rules.size(), 8);
  EXPECT_STREQ(simplify_rules[0].name, "multiply-by-power");
  EXPECT_STREQ(simplify_rules[0].file, "toy.rules");
  EXPECT_EQ(simplify_rules[0].line, 13);
}

constexpr const char* kDeclarations = R"(
  (node add (for (T i32 i64)) (T T) T commutative) (node sub (for (T i32 i64)) (T T) T)
  (node zext (for (S i16 i32)) (S) i64) (node eq (for (T i32 i64)) (T T) i1)
  (predicate p (node)) (predicate scalar ()) (predicate vector ()) (exclusive scalar vector))";

std::string errors_of(const std::string& text) {
  const std::vector<rules::SourceFile> files = {{"d", kDeclarations, true}, {"f", "(ruleset s combine)\n" + text}};
  rules::Errors errors;
  generate_matchers(read_program(files, kInstrs, rules::Reading::Everything, errors), {}, errors);
  return absl::StrJoin(errors.lines(), "\n");
}

TEST(RuleChecks, Rejects) {
  const std::pair<std::string, const char*> cases[] = {
      {"(rule a (add x y) x", "f:2:1: error: this '(' is never closed"},
      {std::string(1000, '('), "f:2:101: error: lists are nested more than 100 deep"},
      {"(rule a (zext x) x)", "f:2:1: error: 'a' is ill-typed"},
      {"(rule a (eq x y) (eq 0 1))", "f:2:22: error: this could be i32 or i64; give it a suffix"},
      {"(rule a (mul x y) x)", "f:2:10: error: unknown node or matcher 'mul'"},
      {"(rule a (add x y) (mul x y))", "f:2:20: error: unknown name 'mul'"},
      {"(rule a (add.i8 x y) x)", "f:2:10: error: unknown type 'i8'"},
      {"(rule a (add x y) z)\n(rule b (sub x y) w)", "f:2:19: error: unbound variable 'z'\nf:3:19: error: unbound"},
      {"(rule a (add x) x)", "f:2:9: error: 'add' takes 2 arguments, not 1"},
      {"(rule a (add x y) (when x) x)", "f:2:25: error: expected an int, but this is a node"},
      {"(rule a (add x y) (when (p (sub x y))) x)", "f:2:28: error: a guard cannot make 'sub'"},
      {"(rule a (as r (add x y)) x)", "f:2:9: error: the root of a pattern must be an operation"},
      {"(define (f x) (f x)) (rule a (add x y) (f x))", "f:2:15: error: 'f' is defined in terms of itself"},
      {"(predicate p ())", "f:2:12: error: 'p' is already declared"},
      {"(node neg (i32) i32 (means (eq a a)))", "f:2:21: error: 'neg' is ill-typed"},
      {"(rule a (add x y) x)\n(rule a (sub x y) x)", "f:3:1: error: there is already a rule 'a', at f:2:1"},
      {"(rule a (sub x 0) x)\n(rule b (sub 0 x) x)", "f:3:1: error: 'b' overlaps 'a' (f:2:1)"},
      {"(rule a (add x y) (when (p x)) x)\n(rule b (add x y) (when (! (p x))) y)", "f:3:1: error: 'b' overlaps 'a'"},
      {"(ordered (rule a (sub x y) x)\n(rule b (sub x 1) x))", "f:3:1: error: 'b' can never fire: 'a' (f:2:10)"},
      {"(rule a (sub x 1) x)\n(rule b (priority 1) (sub x y) x)", "f:2:1: error: 'a' can never fire: 'b'"},
      {"(rule a (sub x y) (when (scalar) (vector)) x)", "f:2:1: error: 'a' can never fire: its conditions"},
      {"(ruleset t select)\n(rule a (sub x y) (shift x))", "f:3:19: error: 'shift' takes 2 arguments, not 1"},
      {"(ruleset t select)\n(rule a (sub x y) (shift x (barrier)))", "f:3:28: error: expected an operand, but"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(errors_of(text), HasSubstr(error)) << text;
}

TEST(RuleChecks, AcceptsRulesThatSomethingDecidesBetween) {
  for (const char* text : {
           "(rule a (sub x 0) x) (rule b (sub x 1) x) (rule c (sub x y) x)",
           "(rule a (sub.i32 x y) x) (rule b (sub.i64 x y) x)",
           "(rule a (sub x y) (when (p x)) x) (rule b (sub u v) (when (! (p u))) v)",
           "(rule a (sub x 0) (when (scalar)) x) (rule b (sub 0 x) (when (vector)) x)",
           "(rule a (add (sub x y) z) x) (rule b (add (sub x 1) z) x)",
           "(rule a (priority 1) (sub x 0) x) (rule b (sub 0 x) x)",
           "(ordered (rule a (sub x 0) x) (rule b (sub 0 x) x))",
       }) {
    EXPECT_EQ(errors_of(text), "") << text;
  }
}

TEST(NodeHeaders, NumberATargetsNodesAfterTheGenericOnes) {
  std::vector<rules::SourceFile> files = {{"d", kDeclarations, true, true},
                                          {"t", "(node mad-u64 (i32 i32 i64) i64 commutative divergent)"}};
  const auto header = [&] {
    rules::Errors errors;
    return generate_nodes(read_program(files, {}, rules::Reading::Declarations, errors), {"h", "n", ""});
  };
  EXPECT_THAT(header(), HasSubstr("dag::Op MadU64{static_cast<uint16_t>(dag::Op::FirstTarget) + 0};"));
  EXPECT_THAT(header(), HasSubstr(R"({"mad-u64", 3, dag::kCommutative | dag::kDivergent},)"));
  files = {{"d", kDeclarations, false, true}};
  EXPECT_THAT(header(), HasSubstr("  Zext,\n  Eq,\n  FirstTarget,\n"));
}

}  // namespace
}  // namespace gcnisel::toy
