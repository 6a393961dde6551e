// What the rule compiler records about each kind of node and each rule.
#pragma once

#include <cstdint>
#include <string_view>

namespace gcnisel::dag {

enum OpTrait : uint16_t {
  kCommutative = 1 << 0,  // In its first two operands.
  kEffect = 1 << 1,       // It stays even if unused, and is never merged or moved.
  kConvergent = 1 << 2,   // It depends on which lanes are active, so it is never merged or moved.
  kDivergent = 1 << 3,    // Whatever its operands are.
  kUniform = 1 << 4,
  kOpaque = 1 << 5,      // No function of its operands alone: it stays in its block, and nothing is folded through it.
  kAccess = 1 << 6,      // It reads or writes memory. Its operands begin with a chain and an address.
  kStructural = 1 << 7,  // The rewriter simplifies it in C++, since no rule can see its payload or count its operands.

  // A node has no room for a copy of these.
  kComparison = 1 << 8,
  kInteger = 1 << 9,  // It computes on bits, and needs no float arithmetic.
  kCustom = 1 << 10,  // The target selects it in C++, and no rule does.
};

struct OpInfo {
  std::string_view name;
  uint8_t num_operands;
  uint16_t traits;
};

struct RuleInfo {
  std::string_view name;
  std::string_view file;
  uint32_t line;
};

}  // namespace gcnisel::dag
