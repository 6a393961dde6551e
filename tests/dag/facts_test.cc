// Each transfer function against every pair of values that every pair of facts allows, at small widths.
#include <algorithm>
#include <optional>
#include <vector>

#include "dag/fact_operations.h"
#include "gtest/gtest.h"

namespace gcnisel::dag {
namespace {

bool allows(const Facts& facts, uint64_t value) {
  value &= facts.mask();
  const int64_t top = sign_extend(value, facts.width) >> (facts.width - facts.sign_bits);
  return (value & facts.zero) == 0 && (~value & facts.one) == 0 && (top == 0 || top == -1);
}

struct Described {
  Facts facts;
  std::vector<uint64_t> values;
};

std::vector<Described> all_facts(unsigned width) {
  std::vector<Described> all;
  for (uint64_t zero = 0; zero <= low_bits(width); ++zero) {
    for (uint64_t one = 0; one <= low_bits(width); ++one) {
      for (unsigned sign_bits = 1; sign_bits <= width && (zero & one) == 0; ++sign_bits) {
        Described described{Facts::of(width, zero, one, sign_bits), {}};
        for (uint64_t value = 0; value <= low_bits(width); ++value) {
          if (allows(described.facts, value)) described.values.push_back(value);
        }
        if (described.facts.sign_bits == sign_bits && !described.values.empty()) all.push_back(described);
      }
    }
  }
  return all;
}

// The operands of an operation, as unsigned and as signed numbers.
struct In {
  uint64_t a, b;
  int64_t sa, sb;
  unsigned width;

  std::optional<uint64_t> unless_wrapping(int64_t exact) const {
    return exact == sign_extend(exact, width) ? std::optional<uint64_t>(exact) : std::nullopt;
  }
};

using Value = std::optional<uint64_t>;  // Nothing for poison.
using F = const Facts&;

struct Operation {
  const char* name;
  Facts (*transfer)(F, F);
  Value (*compute)(In);
  bool is_exact_on_constants;
};

const Operation kOperations[] = {
    {"and", facts::bit_and, [](In x) -> Value { return x.a & x.b; }, true},
    {"or", facts::bit_or, [](In x) -> Value { return x.a | x.b; }, true},
    {"xor", facts::bit_xor, [](In x) -> Value { return x.a ^ x.b; }, true},
    {"add", [](F a, F b) { return facts::add(a, b); }, [](In x) -> Value { return x.a + x.b; }, true},
    {"add nsw", [](F a, F b) { return facts::add(a, b, true); }, [](In x) { return x.unless_wrapping(x.sa + x.sb); },
     true},
    {"sub", facts::sub, [](In x) -> Value { return x.a - x.b; }, true},
    {"mul", [](F a, F b) { return facts::mul(a, b); }, [](In x) -> Value { return x.a * x.b; }, false},
    {"mul nsw", [](F a, F b) { return facts::mul(a, b, true); }, [](In x) { return x.unless_wrapping(x.sa * x.sb); },
     false},
    {"umulhi", facts::umulhi, [](In x) -> Value { return x.a * x.b >> x.width; }, false},
    {"udiv", facts::udiv, [](In x) { return x.b == 0 ? Value() : x.a / x.b; }, false},
    {"urem", facts::urem, [](In x) { return x.b == 0 ? Value() : x.a % x.b; }, false},
    {"shl", facts::shl, [](In x) -> Value { return x.a << x.b % x.width; }, true},
    {"lshr", facts::lshr, [](In x) -> Value { return x.a >> x.b % x.width; }, true},
    {"ashr", facts::ashr, [](In x) -> Value { return x.sa >> x.b % x.width; }, true},
    {"umin", facts::umin, [](In x) -> Value { return std::min(x.a, x.b); }, false},
    {"umax", facts::umax, [](In x) -> Value { return std::max(x.a, x.b); }, false},
    {"smin", facts::smin, [](In x) -> Value { return std::min(x.sa, x.sb); }, false},
    {"smax", facts::smax, [](In x) -> Value { return std::max(x.sa, x.sb); }, false},
    {"either", facts::either, [](In x) -> Value { return x.b; }, false},
    {"both", facts::both, [](In x) { return x.a == x.b ? x.a : Value(); }, true},
    {"eq", facts::eq, [](In x) -> Value { return x.a == x.b; }, true},
    {"ult", facts::ult, [](In x) -> Value { return x.a < x.b; }, true},
    {"slt", facts::slt, [](In x) -> Value { return x.sa < x.sb; }, true},
    {"concat", facts::concat, [](In x) -> Value { return x.a | x.b << x.width; }, true},
    {"abs", [](F a, F) { return facts::abs(a); }, [](In x) -> Value { return x.sa < 0 ? -x.sa : x.sa; }, false},
    {"zext", [](F a, F) { return facts::zext(a, 64); }, [](In x) -> Value { return x.a; }, true},
    {"sext", [](F a, F) { return facts::sext(a, 64); }, [](In x) -> Value { return x.sa; }, true},
    {"low half", [](F a, F) { return facts::extract(a, 0, a.width / 2); }, [](In x) -> Value { return x.a; }, true},
    {"high bits", [](F a, F) { return facts::extract(a, 1, a.width - 1); }, [](In x) -> Value { return x.a >> 1; },
     true},
};

testing::AssertionResult is_sound(const Operation& operation, const Described& a, const Described& b) {
  const Facts result = operation.transfer(a.facts, b.facts);
  const unsigned width = a.facts.width;
  for (const uint64_t x : a.values) {
    for (const uint64_t y : b.values) {
      const Value value = operation.compute({x, y, sign_extend(x, width), sign_extend(y, width), width});
      const bool must_be_exact = operation.is_exact_on_constants && a.facts.is_constant() && b.facts.is_constant();
      if (value && (!allows(result, *value) || (must_be_exact && !result.is_constant()))) {
        return testing::AssertionFailure() << operation.name << " of " << x << " and " << y << " at width " << width;
      }
    }
  }
  return testing::AssertionSuccess();
}

TEST(Facts, HoldForEveryValueAtSmallWidths) {
  for (const unsigned width : {2u, 4u}) {
    const std::vector<Described> all = all_facts(width);
    for (const Operation& operation : kOperations) {
      for (const Described& a : all) {
        for (const Described& b : all) ASSERT_TRUE(is_sound(operation, a, b));
      }
    }
  }
}

TEST(Facts, TheCheckRefutesAWrongFunction) {
  const Operation forgets_carries{"add", facts::bit_or, [](In x) -> Value { return x.a + x.b; }, false};
  const Described one{Facts::constant(4, 1), {1}};
  EXPECT_FALSE(is_sound(forgets_carries, one, one));
}

TEST(Facts, AreAsSharpAsTheMultiplyRulesNeed) {
  const Facts word = facts::zext(Facts::unknown(32), 64);
  EXPECT_EQ(facts::add(word, word).unsigned_bits(), 33u);
  EXPECT_EQ(facts::mul(Facts::at_most(32, 4095), Facts::at_most(32, 4095)).unsigned_bits(), 24u);
  EXPECT_EQ(facts::ashr(Facts::unknown(64), Facts::constant(32, 35)).signed_bits(), 29u);
  EXPECT_EQ(facts::shl(word, Facts::constant(32, 3)).trailing_zeros(), 3u);
  EXPECT_EQ(word.signed_bits(), 33u);
}

}  // namespace
}  // namespace gcnisel::dag
