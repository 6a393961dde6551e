#include "prove/claims/rule_claims.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dag/node.h"
#include "prove/division/division_cases.h"
#include "prove/meanings/evaluator.h"
#include "prove/terms/paths.h"

namespace gcnisel::prove {
namespace {

using rules::Expression;
using rules::Pattern;

// The sets whose results mean something else than the value of the root.
constexpr std::string_view kDemandedBitsSet = "narrow";
constexpr std::string_view kConditionSet = "select_condition";

bool any_part(const Expression& expression, const std::function<bool(const Expression&)>& test) {
  return test(expression) ||
         std::ranges::any_of(expression.arguments, [&](const Expression& part) { return any_part(part, test); });
}

bool reads_flags(const rules::Rule& rule) {
  const auto reads = [](const Expression& whole) {
    return any_part(whole, [](const Expression& part) {
      return part.external != nullptr && (part.external->name == "flags" || part.external->name == "flags_of");
    });
  };
  return reads(rule.result) || std::ranges::any_of(rule.guards, reads);
}

bool uses_value_of(const Expression& expression, rules::VariableId id) {
  if (expression.external != nullptr && expression.external->name == "flags_of") return false;
  return std::ranges::count(expression.variables, id) != 0 ||
         std::ranges::any_of(expression.arguments, [&](const Expression& part) { return uses_value_of(part, id); });
}

// One row of a rule at one typing, on one path through its result.
class RuleInstance {
 public:
  RuleInstance(const rules::RuleSet& set, const rules::Rule& rule, const rules::Typing& typing)
      : set_(set), rule_(rule), evaluator_(scene_, rule, typing), has_flags_(reads_flags(rule)) {}

  Case state() {
    const Value root = match(rule_.pattern, false);
    scene_.root = root;
    premises_.push_back(!root.poison);
    if (set_.name == kConditionSet) premises_.push_back(scene_.is_scalar);
    if (set_.kind == rules::RuleSetKind::Select) scene_.machine.emplace(scene_.setting, scene_.is_scalar, root.width());
    for (const Expression& guard : rule_.guards) premises_.push_back(evaluator_.condition(guard));

    const Evaluated result = evaluator_.evaluate(rule_.result);
    const Term goal = scene_.machine ? is_held_in(std::get<std::vector<Operand>>(result), root)
                                     : is_refined_by(std::get<Value>(result), root);
    const Term premise = all_of(premises_) && all_of(scene_.facts) && path_condition();
    constants_.insert(constants_.end(), divisors_.begin(), divisors_.end());
    Case query{describe(rule_.pattern), premise, goal, scene_.shown, constants_, choices()};
    scene_.setting.show_in(query);
    return query;
  }

  const Divisions& divisions() const { return scene_.divisions; }

 private:
  // ---- The pattern

  // A node that the result uses too keeps its value, and so the pattern has no say in that.
  Value match(const Pattern& pattern, bool is_kept) {
    is_kept |=
        std::ranges::any_of(pattern.names, [&](rules::VariableId id) { return uses_value_of(rule_.result, id); });
    if (pattern.kind == Pattern::Kind::Anything && !pattern.names.empty()) {
      if (const Value* same = std::get_if<Value>(&evaluator_.variable(pattern.names[0]))) return name(pattern, *same);
    }
    const unsigned width = evaluator_.width(pattern.type);
    switch (pattern.kind) {
      case Pattern::Kind::Anything: return name(pattern, any_node(width));
      case Pattern::Kind::Constant: return name(pattern, {match_constant(pattern.operands[0], width)});
      case Pattern::Kind::Operation: return name(pattern, match_operation(pattern, width, is_kept));
      default: throw Obstacle{"its pattern calls a matcher, which is C++"};
    }
  }

  Value any_node(unsigned width) const {
    const Term bits = any_bits("node", width);
    const Term poison = any_truth("poison");
    return {bits, poison, any_flags()};
  }

