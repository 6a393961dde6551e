// Operands, literals, constant expressions and the initial values of globals.
#include <bit>
#include <charconv>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ir/text/parser/parser.h"

namespace gcnisel::ir {
namespace {

// The bits of a double in a narrower float type, if it is exactly one of its values.
std::optional<uint64_t> narrow_exactly(uint64_t bits, Type type) {
  const int fraction_bits = type == kF32 ? 23 : type == kF16 ? 10 : 7;
  const int exponent_bits = static_cast<int>(type.bits()) - 1 - fraction_bits;
  const int all_ones = (1 << exponent_bits) - 1;
  const uint64_t sign = bits >> 63 << (type.bits() - 1);
  if (bits << 1 == 0) return sign;

  const int wide_exponent = static_cast<int>(bits >> 52 & 0x7ff);
  uint64_t fraction = bits & ((uint64_t{1} << 52) - 1);
  int exponent = wide_exponent - 1023 + all_ones / 2;
  int shift = 52 - fraction_bits;
  if (wide_exponent == 0x7ff) {
    exponent = all_ones;
  } else if (exponent >= all_ones) {
    return std::nullopt;
  } else if (exponent <= 0) {
    fraction |= uint64_t{1} << 52;
    shift += 1 - std::exchange(exponent, 0);
  }
  if (shift > 52 || fraction >> shift << shift != fraction) return std::nullopt;
  return sign | static_cast<uint64_t>(exponent) << fraction_bits | fraction >> shift;
}

template <typename Number, typename... Format>
bool read_whole(std::string_view text, Number& number, Format... format) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format...);
  return error == std::errc() && end == text.end();
}

}  // namespace

// As in LLVM 22, the bits that don't fit the type are dropped.
Uint128 Parser::parse_integer(Type type) {
  Uint128 magnitude = current().number;
  const bool is_negative = current().text[0] == '-';
  if (!current().is_numbered) {
    magnitude = 0;
    for (char digit : current().text.substr(is_negative || current().text[0] == '+')) {
      magnitude = 10 * magnitude + (digit - '0');
    }
  }
  advance();
  return (is_negative ? -magnitude : magnitude) & low_mask(type.bits());
}

