// Calls.
#include <utility>

#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

std::optional<Referent> Parser::parse_callee(AddressSpace space) {
  const Lexeme callee = current();
  if (at(Token::Local) || at(Token::Opcode) || at(Token::Null) || at(Token::Undef) || at(Token::Poison)) {
    return importer_.callee_at(parse_value(Type::pointer(space)));
  }
  expect(Token::Global, "the name of a function");
  if (!ok()) return std::nullopt;

  const std::string_view name = name_of(callee);
  if (const auto known = intrinsics_.find(name); known != intrinsics_.end()) return known->second;
  if (const auto found = global_names_.find(name); found != global_names_.end())
    return importer_.check_callee(found->second, name, callee.location) ? std::optional(found->second) : std::nullopt;
  const std::optional<Referent> intrinsic = importer_.find_intrinsic(name, callee.location);
  if (intrinsic) intrinsics_.emplace(name, *intrinsic);
  return intrinsic;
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
    if (callee.is_real_callee()) call.described.push_back(std::move(argument));
  }
  expect(Token::RightParen, "',' or ')'");
  call.arguments = arguments;
}

// Of the function type between these places, if it is variadic.
std::optional<size_t> Parser::count_fixed_parameters(Location begin, Location end) {
  const Detour detour(*this, begin);
  size_t commas = 0;
  for (bool is_in_list = false; here() < end && ok();) {
    if (at(Token::Ellipsis)) return commas;
    commas += at(Token::Comma);
    if (at(Token::LeftParen) && !is_in_list) {
      is_in_list = true;
      advance();
    } else if (accept(Token::Addrspace) || at_opening_bracket()) {
      skip_brackets();
    } else {
      advance();
    }
  }
  return std::nullopt;
}

void Parser::parse_bundles(const Referent& callee) {
  advance();
  do {
    const Metadata tag = parse_string_value();
    importer_.check_bundle(callee, tag.text, tag.location);
    at(Token::LeftParen) ? skip_brackets() : fail_expected("'('");
  } while (accept(Token::Comma));
  expect(Token::RightBracket, "',' or ']'");
}

ValueId Parser::parse_assembly(Call& call) {
  const bool is_volatile = accept_word("sideeffect");
  accept_word("alignstack");  // It calls nothing.
  InlineAssembly assembly;
  assembly.text = parse_string();
  expect(Token::Comma, "','");
  assembly.constraints = parse_string();
  ValueList arguments;
  parse_arguments(kAssemblyCallee, call, arguments);
  parse_call_attributes();
  if (at(Token::LeftBracket)) parse_bundles(kAssemblyCallee);
  return ok() ? importer_.call_assembly(std::move(assembly), is_volatile, call) : kNoValue;
}

ValueId Parser::parse_call(Flags flags) {
  Call call;
  call.flags = flags;
  if (!at(Token::SimpleType)) parse_leading_attributes(call_site_, call.result);
  const AddressSpace space = parse_address_space();
  const Location type_location = here();
  call.result.type = parse_type();
  call.location = here();
  if (accept(Token::Asm)) return parse_assembly(call);
  const std::optional<Referent> callee = parse_callee(space);
  if (!callee) return kNoValue;
  const std::optional<size_t> num_fixed =
      callee->kind == Referent::Kind::Pointer ? count_fixed_parameters(type_location, call.location) : std::nullopt;

  ValueList arguments;
  at(Token::LeftParen) && importer_.ignores_arguments(*callee) ? skip_brackets()
                                                               : parse_arguments(*callee, call, arguments);
  parse_call_attributes();
  if (at(Token::LeftBracket)) parse_bundles(*callee);
  if (!ok()) return kNoValue;

  const ValueId id = importer_.call(*callee, call, num_fixed);
  importer_.check_result(id, call, type_location);
  return id;
}

}  // namespace gcnisel::ir