  Term any_flags() const { return has_flags_ ? any_bits("flags", kFlagsWidth) : number(0, kFlagsWidth); }

  Term match_constant(const Pattern& pattern, unsigned width) {
    if (pattern.kind == Pattern::Kind::Literal) return number(pattern.literal.bits(width), width);
    Term bits = constants_.emplace_back(any_bits("constant", width));
    for (const rules::VariableId id : pattern.names) {
      if (const Term* same = std::get_if<Term>(&evaluator_.variable(id)))
        premises_.push_back(*same == resize(bits, 64));
      evaluator_.variable(id) = resize(bits, 64);
      scene_.shown.push_back({rule_.variables[id].name, bits});
    }
    return bits;
  }

  Value match_operation(const Pattern& pattern, unsigned width, bool is_kept) {
    const std::string& operation = pattern.node->name;
    std::vector<Value> operands;
    for (const Pattern& operand : pattern.operands) operands.push_back(match(operand, is_kept));
    if (operation == "udiv" || operation == "urem") divisors_.push_back(operands[1].bits);
    const Term flags = any_flags();
    if (has_flags_) scene_.shown.push_back({"the flags of " + describe(pattern), flags});
    const bool only_moves_bits = operation == "fneg" || operation == "fabs" || operation == "pack";
    if (!only_moves_bits) permissions_ = permissions_ & flags;
    Liberties own;  // A later rewrite of a kept node may take any liberty.
    Value value = meaning_of(scene_, *pattern.node,
                             {operation, width, operands, flags, is_kept ? own : liberties_, scene_.setting});
    // Flags that the rule doesn't read can only make poison.
    if (!has_flags_ && &pattern != &rule_.pattern) value.poison = value.poison || any_truth("broken-flag");
    if (is_kept) value.product.reset();
    return value;
  }

  Value name(const Pattern& pattern, Value value) {
    for (const rules::VariableId id : pattern.names) {
      if (const Value* same = std::get_if<Value>(&evaluator_.variable(id))) {
        premises_.push_back(same->bits == value.bits && same->poison == value.poison);
        continue;
      }
      value.name = rule_.variables[id].name;
      evaluator_.variable(id) = value;
      scene_.shown.push_back({value.name, value.bits, value.poison});
    }
    return value;
  }

  std::string describe(const Pattern& pattern) const {
    const std::string type = absl::StrCat(".i", evaluator_.width(pattern.type));
    if (pattern.kind == Pattern::Kind::Constant) return describe(pattern.operands[0]);
    if (pattern.kind == Pattern::Kind::Literal) {
      return absl::StrCat("0x", absl::Hex(pattern.literal.bits(evaluator_.width(pattern.type))));
    }
    if (pattern.node == nullptr) return (pattern.names.empty() ? "_" : rule_.variables[pattern.names[0]].name) + type;
    const auto append = [&](std::string* out, const Pattern& operand) { *out += describe(operand); };
    return absl::StrCat("(", pattern.node->name, type, " ", absl::StrJoin(pattern.operands, " ", append), ")");
  }

  // ---- The result

  // Where just one node of the result has the same liberty, the pattern had best do as that does.
  std::vector<Choice> choices() const {
    std::vector<Choice> choices;
    for (const Liberties::Entry& entry : liberties_.entries()) {
      std::vector<Term> same;
      for (const Liberties& made : scene_.made_liberties) {
        for (const Liberties::Entry& other : made.entries()) {
          if (z3::eq(other.subject, entry.subject)) same.push_back(other.is_taken);
        }
      }
      choices.push_back({entry.is_taken, same.size() == 1 ? std::optional(same[0]) : std::nullopt});
    }
    return choices;
  }

