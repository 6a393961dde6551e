// Types. A typed pointer, such as `float addrspace(1)*`, is read as an opaque one. A type without a size is void.
#include "absl/strings/str_cat.h"
#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

AddressSpace Parser::parse_address_space() {
  if (!accept(Token::Addrspace)) return AddressSpace::Generic;
  expect(Token::LeftParen, "'('");
  const Location location = here();
  const uint64_t number = parse_count();
  expect(Token::RightParen, "')'");
  return importer_.address_space(number, location);
}

// A named type may point to itself, so within its definition what a pointer points to must stay unread.
bool Parser::skip_pointee() {
  const Location start = here();
  if (at_opening_bracket()) {
    skip_brackets();
  } else if (!accept(Token::Local)) {
    return false;
  }
  if (at(Token::Star) || at(Token::Addrspace) || at(Token::LeftParen)) return true;
  lexer_.seek(start);
  return false;
}

Type Parser::parse_type() {
  Type type = current().type;
  if (!accept(Token::SimpleType)) type = open_type_definitions_ > 0 && skip_pointee() ? kVoid : parse_base_type();
  return at(Token::LeftParen) || at(Token::Star) || at(Token::Addrspace) ? parse_type_suffixes(type) : type;
}

Type Parser::parse_type_suffixes(Type type) {
  for (;;) {
    if (at(Token::LeftParen)) {
      skip_brackets();  // The parameters of a function type. A call needs only its result.
    } else if (at(Token::Star) || at(Token::Addrspace)) {
      type = Type::pointer(parse_address_space());
      expect(Token::Star, "'*'");
    } else {
      return type;
    }
  }
}

Type Parser::parse_sized_type() {
  const Location location = here();
  const Type type = parse_type();
  if (!type.is_void()) return type;
  fail(location, "expected a type that has a size");
  return kI32;
}

Type Parser::parse_base_type() {
  if (accept(Token::Ptr)) return Type::pointer(parse_address_space());

  if (at(Token::Local)) return parse_named_type();
  if (at(Token::ForeignType) && accept_word("token")) return kToken;
  if (at(Token::ForeignType) && current().text.starts_with('i') && current().number > kMaxIntegerBits &&
      current().number <= kMaxLongIntegerBits) {
    return types_.long_integer(take<unsigned>());
  }
  const Nesting nesting(*this);
  const Location location = here();
  if (accept(Token::LeftBracket)) return within_limits(parse_sequence_type(Token::RightBracket), location);
  if (at(Token::LeftBrace)) return within_limits(parse_struct_type(false), location);
  if (accept(Token::Less)) {
    return within_limits(at(Token::LeftBrace) ? parse_struct_type(true) : parse_sequence_type(Token::Greater),
                         location);
  }
  if (at(Token::Target)) fail(location, "target extension types, such as images, are not supported");
  fail_expected("a type");
  return kI32;
}

Type Parser::within_limits(Type type, Location location) {
  if (types_.is_valid(type)) return type;
  fail(location, types_.nesting(type) > kMaxNesting
                     ? absl::StrCat("types and constants may be nested at most ", kMaxNesting, " deep")
                     : absl::StrCat("a type may take at most ", kMaxTypeSize, " bytes"));
  return kI32;
}

Type Parser::parse_sequence_type(Token close) {
  const Location length_location = here();
  const uint64_t length = parse_count();
  expect(Token::X, "'x'");
  const Location element_location = here();
  const Type element = parse_type();
  expect(close, close == Token::Greater ? "'>'" : "']'");
  if (close == Token::RightBracket) return element.is_void() ? kVoid : types_.array(element, length);

  if (length == 0 || length > kMaxVectorLanes) {
    fail(length_location, absl::StrCat("a vector has 1 to ", kMaxVectorLanes, " elements"));
  }
  if (ok() && types_.has_whole_limbs(element)) return types_.long_vector(element, length);
  if (types_.is_long_integer(element))
    fail(element_location,
         absl::StrCat("a vector's integers must have a multiple of 64 bits, or at most ", kMaxIntegerBits));
  if (!element.is_scalar()) fail(element_location, "a vector's elements must be integers, floats or pointers");
  return ok() ? Type::vector(element, length) : kI32;
}

Type Parser::parse_struct_type(bool packed) {
  advance();
  absl::InlinedVector<Type, 8> fields;
  bool has_size = true;
  if (!at(Token::RightBrace)) {
    do {
      fields.push_back(parse_type());
      has_size &= !fields.back().is_void();
    } while (accept(Token::Comma));
  }
  expect(Token::RightBrace, "',' or '}'");
  if (packed) expect(Token::Greater, "'>'");
  return has_size ? types_.structure(fields, packed) : kVoid;
}

Type Parser::parse_named_type() {
  const Lexeme name = current();
  advance();
  const auto found = named_types_.find(name_of(name));
  if (found == named_types_.end() || found->second.is_open) {
    fail(name.location, found == named_types_.end() ? "expected a type, but " + spelling(name) + " names none"
                                                    : "the type " + spelling(name) + " contains itself");
    return kI32;
  }
  NamedType& named = found->second;
  if (!named.type) {
    const Detour detour(*this, named.definition);
    named.is_open = true;
    // A definition that is only another name has no brackets to count.
    const Nesting nesting(*this, at(Token::Local) ? 1 : 0);
    ++open_type_definitions_;
    named.type = accept(Token::Opaque) ? kVoid : parse_type();
    --open_type_definitions_;
    named.is_open = false;
  }
  return *named.type;
}

}  // namespace gcnisel::ir
