#include "isel/rules/generate/candidates.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"

namespace gcnisel::rules {
namespace {

std::vector<Pattern> operand_orders(const Pattern& pattern) {
  std::vector<Pattern> orders = {pattern};
  for (size_t i = 0; i < pattern.operands.size(); ++i) {
    for (Pattern& order : std::exchange(orders, {})) {
      for (Pattern& operand : operand_orders(pattern.operands[i])) {
        order.operands[i] = std::move(operand);
        orders.push_back(order);
      }
    }
  }
  if (pattern.node == nullptr || !pattern.node->commutative) return orders;

  // The graph keeps constants on the right.
  const bool left_is_constant = pattern.operands[0].kind == Pattern::Kind::Constant;
  const bool right_is_constant = pattern.operands[1].kind == Pattern::Kind::Constant;
  for (Pattern& order : std::exchange(orders, {})) {
    if (right_is_constant || !left_is_constant) orders.push_back(order);
    std::swap(order.operands[0], order.operands[1]);
    if (left_is_constant || !right_is_constant) orders.push_back(order);
  }
  return orders;
}

class Flattener {
 public:
  Flattener(const Rule& rule, const Typing& typing) {
    candidate_.rule = &rule;
    candidate_.typing = &typing;
  }

  Candidate run(const Pattern& pattern) {
    visit(pattern, kRootPlace, false);
    for (const Expression& guard : candidate_.rule->guards) assume(guard, true);
    return std::move(candidate_);
  }

 private:
  Type type_of(TypeSlot slot) const { return slot == kNoSlot ? Type::Any : (*candidate_.typing)[slot]; }

  void learn(const std::string& question, const std::string& answer) {
    candidate_.contradictory |= candidate_.facts.try_emplace(question, answer).first->second != answer;
  }

  // Whether the operation's signatures leave one type for an operand, given its result and the operands before.
  bool type_is_implied(const Pattern& operation, size_t index) const {
    const auto fits = [&](Type declared, TypeSlot slot) { return declared == Type::Any || declared == type_of(slot); };
    return std::ranges::all_of(operation.node->signatures, [&](const Signature& signature) {
      bool possible = fits(signature.result, operation.type);
      for (size_t i = 0; i < index; ++i) possible &= fits(signature.operands[i], operation.operands[i].type);
      return !possible || signature.operands[index] == type_of(operation.operands[index].type);
    });
  }

  void visit(const Pattern& pattern, const Place& place, bool implied_type) {
    const auto add_test = [&](Test::Kind kind) -> Test& {
      return candidate_.tests.emplace_back(Test{kind, place, nullptr, nullptr, 0, {}});
    };
    if (pattern.kind == Pattern::Kind::Operation || pattern.kind == Pattern::Kind::Constant) {
      add_test(Test::Kind::Operation).node = pattern.node;
      learn("op " + place, pattern.node != nullptr ? pattern.node->name : "constant");
    }
    const Type type = type_of(pattern.type);
    if (type != Type::Any) learn("type " + place, type_name(type));
    if (type != Type::Any && !implied_type) add_test(Test::Kind::Type).value = static_cast<uint64_t>(type);

    for (const VariableId variable : pattern.names) {
      const auto [first, is_new] = candidate_.bindings.try_emplace(variable, place);
      if (is_new) continue;
      add_test(Test::Kind::Same).other = first->second;
      learn(absl::StrCat("same ", first->second, " ", place), "yes");
    }

    switch (pattern.kind) {
      case Pattern::Kind::Anything: break;
      case Pattern::Kind::Literal: {
        const uint64_t bits = pattern.literal.bits(type == Type::Any ? 64 : width_of(type));
        add_test(Test::Kind::Value).value = bits;
        learn("value " + place, absl::StrCat(bits));
        break;
      }
      case Pattern::Kind::Constant: visit(pattern.operands[0], bits_place(place), true); break;
      case Pattern::Kind::Operation:
        for (size_t i = 0; i < pattern.operands.size(); ++i) {
          visit(pattern.operands[i], operand_place(place, i), type_is_implied(pattern, i));
        }
        break;
      case Pattern::Kind::Matcher:
        add_test(Test::Kind::Matcher).matcher = pattern.matcher;
        learn(absl::StrCat(pattern.matcher->name, " matches ", place), "yes");
        for (size_t i = 0; i < pattern.operands.size(); ++i) {
          const Parameter& output = pattern.matcher->parameters[i];
          visit(pattern.operands[i], output_place(place, *pattern.matcher, i),
                output.same_type || output.type != Type::Any);
        }
        break;
    }
  }

