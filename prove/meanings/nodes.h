// The meanings of the nodes that have no `means`. They are what rules are proved against; docs/proofs.md has them in
// words.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "prove/meanings/liberties.h"
#include "prove/meanings/setting.h"

namespace gcnisel::prove {

inline constexpr unsigned kFlagsWidth = 16;

// The factors of a product before it was rounded.
struct Product {
  Term a, b;
  Term may_fuse;
};

struct Value {
  Term bits;
  Term poison = truth(false);
  Term flags = number(0, kFlagsWidth);
  std::string name = {};  // In the pattern, if it has one.
  std::optional<Term> second = {};
  std::optional<Product> product = {};
  // If set, which bits are as good as `bits`: all NaNs are, for one.
  std::function<Term(const Term&)> accepts = {};

  unsigned width() const { return width_of(bits); }
  Term is_met_by(const Term& other) const { return accepts ? accepts(other) : other == bits; }
};

struct Operation {
  std::string name;
  unsigned width;
  std::vector<Value> operands;
  Term flags;
  Liberties& liberties;
  const Setting& setting;

  Term has(unsigned flag) const { return (flags & number(flag, kFlagsWidth)) != 0; }
  Term has_poison_operand() const {
    Term any = truth(false);
    for (const Value& operand : operands) any = any || operand.poison;
    return any;
  }
};

// Each gives nothing for an operation that is not of its kind.
std::optional<Value> integer_meaning(const Operation& operation);
std::optional<Value> float_meaning(const Operation& operation);

// Whether the node stands for an instruction with an error of its own, or for a step of a division.
bool is_approximate(const std::string& name);

}  // namespace gcnisel::prove
