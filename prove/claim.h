// What is to be proved, and how that came out.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "prove/terms/terms.h"

namespace gcnisel::prove {

// A line of a counterexample.
struct Shown {
  std::string name;
  Term value;
  Term poison = truth(false);
  Term matters = truth(true);
};

// A condition that may be set to whatever makes the goal hold.
struct Choice {
  Term variable;
  std::optional<Term> guess;
};

// A statement on the way to a goal. It is proved from the premise and the steps before it.
struct Step {
  Term statement;
  std::vector<Term> hides = {};  // From then on these count as variables, of which only the steps say anything.
};

// One query: wherever the premise holds, so does the goal, for some setting of the choices.
struct Case {
  std::string label;
  Term premise;
  Term goal;
  std::vector<Shown> shown = {};
  // Terms that may have few values under the premise, so that the solver can try these one by one.
  std::vector<Term> splits = {};
  std::vector<Choice> choices = {};
  // In each group, the premise of some case must be able to hold.
  unsigned group = 0;
  // If there are any, the solver first tries this way, with the laws of solve/laws.h for products and quotients.
  std::vector<Step> steps = {};
  // Only in a case on integers: instances of laws, which the solver would not find.
  Term hints = truth(true);
};

// Thrown where a case cannot be put to the solver.
struct Obstacle {
  std::string reason;
};

struct Statement {
  std::vector<Case> cases = {};
  std::string obstacle = {};        // Why some cases are missing, if any are.
  std::vector<Case> narrower = {};  // The same at kNarrowWidth bits, for when the solver gives up.
};
inline constexpr unsigned kNarrowWidth = 8;

enum class Subject : uint8_t { Rule, Transfer, Address, Code };

struct Claim {
  Subject subject;
  std::string name;
  std::string place;  // FILE or FILE:LINE
  std::function<Statement()> state;
};

enum class Verdict : uint8_t { Proved, Unproved, Refuted };

struct Answer {
  Verdict verdict = Verdict::Proved;
  std::string detail = {};  // Why it is unproved, or the counterexample.
};

}  // namespace gcnisel::prove