// Its limbs.
std::vector<uint64_t> Parser::parse_long_integer(Type type) {
  std::vector<uint64_t> limbs(types_.num_members(type));
  const auto multiply_and_add = [&](uint64_t factor, Uint128 carry) {
    for (uint64_t& limb : limbs) {
      carry += Uint128{limb} * factor;
      limb = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  };
  const bool is_negative = current().text[0] == '-';
  for (char digit : current().text.substr(is_negative || current().text[0] == '+')) multiply_and_add(10, digit - '0');
  advance();
  if (!is_negative) return limbs;
  for (uint64_t& limb : limbs) limb = ~limb;
  multiply_and_add(1, 1);
  return limbs;
}

uint64_t Parser::parse_float(Type type) {
  const Lexeme literal = current();
  advance();
  std::string_view text = literal.text;
  std::optional<uint64_t> result;
  uint64_t bits = 0;
  if (text.starts_with("0xH") || text.starts_with("0xR")) {
    if (type == (text[2] == 'H' ? kF16 : kBF16) && read_whole(text.substr(3), bits, 16) && bits <= 0xffff)
      result = bits;
  } else {
    double value = 0;
    if (text.starts_with('+')) text.remove_prefix(1);
    const bool is_hex = text.starts_with("0x");
    if (is_hex ? read_whole(text.substr(2), bits, 16) : read_whole(text, value)) {
      if (!is_hex) bits = std::bit_cast<uint64_t>(value);
      result = type == kF64 ? bits : narrow_exactly(bits, type);
    }
  }
  if (result) return *result;
  fail(literal.location, spelling(literal) + " is not exactly a value of type " + quoted(type) +
                             "\nhelp: round it, and write the bits of the equal double, such as 0x3FB99999A0000000");
  return 0;
}

// Of a token that is a number, true, false or null.
Uint128 Parser::parse_scalar_bits(Type type) {
  if (type.is_scalar()) {
    if (at(Token::Integer) && type.is_integer()) return parse_integer(type);
    if (at(Token::Float) && type.is_float()) return parse_float(type);
    if (type == kI1 && accept(Token::True)) return 1;
    if ((type == kI1 && accept(Token::False)) || (type.is_pointer() && accept(Token::Null))) return 0;
  }
  fail(here(), spelling(current()) + " is no constant of type " + quoted(type));
  return 0;
}

ValueId Parser::parse_value(Type type) {
  if (at(Token::Local) && !is_in_constant_) return use_local(type);
  if (at(Token::Integer) && types_.is_long_integer(type)) return builder_.long_constant(type, parse_long_integer(type));
  if (at(Token::Integer)) return builder_.constant(type, parse_scalar_bits(type));
  if (accept(Token::Poison)) return builder_.poison(type);
  const Location location = here();
  const bool was_in_constant = std::exchange(is_in_constant_, true);
  const ValueId id = parse_constant(type);
  is_in_constant_ = was_in_constant;
  if (ok() && function_->type_of(id) != type) {
    fail(location, "the constant has type " + quoted(function_->type_of(id)) + ", not " + quoted(type));
  }
  return id;
}

// Calls parse_member(type, index) for each member of a vector, array or struct constant.
template <typename ParseMember>
void Parser::parse_members(Type type, ParseMember parse_member) {
  const Location location = here();
  const bool is_struct = type.kind() == TypeKind::Struct;
  const bool is_vector = type.is_vector() || types_.is_long_vector(type);
  const bool is_angled = is_vector || (is_struct && types_.is_packed(type));
  if (type.is_scalar() || (is_angled && !accept(Token::Less)) ||
      (!is_vector && !accept(is_struct ? Token::LeftBrace : Token::LeftBracket))) {
    return fail(location, "the constant does not have type " + quoted(type));
  }
  const Token close = is_vector ? Token::Greater : is_struct ? Token::RightBrace : Token::RightBracket;
  const uint64_t expected = types_.num_members(type);
  uint64_t count = 0;
  for (; !at(close) && count < expected && ok(); ++count) {
    if (count > 0) expect(Token::Comma, "','");
    const Location member_location = here();
    const Type member = types_.member(type, count);
    if (parse_type() != member) fail(member_location, "the member must have type " + quoted(member));
    parse_member(member, count);
  }
  if (count != expected || at(Token::Comma)) {
    fail(here(), absl::StrCat("a constant of type ", quoted(type), " has ", expected, " members"));
  }
  expect(close, "a closing bracket");
  if (is_angled && is_struct) expect(Token::Greater, "'>'");
}

std::string Parser::parse_byte_string(Type type) {
  const Location location = here();
  advance();
  std::string bytes = parse_string();
  if (type != types_.array(kI8, bytes.size())) {
    fail(location, absl::StrCat("a string of ", bytes.size(), " bytes does not have type ", quoted(type)));
  }
  return bytes;
}

ValueId Parser::parse_constant(Type type) {
  const Nesting nesting(*this);
  ValueList members;
  if (accept_word("blockaddress")) return parse_block_address();
  // The function's own address serves for both.
  if ((accept_word("dso_local_equivalent") || accept_word("no_cfi")) && !at(Token::Global)) fail_expected("a function");
  switch (current().token) {
    case Token::Float:
    case Token::True:
    case Token::False:
    case Token::Null: return builder_.constant(type, parse_scalar_bits(type));
    case Token::Undef: advance(); return builder_.undef(type);
    case Token::Zeroinitializer: advance(); return builder_.zero(type);
    case Token::Global: return parse_global_address();
    case Token::Opcode: return parse_constant_expression();
    case Token::Splat: {
      advance();
      expect(Token::LeftParen, "'('");
      const ValueId scalar = parse_typed_value();
      expect(Token::RightParen, "')'");
      if (!types_.is_long_vector(type)) return builder_.splat(scalar, type.lanes());
      return builder_.aggregate(type, ValueList(types_.num_members(type), scalar));
    }
    case Token::ByteString:
      for (char byte : parse_byte_string(type)) members.push_back(builder_.constant(kI8, byte));
      return builder_.aggregate(type, members);
    case Token::Less:
    case Token::LeftBrace:
    case Token::LeftBracket:
      parse_members(type, [&](Type member, uint64_t) { members.push_back(parse_value(member)); });
      return builder_.aggregate(type, members);
    default: fail_expected(at(Token::Local) ? "a constant" : "a value"); return kNoValue;
  }
}

ValueId Parser::parse_global_address() {
  const Lexeme name = current();
  advance();
  const std::string_view text = name_of(name);
  if (const auto alias = aliases_.find(text); alias != aliases_.end()) resolve_alias(alias->second);
  const auto found = global_names_.find(text);
  if (found == global_names_.end()) fail_undefined(name);
  return ok() ? importer_.address_of(found->second, text, name.location) : kNoValue;
}

ValueId Parser::parse_block_address() {
  expect(Token::LeftParen, "'('");
  const Lexeme function = current();
  expect(Token::Global, "the name of a function");
  expect(Token::Comma, "','");
  const std::string label = label_of(current());
  expect(Token::Local, "the name of a block");
  expect(Token::RightParen, "')'");
  const auto found = global_names_.find(name_of(function));
  if (found == global_names_.end()) fail_undefined(function);
  return ok() ? importer_.block_address(found->second, label, function.location) : kNoValue;
}

// It becomes instructions.
ValueId Parser::parse_constant_expression() {
  const Lexeme opcode = current();
  const Op op = take<Op>();
  const Flags flags = parse_flags();
  if (op == Op::ICmp || op == Op::FCmp) return parse_compare(op, flags);
  if (at_word("inrange")) skip_word_and_brackets();
  expect(Token::LeftParen, "'('");
  const auto next_typed_value = [&] {
    expect(Token::Comma, "','");
    return parse_typed_value();
  };
  ValueId id = kNoValue;
  if (is_cast(op)) {
    id = parse_cast(op, flags);
  } else if (op == Op::Gep) {
    id = parse_gep(flags);
  } else if (op == Op::Shuffle) {
    id = parse_shuffle();
  } else if (is_integer_binary(op) || op == Op::ExtractElement) {
    const ValueId first = parse_typed_value();
    const ValueId second = next_typed_value();
    id = op == Op::ExtractElement ? builder_.extract_element(first, second) : builder_.binary(op, first, second, flags);
  } else if (op == Op::Select || op == Op::InsertElement) {
    const ValueId first = parse_typed_value();
    const ValueId second = next_typed_value();
    const ValueId third = next_typed_value();
    id = op == Op::Select ? builder_.select(first, second, third) : builder_.insert_element(first, second, third);
  } else {
    fail(opcode.location, spelling(opcode) + " is not supported in a constant");
  }
  expect(Token::RightParen, "')'");
  return id;
}

// The lane is read anew for each place.
void Parser::parse_long_splat(Global& global, Type type, uint64_t offset) {
  advance();
  expect(Token::LeftParen, "'('");
  const Type lane = types_.member(type, 0);
  if (const Location location = here(); parse_type() != lane)
    fail(location, "the member must have type " + quoted(lane));
  const Location value = here();
  for (uint64_t i = 0; i < types_.num_members(type) && ok(); ++i) {
    lexer_.seek(value);
    parse_initializer(global, lane, offset + types_.member_offset(type, i));
  }
  expect(Token::RightParen, "')'");
}

void Parser::parse_initializer(Global& global, Type type, uint64_t offset) {
  if (accept(Token::Zeroinitializer) || accept(Token::Undef) || accept(Token::Poison)) return;
  const Location location = here();
  if (at(Token::Integer) && types_.is_long_integer(type)) {
    importer_.store_limbs(global, offset, parse_long_integer(type), type);
  } else if (at(Token::Integer) || at(Token::Float)) {
    const Uint128 bits = parse_scalar_bits(type);
    importer_.store_bits(global, offset, bits, types_.store_size(type));
  } else if (at(Token::ByteString)) {
    for (char byte : parse_byte_string(type)) importer_.store_bits(global, offset++, static_cast<uint8_t>(byte), 1);
  } else if (at(Token::Splat) && types_.is_long_vector(type)) {
    parse_long_splat(global, type, offset);
  } else if (type.is_aggregate()) {
    parse_members(type, [&](Type member, uint64_t index) {
      parse_initializer(global, member, offset + types_.member_offset(type, index));
    });
  } else {
    importer_.store(global, offset, parse_value(type), location);
  }
}

}  // namespace gcnisel::ir
