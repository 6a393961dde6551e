// The decision tree backtracks, so no candidate's code is ever repeated: a subtree that fires nothing falls out to the
// next. Candidates share a test when they can be brought together without passing one that they overlap.

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "isel/rules/generate/action.h"
#include "isel/rules/generate/generate.h"
#include "isel/rules/generate/ordering.h"

namespace gcnisel::rules {
namespace {

// A candidate, with the tests that the path to this point of the tree has not made.
struct Pending {
  const Candidate* candidate;
  std::vector<Test> tests;
};
using PendingList = std::vector<Pending>;

// The candidates that expect one outcome of a shared test.
struct Branch {
  Test test;
  PendingList list;
};

bool is_switch(const Test& test) { return test.kind == Test::Kind::Operation || test.kind == Test::Kind::Type; }

bool can_share(const Test& a, const Test& b) { return is_switch(a) ? a.kind == b.kind && a.place == b.place : a == b; }

std::string node_at(const Place& place) { return place == kRootPlace ? "root" : absl::StrCat("cx.node(", place, ")"); }

std::string file_name(const Location& where) { return std::string(where.file.substr(where.file.rfind('/') + 1)); }

// Moves the candidates that can share the first one's next test out of the list.
std::vector<Branch> take_branches(PendingList& list) {
  const Test shared = list[0].tests[0];
  std::vector<Branch> branches;
  for (Pending& pending : std::exchange(list, {})) {
    const auto test = std::ranges::find_if(pending.tests, [&](const Test& own) { return can_share(own, shared); });
    const auto may_pass = [&](const Pending& skipped) { return skipped.candidate->excludes(*pending.candidate); };
    if (test == pending.tests.end() || !std::ranges::all_of(list, may_pass)) {
      list.push_back(std::move(pending));
      continue;
    }
    auto branch = std::ranges::find(branches, *test, &Branch::test);
    if (branch == branches.end()) branch = branches.insert(branch, {*test, {}});
    pending.tests.erase(test);
    branch->list.push_back(std::move(pending));
  }
  return branches;
}

// Declares the places that an operation's test has brought into reach.
std::string declare_operands(const Test& test) {
  if (test.node == nullptr) {
    return absl::Substitute("[[maybe_unused]] const uint64_t $0 = $1.payload;\n", bits_place(test.place),
                            node_at(test.place));
  }
  std::string code;
  for (size_t i = 0; i < test.node->num_operands(); ++i) {
    absl::SubstituteAndAppend(&code, "[[maybe_unused]] const dag::NodeId $0 = $1.operands[$2];\n",
                              operand_place(test.place, i), node_at(test.place), i);
  }
  return code;
}

std::string indent(const std::string& code) {
  std::string result;
  size_t depth = 0;
  for (const absl::string_view line : absl::StrSplit(code, '\n')) {
    if (!line.empty() && line.front() == '}' && depth > 0) --depth;
    if (!line.empty()) absl::StrAppend(&result, std::string(2 * depth, ' '), line);
    if (!line.empty() && line.back() == '{' && line.substr(0, 9) != "namespace") ++depth;
    result += '\n';
  }
  return result;
}

class TreeWriter {
 public:
  TreeWriter(const RuleSet& set, const std::string& context)
      : set_(set),
        context_(context),
        result_type_(set.kind == RuleSetKind::Combine ? "dag::NodeId" : "bool"),
        no_match_(set.kind == RuleSetKind::Combine ? "dag::kNoNode" : "false") {}

  std::string run(const std::vector<Candidate>& candidates) {
    std::string rows;
    for (const Rule& rule : set_.rules) {
      if (!rule_indices_.try_emplace(rule.name, rule_indices_.size()).second) continue;
      absl::SubstituteAndAppend(&rows, "{\"$0\", \"$1\", $2},\n", rule.name, file_name(rule.where), rule.where.line);
    }

    PendingList list;
    for (const Candidate& candidate : candidates) list.push_back({&candidate, candidate.tests});
    std::string cases;
    for (Branch& branch : list.empty() ? std::vector<Branch>{} : take_branches(list)) {
      const NodeDeclaration* node = branch.test.node;
      const std::string name = "match_" + (node != nullptr ? snake_case(node->name) : "const");
      const std::string body = declare_operands(branch.test) + subtree(std::move(branch.list));
      // Inlined, each would make the switch save registers for all.
      absl::SubstituteAndAppend(&functions_,
                                "[[gnu::noinline]] $0 $1(Context& cx, const dag::Node& root) {\n$2return $3;\n}\n\n",
                                result_type_, name, body, no_match_);
      absl::SubstituteAndAppend(&cases, "case op_code($0): return $1_tree::$2(cx, root);\n", cpp_op(node), set_.name,
                                name);
    }
    return absl::Substitute(R"(namespace {
namespace $0_tree {

using Context = $7;

constexpr std::array<dag::RuleInfo, $1> kRules = {{
$2}};

$3}  // namespace $0_tree
}  // namespace

extern const std::span<const dag::RuleInfo> $0_rules;
constinit const std::span<const dag::RuleInfo> $0_rules = $0_tree::kRules;

$4 $0([[maybe_unused]] $7& cx, const dag::Node& root) {
switch (op_code(root.op)) {
$5default: return $6;
}
}

)",
                            set_.name, rule_indices_.size(), rows, functions_, result_type_, cases, no_match_,
                            context_);
  }

