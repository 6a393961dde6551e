// Calls.
#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

std::optional<Referent> Parser::parse_callee() {
  const Lexeme callee = current();
  if (at(Token::Local) || at(Token::Opcode) || at(Token::Null) || at(Token::Undef) || at(Token::Poison)) {
    fail(here(), "indirect calls are not supported\nhelp: name the function, or choose among several with a 'switch'");
  }
  expect(Token::Global, "the name of a function");
  if (!ok()) return std::nullopt;

  const std::string_view name = name_of(callee);
  auto found = global_names_.find(name);
  if (found == global_names_.end()) {
    const std::optional<Referent> intrinsic = importer_.find_intrinsic(name, callee.location);
    if (!intrinsic) return std::nullopt;
    found = global_names_.emplace(name, *intrinsic).first;
  }
  return importer_.check_callee(found->second, name, callee.location) ? std::optional(found->second) : std::nullopt;
}

void Parser::parse_arguments(const Referent& callee, Call& call, ValueList& arguments) {
  expect(Token::LeftParen, "'('");
  for (bool more = !at(Token::RightParen); more; more = accept(Token::Comma)) {
    if (at(Token::ForeignType) && accept_word("metadata")) {
      const Statement word{.name = {}, .location = here(), .value = parse_metadata(), .decoder = this};
      arguments.push_back(importer_.word_argument(callee, arguments.size(), word));
      continue;
    }
    Parameter argument;
    argument.type = parse_sized_type();
    parse_parameter_attributes(argument);
    if (arguments.size() < 2 && argument.alignment != 0) call.alignments[arguments.size()] = argument.alignment;
    arguments.push_back(parse_value(argument.type));
  }
  expect(Token::RightParen, "',' or ')'");
  call.arguments = arguments;
}

ValueId Parser::parse_call(Flags flags) {
  Call call;
  call.flags = flags;
  if (!at(Token::SimpleType)) parse_leading_attributes(call_site_, call.result);
  parse_address_space();
  const Location type_location = here();
  call.result.type = parse_type();
  const std::optional<Referent> callee = parse_callee();
  if (!callee) return kNoValue;

  ValueList arguments;
  at(Token::LeftParen) && importer_.ignores_arguments(*callee) ? skip_brackets()
                                                               : parse_arguments(*callee, call, arguments);
  parse_call_attributes();
  if (at(Token::LeftBracket)) {
    if (callee->kind != Referent::Kind::Substitute) fail(here(), "operand bundles are not supported");
    skip_brackets();
  }
  if (!ok()) return kNoValue;

  const ValueId id = importer_.call(*callee, call);
  if (const Type type = id == kNoValue ? kVoid : function_->type_of(id); type != call.result.type) {
    fail(type_location, "the function returns " + quoted(type) + ", not " + quoted(call.result.type));
  }
  return id;
}

}  // namespace gcnisel::ir
