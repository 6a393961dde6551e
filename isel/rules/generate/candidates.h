// A rule as a flat list of tests, once for each typing and each order of its commutative operands.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "isel/rules/program.h"

namespace gcnisel::rules {

// Names a value that a pattern reaches, by the path to it. It is also that value's name in the generated code.
using Place = std::string;
inline constexpr const char* kRootPlace = "n";

Place operand_place(const Place& node, size_t index);
Place bits_place(const Place& constant);
Place output_place(const Place& node, const External& matcher, size_t index);

struct Test {
  enum class Kind : uint8_t {
    Operation,  // `node`, or a constant if that is null.
    Type,       // `value` is a Type.
    Value,
    Matcher,
    Same,  // As `other`.
  };

  Kind kind = Kind::Operation;
  Place place;
  const NodeDeclaration* node = nullptr;
  const External* matcher = nullptr;
  uint64_t value = 0;
  Place other;

  friend bool operator==(const Test&, const Test&) = default;
};

struct Candidate {
  const Rule* rule = nullptr;
  const Typing* typing = nullptr;
  std::vector<Test> tests;               // Each comes after those that bring its places into reach.
  std::map<VariableId, Place> bindings;  // The pattern's variables.
  // All that is known when it fires, guards included, as questions and their answers.
  std::map<std::string, std::string> facts;
  bool contradictory = false;

  // No node can match both.
  bool excludes(const Candidate& other) const;
  // It matches every node that the other matches.
  bool covers(const Candidate& other) const;
};

std::vector<Candidate> candidates_of(const Rule& rule, const Typing& typing);

}  // namespace gcnisel::rules
