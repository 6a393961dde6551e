// Rule files after reading: names resolved, `for` and `define` expanded, every typing listed. The checks, the code
// generator and a prover all work on this form. docs/rules.md describes the language.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "isel/machine/instr_info.h"
#include "isel/rules/syntax.h"
#include "isel/rules/values.h"

namespace gcnisel::rules {

struct SourceFile {
  std::string path;
  std::string text;
  bool imported = false;  // Its declarations are visible, but it generates nothing.
  bool generic = false;   // Its nodes are enumerators of dag::Op, not a target's.
};

// What a variable or an expression stands for.
enum class Sort : uint8_t {
  Int,
  Node,
  Operand,
  Float,    // A literal whose width is not yet known. None is left in a finished rule.
  Nothing,  // An instruction with no result.
  Pair,     // Both results of a selected node.
  Invalid,  // An error has been reported.
};

// Each node that a rule matches or makes has a slot, and a Typing gives each slot a type.
using TypeSlot = uint32_t;
using Typing = std::vector<Type>;
inline constexpr TypeSlot kRootSlot = 0;
inline constexpr TypeSlot kNoSlot = ~TypeSlot{0};

using VariableId = uint32_t;

struct Variable {
  std::string name;
  Sort sort = Sort::Invalid;
  TypeSlot type = kNoSlot;  // Of a node, or of the constant that an int was bound from.
};

struct Parameter {
  Sort sort = Sort::Int;
  Type type = Type::Any;
  bool same_type = false;  // As the first argument, or as the matched node.
};

struct Rule;

// A predicate, function or matcher: a member of the C++ context.
struct External {
  std::string name;
  std::vector<Parameter> parameters;  // A matcher's are its outputs.
  Parameter result;
  bool is_predicate = false;
  std::vector<uint32_t> exclusive_groups;
  // What `ensures` states, as the only guard of a rule whose first variables are the arguments and then the result.
  std::shared_ptr<const Rule> promise;
};

struct NodeDeclaration;

struct Pattern {
  enum class Kind : uint8_t {
    Anything,
    Literal,    // An int; `type` is that of the constant that holds it, if one does.
    Constant,   // Its one operand matches the bits.
    Operation,  // `node`
    Matcher,    // `matcher`; the operands match its outputs.
  };

  Kind kind = Kind::Anything;
  TypeSlot type = kNoSlot;
  std::vector<VariableId> names;
  std::vector<Pattern> operands;
  const NodeDeclaration* node = nullptr;
  const External* matcher = nullptr;
  Literal literal;
};

struct Expression {
  enum class Kind : uint8_t {
    Literal,      // A float takes the width of `type`, or 32 bits if there is none.
    Variable,     // `variables[0]`
    Verbatim,     // The C++ constant `text`.
    Operator,     // `text`, with one or two arguments.
    Width,        // Of `type`.
    Inspect,      // `text` is "bits" or "poison?", of the argument or else of the root. Only in a promise.
    Call,         // `external`
    If,           // condition, then, else
    Let,          // Binds `variables` to the results of the first argument, and yields the second.
    Constant,     // A node of `type` that holds the argument.
    Make,         // `node` of `type`; the last argument is its flags.
    Use,          // The operand that holds a node's value.
    Immediate,    // The operand that holds an int's low 32 bits.
    NoOperand,    // An optional operand that is left out.
    Instruction,  // `opcode`; the last argument is its controls.
    Results,      // Two operands.
  };

  Kind kind = Kind::Literal;
  Sort sort = Sort::Invalid;
  Location where;
  TypeSlot type = kNoSlot;
  std::vector<Expression> arguments;
  std::vector<VariableId> variables;
  Literal literal;
  std::string text;
  const External* external = nullptr;
  const NodeDeclaration* node = nullptr;
  const machine::InstrInfo* instruction = nullptr;
  uint16_t opcode = 0;
};

// One row of a rule as it was written. The rows of one rule share its name and its place.
struct Rule {
  std::string name;
  Location where;
  int64_t priority = 0;
  uint32_t group = 0;  // Among the rules of one group, an earlier one wins.
  std::vector<Variable> variables;
  Pattern pattern;
  std::vector<Expression> guards;
  Expression result;
  std::vector<Typing> typings;
};

struct Signature {
  std::vector<Type> operands;
  Type result = Type::Any;
};

struct NodeDeclaration {
  std::string name;
  const SourceFile* file = nullptr;
  std::vector<Signature> signatures;
  std::vector<std::string> traits;
  bool commutative = false;
  std::vector<Rule> meanings;  // For each signature that `means` fits, a rule that rewrites the node to its meaning.

  size_t num_operands() const { return signatures[0].operands.size(); }
};

enum class RuleSetKind : uint8_t { Combine, Select };

struct RuleSet {
  std::string name;
  RuleSetKind kind = RuleSetKind::Combine;
  std::vector<Rule> rules;
};

// Points into itself, the source files and the instruction table.
struct Program {
  Program() = default;
  Program(Program&&) noexcept = default;
  Program& operator=(Program&&) noexcept = default;

  std::deque<NodeDeclaration> nodes;
  std::map<std::string, External> functions;  // With the predicates, by C++ name.
  std::map<std::string, External> matchers;
  std::deque<RuleSet> rule_sets;
};

}  // namespace gcnisel::rules