 private:
  std::string subtree(PendingList list) {
    std::string code;
    while (!list.empty()) {
      if (list[0].tests.empty()) {
        code += leaf(*list[0].candidate);
        list.erase(list.begin());
        continue;
      }
      std::vector<Branch> branches = take_branches(list);
      code += is_switch(branches[0].test) ? switch_on(branches) : conditional(branches[0]);
    }
    return code;
  }

  std::string switch_on(std::vector<Branch>& branches) {
    const Test& first = branches[0].test;
    const bool on_type = first.kind == Test::Kind::Type;
    using Case = std::pair<std::string, std::string>;  // The labels, and the body that they share.
    std::vector<Case> cases;
    for (Branch& branch : branches) {
      const Test& test = branch.test;
      std::string body = subtree(std::move(branch.list));
      if (!on_type) body.insert(0, declare_operands(test));
      if (test.node != nullptr) body.insert(0, absl::StrCat("if (!cx.sees(", test.place, ")) break;\n"));
      auto same = std::ranges::find(cases, body, &Case::second);
      if (same == cases.end()) same = cases.insert(same, {"", body});
      absl::StrAppend(&same->first, "case ",
                      on_type ? cpp_type(static_cast<Type>(test.value)) : "op_code(" + cpp_op(test.node) + ")", ": ");
    }
    std::string code =
        absl::Substitute(on_type ? "switch ($0.type) {\n" : "switch (op_code($0.op)) {\n", node_at(first.place));
    for (const auto& [labels, body] : cases) absl::StrAppend(&code, labels, "{\n", body, "break;\n}\n");
    return code + "default: break;\n}\n";
  }

  std::string conditional(Branch& branch) {
    const Test& test = branch.test;
    const std::string body = subtree(std::move(branch.list));
    if (test.kind != Test::Kind::Matcher) {
      return absl::Substitute("if ($0 == $1) {\n$2}\n", test.place,
                              test.kind == Test::Kind::Same ? test.other : cpp_literal(test.value), body);
    }
    std::string outputs;
    std::string arguments = test.place;
    for (size_t i = 0; i < test.matcher->parameters.size(); ++i) {
      const Place output = output_place(test.place, *test.matcher, i);
      absl::StrAppend(&outputs, cpp_sort(test.matcher->parameters[i].sort), " ", output, "{};\n");
      absl::StrAppend(&arguments, ", ", output);
    }
    return absl::Substitute("{\n$0if (cx.$1($2)) {\n$3}\n}\n", outputs, test.matcher->name, arguments, body);
  }

  std::string leaf(const Candidate& candidate) {
    const Rule& rule = *candidate.rule;
    const std::string text =
        action_function(candidate, set_.kind, absl::StrCat("kRules[", rule_indices_[rule.name], "]"));
    const std::string comment =
        absl::StrCat("// ", rule.name, " (", file_name(rule.where), ":", rule.where.line, ")\n");
    const auto [action, is_new] = actions_.try_emplace(text, absl::StrCat("action", actions_.size()));
    if (is_new) absl::StrAppend(&functions_, comment, result_type_, " ", action->second, text, "\n");

    std::string call = action->second + "(cx, root";
    for (const auto& [variable, place] : candidate.bindings) absl::StrAppend(&call, ", ", place);
    return comment + absl::Substitute(set_.kind == RuleSetKind::Select
                                          ? "if ($0)) return true;\n"
                                          : "if (const dag::NodeId made = $0); made != dag::kNoNode) return made;\n",
                                      call);
  }

  const RuleSet& set_;
  const std::string& context_;
  const char* result_type_;
  const char* no_match_;
  std::map<std::string, size_t> rule_indices_;
  std::map<std::string, std::string> actions_;  // From text to name.
  std::string functions_;
};

}  // namespace

std::string generate_matchers(const Program& program, const OutputOptions& options, Errors& errors) {
  std::string trees;
  for (const RuleSet& set : program.rule_sets)
    trees += TreeWriter(set, options.context).run(order_candidates(set, errors));
  return absl::Substitute(R"(// Generated by the rule compiler.
#include <array>
#include <cstdint>
#include <span>

#include "$0"

#pragma GCC diagnostic ignored "-Wunused-function"

namespace $1 {
namespace {
$2
}  // namespace

$3}  // namespace $1
)",
                          options.header, options.cpp_namespace, kPrelude, indent(trees));
}

}  // namespace gcnisel::rules
