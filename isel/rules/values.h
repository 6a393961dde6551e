// The types and the literals of the rule language.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gcnisel::rules {

// `Any` stands where nothing depends on the type.
enum class Type : uint8_t { I1, I16, I32, I64, Wide, Chain, Any };

std::optional<Type> parse_type(const std::string& name);
std::string type_name(Type type);
// Zero for the types that have no constants.
unsigned width_of(Type type);

struct Literal {
  bool is_float = false;
  uint64_t integer = 0;
  double real = 0;

  // An integer is truncated; a float is rounded to the IEEE format of that width.
  uint64_t bits(unsigned width) const;
};

bool looks_like_number(const std::string& atom);
std::optional<Literal> parse_literal(const std::string& atom);

}  // namespace gcnisel::rules
