#include "isel/rules/values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string_view>

#include "absl/strings/ascii.h"

namespace gcnisel::rules {
namespace {

struct TypeRow {
  std::string_view name;
  std::string_view float_name;
  unsigned width;
};

constexpr std::array<TypeRow, 7> kTypes = {{
    {"i1", "i1", 1},
    {"i16", "f16", 16},
    {"i32", "f32", 32},
    {"i64", "f64", 64},
    {"wide", "wide", 0},
    {"chain", "chain", 0},
    {"any", "any", 0},
}};

uint64_t half_bits(double value) {
  constexpr int kMinExponent = -14;
  constexpr int kFractionBits = 10;
  constexpr uint64_t kInfinity = 0x7c00;
  const int exponent = std::max(std::ilogb(value), kMinExponent);
  // The leading one, and any carry of the rounding, add themselves to the exponent field.
  const auto significand = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), kFractionBits - exponent)));
  const uint64_t magnitude = (static_cast<uint64_t>(exponent - kMinExponent) << kFractionBits) + significand;
  return (std::signbit(value) ? 0x8000 : 0) | std::min(magnitude, kInfinity);
}

}  // namespace

std::optional<Type> parse_type(const std::string& name) {
  for (size_t i = 0; i < kTypes.size(); ++i) {
    if (name == kTypes[i].name || name == kTypes[i].float_name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

std::string type_name(Type type) { return std::string(kTypes[static_cast<size_t>(type)].name); }

unsigned width_of(Type type) { return kTypes[static_cast<size_t>(type)].width; }

uint64_t Literal::bits(unsigned width) const {
  if (!is_float) return width == 64 ? integer : integer & ((uint64_t{1} << width) - 1);
  if (width == 16) return half_bits(real);
  return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(real)) : std::bit_cast<uint64_t>(real);
}

bool looks_like_number(const std::string& atom) { return absl::ascii_isdigit(atom[atom.starts_with('-') ? 1 : 0]); }

std::optional<Literal> parse_literal(const std::string& atom) {
  if (!looks_like_number(atom)) return std::nullopt;
  const bool negative = atom.starts_with('-');
  std::string_view digits = std::string_view(atom).substr(negative ? 1 : 0);
  const bool hex = digits.starts_with("0x");
  if (hex) digits.remove_prefix(2);

  Literal literal{.is_float = digits.find('.') != std::string_view::npos};
  const char* end = digits.data() + digits.size();
  const auto [stop, error] =
      literal.is_float
          ? std::from_chars(digits.data(), end, literal.real, hex ? std::chars_format::hex : std::chars_format::general)
          : std::from_chars(digits.data(), end, literal.integer, hex ? 16 : 10);
  if (stop != end || error != std::errc{}) return std::nullopt;
  if (negative) {
    literal.integer = -literal.integer;
    literal.real = -literal.real;
  }
  return literal;
}

}  // namespace gcnisel::rules