  Term is_refined_by(const Value& result, const Value& root) {
    show_sides(root, result.bits, result.poison);
    std::vector<Term> goals = {!result.poison};
    if (set_.name == kDemandedBitsSet) {
      const Term demanded = resize(scene_.demanded, root.width());
      scene_.shown.push_back({"(demanded)", demanded});
      premises_.push_back(scene_.demanded == resize(demanded, 64));
      goals.push_back((result.bits & demanded) == (root.bits & demanded));
    } else {
      goals.push_back(root.is_met_by(result.bits));
    }
    if (root.second) goals.push_back(result.second ? *result.second == *root.second : truth(false));
    // A float's flags are permissions, which all of the pattern must have given.
    const Term forbidden = ~(permissions_ | number(dag::kPoisonFlags, kFlagsWidth));
    for (const Term& flags : scene_.made_flags) goals.push_back((flags & forbidden) == 0);
    return all_of(goals);
  }

  Term is_held_in(const std::vector<Operand>& results, const Value& root) {
    const Machine& machine = *scene_.machine;
    if (set_.name == kConditionSet) {
      show_sides(root, as_bits(machine.scc()), truth(false));
      return as_bits(machine.scc()) == root.bits;
    }
    if (results.size() < (root.second ? 2 : 1)) return truth(false);
    const Machine::Reading first = machine.read_as_node(results[0], root.width());
    show_sides(root, first.bits, truth(false));
    Term first_is_right = first.is_proper && root.is_met_by(first.bits);
    if (!root.second) return first_is_right;
    const Machine::Reading second = machine.read_as_node(results[1], 1);
    scene_.shown.push_back({"the pattern's flag", as_bits(*root.second)});
    scene_.shown.push_back({"the result's flag", second.bits});
    return first_is_right && second.is_proper && second.bits == as_bits(*root.second);
  }

  void show_sides(const Value& root, const Term& bits, const Term& poison) {
    scene_.shown.push_back({"the pattern", root.bits});
    scene_.shown.push_back({"the result", bits, poison});
  }

  const rules::RuleSet& set_;
  const rules::Rule& rule_;
  Scene scene_;
  Evaluator evaluator_;
  bool has_flags_;
  Liberties liberties_;  // Of all nodes that the rule replaces.
  Term permissions_ = ones(kFlagsWidth);
  std::vector<Term> premises_;
  std::vector<Term> constants_;
  std::vector<Term> divisors_;  // A guard may leave one few values too.
};

Statement state_rule(const rules::RuleSet& set, std::span<const rules::Rule> rows) {
  Statement statement;
  Divisions divisions;
  for (unsigned row = 0; row < rows.size(); ++row) {
    for (const rules::Typing& typing : rows[row].typings) {
      for_each_path([&] {
        try {
          RuleInstance instance(set, rows[row], typing);
          statement.cases.push_back(instance.state());
          divisions.insert(instance.divisions().begin(), instance.divisions().end());
          statement.cases.back().group = row;
        } catch (const Obstacle& obstacle) {
          if (statement.obstacle.empty()) statement.obstacle = obstacle.reason;
        }
      });
    }
  }
  for (const auto& [op, width] : divisions) {
    for (Case& query : division_cases(op, width)) {
      query.group = static_cast<unsigned>(rows.size());
      statement.cases.push_back(std::move(query));
    }
  }
  return statement;
}

}  // namespace

std::vector<Claim> rule_claims(const rules::Program& program) {
  std::vector<Claim> claims;
  for (const rules::RuleSet& set : program.rule_sets) {
    for (auto first = set.rules.begin(); first != set.rules.end();) {
      const auto end =
          std::find_if(first, set.rules.end(), [&](const rules::Rule& row) { return row.name != first->name; });
      const std::string place = absl::StrCat(std::string(first->where.file), ":", first->where.line);
      claims.push_back({Subject::Rule, first->name, place, [&set, first, end] {
                          return state_rule(set, {first, end});
                        }});
      first = end;
    }
  }
  return claims;
}

}  // namespace gcnisel::prove