  // A guard's text, the same whatever the rule calls its variables.
  std::string spell(const Expression& value) {
    switch (value.kind) {
      case Expression::Kind::Literal: return absl::StrCat(value.literal.bits(64));
      case Expression::Kind::Width: return absl::StrCat(width_of(type_of(value.type)));
      case Expression::Kind::Variable: {
        const auto bound = candidate_.bindings.find(value.variables[0]);
        return bound != candidate_.bindings.end() ? bound->second : let_values_[value.variables[0]];
      }
      case Expression::Kind::Let:
        for (const VariableId variable : value.variables) let_values_[variable] = spell(value.arguments[0]);
        return spell(value.arguments[1]);
      default:
        return absl::StrCat(static_cast<int>(value.kind), value.external != nullptr ? value.external->name : value.text,
                            spell_arguments(value));
    }
  }

  std::string spell_arguments(const Expression& value) {
    const auto append = [&](std::string* out, const Expression& argument) { *out += spell(argument); };
    return absl::StrCat("(", absl::StrJoin(value.arguments, ",", append), ")");
  }

  void assume(const Expression& guard, bool holds) {
    const std::string name = guard.kind == Expression::Kind::Operator ? guard.text : "";
    if (name == "!") return assume(guard.arguments[0], !holds);
    if (name == (holds ? "&&" : "||")) {
      for (const Expression& part : guard.arguments) assume(part, holds);
      return;
    }
    if (name == "!=" || name == ">=" || name == "<=") {
      Expression opposite = guard;
      opposite.text = name == "!=" ? "==" : name == ">=" ? "<" : ">";
      return assume(opposite, !holds);
    }
    learn("guard " + spell(guard), holds ? "yes" : "no");
    if (holds && name == "==" && guard.arguments[1].kind == Expression::Kind::Literal) {
      learn("value " + spell(guard.arguments[0]), spell(guard.arguments[1]));
    }
    if (holds && guard.external != nullptr) {
      for (const uint32_t group : guard.external->exclusive_groups) {
        learn(absl::StrCat("which of ", group, spell_arguments(guard)), guard.external->name);
      }
    }
  }

  Candidate candidate_;
  std::map<VariableId, std::string> let_values_;
};

// Whether `one` needs the same node in two places where `other` needs two different operations.
bool separates_same(const Candidate& one, const Candidate& other) {
  return std::ranges::any_of(one.tests, [&](const Test& test) {
    if (test.kind != Test::Kind::Same) return false;
    const auto here = other.facts.find("op " + test.place);
    const auto there = other.facts.find("op " + test.other);
    return here != other.facts.end() && there != other.facts.end() && here->second != there->second;
  });
}

}  // namespace

Place operand_place(const Place& node, size_t index) { return absl::StrCat(node, index); }

Place bits_place(const Place& constant) { return constant + "_bits"; }

Place output_place(const Place& node, const External& matcher, size_t index) {
  return absl::StrCat(node, "_", matcher.name, "_", index);
}

bool Candidate::excludes(const Candidate& other) const {
  const bool disagree = std::ranges::any_of(facts, [&](const auto& fact) {
    const auto found = other.facts.find(fact.first);
    return found != other.facts.end() && found->second != fact.second;
  });
  return disagree || separates_same(*this, other) || separates_same(other, *this);
}

bool Candidate::covers(const Candidate& other) const { return std::ranges::includes(other.facts, facts); }

std::vector<Candidate> candidates_of(const Rule& rule, const Typing& typing) {
  std::vector<Candidate> candidates;
  for (const Pattern& order : operand_orders(rule.pattern)) {
    Candidate next = Flattener(rule, typing).run(order);
    const auto shadows = [&](const Candidate& earlier) { return earlier.covers(next); };
    if (!next.contradictory && std::ranges::none_of(candidates, shadows)) candidates.push_back(std::move(next));
  }
  return candidates;
}

}  // namespace gcnisel::rules
