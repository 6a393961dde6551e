// Calls, and the intrinsics of LLVM that the IR has no need of.
#include <algorithm>
#include <bit>

#include "ir/text/parser/parser.h"

namespace gcnisel::ir {

std::optional<Parser::GlobalName> Parser::find_builtin(std::string_view name) {
  static constexpr std::pair<std::string_view, Substitute> kSubstitutes[] = {
      {"llvm.amdgcn.atomic.dec", Substitute::AtomicDecrement},
      {"llvm.amdgcn.atomic.inc", Substitute::AtomicIncrement},
      {"llvm.amdgcn.ds.fadd", Substitute::AtomicFloatAdd},
      {"llvm.amdgcn.ds.fmax", Substitute::AtomicFloatMax},
      {"llvm.amdgcn.ds.fmin", Substitute::AtomicFloatMin},
      {"llvm.amdgcn.iglp.opt", Substitute::Nothing},
      {"llvm.amdgcn.sched.group.barrier", Substitute::Nothing},
      {"llvm.annotation", Substitute::FirstArgument},
      {"llvm.assume", Substitute::Nothing},
      {"llvm.convert.from.fp16", Substitute::FromHalfBits},
      {"llvm.convert.to.fp16", Substitute::ToHalfBits},
      {"llvm.dbg.addr", Substitute::Nothing},
      {"llvm.dbg.assign", Substitute::Nothing},
      {"llvm.dbg.declare", Substitute::Nothing},
      {"llvm.dbg.label", Substitute::Nothing},
      {"llvm.dbg.value", Substitute::Nothing},
      {"llvm.donothing", Substitute::Nothing},
      {"llvm.expect", Substitute::FirstArgument},
      {"llvm.expect.with.probability", Substitute::FirstArgument},
      {"llvm.experimental.noalias.scope.decl", Substitute::Nothing},
      {"llvm.fake.use", Substitute::Nothing},
      {"llvm.invariant.end", Substitute::Nothing},
      {"llvm.invariant.start", Substitute::Nothing},
      {"llvm.is.constant", Substitute::False},
      {"llvm.launder.invariant.group", Substitute::FirstArgument},
      {"llvm.lifetime.end", Substitute::Nothing},
      {"llvm.lifetime.start", Substitute::Nothing},
      {"llvm.llrint", Substitute::RoundEvenToInteger},
      {"llvm.llround", Substitute::RoundToInteger},
      {"llvm.lrint", Substitute::RoundEvenToInteger},
      {"llvm.lround", Substitute::RoundToInteger},
      {"llvm.objectsize", Substitute::UnknownSize},
      {"llvm.prefetch", Substitute::Nothing},
      {"llvm.ptr.annotation", Substitute::FirstArgument},
      {"llvm.sideeffect", Substitute::Nothing},
      {"llvm.ssa.copy", Substitute::FirstArgument},
      {"llvm.strip.invariant.group", Substitute::FirstArgument},
      {"llvm.var.annotation", Substitute::Nothing},
  };
  if (const auto intrinsic = module_.intrinsics->find(name)) {
    return GlobalName{GlobalName::Intrinsic, static_cast<uint32_t>(*intrinsic)};
  }
  for (const auto& [stem, substitute] : kSubstitutes) {
    if (has_stem(name, stem)) return GlobalName{GlobalName::Substituted, static_cast<uint32_t>(substitute)};
  }
  return std::nullopt;
}

std::optional<Parser::GlobalName> Parser::parse_callee() {
  const Lexeme callee = current();
  if (at(Token::Local) || at(Token::Opcode) || at(Token::Null) || at(Token::Undef) || at(Token::Poison)) {
    fail(here(), "indirect calls are not supported\nhelp: name the function, or choose among several with a 'switch'");
  }
  expect(Token::Global, "the name of a function");
  if (!ok()) return std::nullopt;

  const std::string_view name = name_of(callee);
  auto found = global_names_.find(name);
  if (found == global_names_.end()) {
    if (const std::optional<GlobalName> builtin = find_builtin(name))
      found = global_names_.emplace(name, *builtin).first;
  }
  if (found == global_names_.end()) {
    const bool is_image = name.starts_with("llvm.amdgcn.image.");
    fail(callee.location, is_image                    ? "images are not supported\nhelp: read the pixels from a buffer"
                          : name.starts_with("llvm.") ? "the intrinsic " + spelling(callee) + " is not supported"
                                                      : spelling(callee) + " is not defined");
  } else if (found->second.kind == GlobalName::Variadic) {
    fail(callee.location, "functions with variable arguments, such as " + spelling(callee) + ", are not supported");
  } else if (found->second.kind == GlobalName::Variable || found->second.kind == GlobalName::Dropped) {
    fail(callee.location, spelling(callee) + " is no function");
  }
  return ok() ? std::optional(found->second) : std::nullopt;
}

ValueId Parser::substitute_call(Substitute substitute, Type result, const ValueList& arguments) {
  if (substitute == Substitute::Nothing) return result.is_void() ? kNoValue : builder_.poison(result);
  const auto argument = [&](size_t index) { return index < arguments.size() ? arguments[index] : kNoValue; };
  const auto is_zero = [&](size_t index) {
    return index < arguments.size() && function_->is_constant_equal(arguments[index], 0);
  };
  switch (substitute) {
    case Substitute::False: return builder_.constant(kI1, 0);
    case Substitute::UnknownSize: return builder_.constant(result, is_zero(1) ? ~Uint128{0} : 0);
    case Substitute::AtomicIncrement:
    case Substitute::AtomicDecrement:
    case Substitute::AtomicFloatAdd:
    case Substitute::AtomicFloatMin:
    case Substitute::AtomicFloatMax: {
      static constexpr AtomicOp kOps[] = {AtomicOp::UIncWrap, AtomicOp::UDecWrap, AtomicOp::FAdd, AtomicOp::FMin,
                                          AtomicOp::FMax};
      Access access = builder_.natural_access(result);
      access.ordering = Ordering::SeqCst;
      access.scope = Scope::Agent;
      access.flags = is_zero(4) ? 0 : kVolatile;
      const AtomicOp op = kOps[unsigned(substitute) - unsigned(Substitute::AtomicIncrement)];
      return builder_.atomic_rmw(op, argument(0), argument(1), access);
    }
    case Substitute::FromHalfBits:
      return builder_.cast(Op::FPExt, builder_.cast(Op::Bitcast, argument(0), kF16), result);
    case Substitute::ToHalfBits:
      return builder_.cast(Op::Bitcast, builder_.cast(Op::FPTrunc, argument(0), kF16), result);
    case Substitute::RoundToInteger:
    case Substitute::RoundEvenToInteger: {
      const Intrinsic round = substitute == Substitute::RoundToInteger ? Intrinsic::Round : Intrinsic::RoundEven;
      const Type type = arguments.empty() ? kVoid : function_->type_of(arguments[0]);
      return builder_.cast(Op::FPToSI, builder_.intrinsic(round, type, arguments), result);
    }
    default: return argument(0);
  }
}

// `metadata !"word"`, or a node that holds the word.
ValueId Parser::parse_word(IntrinsicTable::Words words) {
  advance();
  const Location start = here();
  accept(Token::Bang);
  std::string_view text = current().text;
  if (!accept(Token::String)) {
    lexer_.seek(start);
    const std::vector<Location> operands = read_node_operands(parse_node_reference());
    const Detour detour(*this, operands.empty() ? start : operands.front());
    accept(Token::Bang);
    text = at(Token::String) ? current().text : "";
  }
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) fail(start, "the intrinsic doesn't take '" + std::string(text) + "' here");
  return builder_.constant(kI32, found - words.begin());
}

ValueId Parser::parse_call(Flags flags) {
  while (at(Token::Hint)) skip_hint();
  accept(Token::Kernel);
  Parameter result;
  parse_parameter_attributes(result);
  parse_address_space();
  const Location type_location = here();
  result.type = parse_type();
  const std::optional<GlobalName> callee = parse_callee();
  if (!callee) return kNoValue;

  ValueList arguments;
  uint32_t alignments[2] = {1, 1};
  if (!at(Token::LeftParen)) fail_expected("'('");
  if (callee->kind == GlobalName::Substituted && static_cast<Substitute>(callee->id) == Substitute::Nothing) {
    skip_brackets();
  } else {
    advance();
    for (bool more = !at(Token::RightParen); more; more = accept(Token::Comma)) {
      if (callee->kind == GlobalName::Intrinsic && at_word("metadata")) {
        arguments.push_back(
            parse_word(module_.intrinsics->words_of(static_cast<Intrinsic>(callee->id), arguments.size())));
        continue;
      }
      Parameter argument;
      argument.type = parse_sized_type();
      parse_parameter_attributes(argument);
      if (arguments.size() < 2 && argument.alignment != 0) alignments[arguments.size()] = argument.alignment;
      arguments.push_back(parse_value(argument.type));
    }
    expect(Token::RightParen, "',' or ')'");
  }
  while (at(Token::AttributeGroup) || at(Token::Hint) || at(Token::Readonly) || at(Token::Writeonly)) skip_hint();
  if (at(Token::LeftBracket)) {
    if (callee->kind != GlobalName::Substituted) fail(here(), "operand bundles are not supported");
    skip_brackets();
  }
  if (!ok()) return kNoValue;

  ValueId id = kNoValue;
  if (callee->kind == GlobalName::Substituted) {
    id = substitute_call(static_cast<Substitute>(callee->id), result.type, arguments);
  } else if (callee->kind == GlobalName::Function) {
    id = builder_.call(callee->id, arguments, flags);
  } else if (id = builder_.intrinsic(static_cast<Intrinsic>(callee->id), result.type, arguments, flags); ok()) {
    if (result.range) builder_.set_range(id, *result.range);
    CallSite& call = (*function_)[id].call;
    if (has_trait(call.intrinsic, kTakesAlignments)) {
      for (int i : {0, 1}) call.align_log2[i] = static_cast<uint8_t>(std::countr_zero(alignments[i]));
    }
  }
  if (const Type type = id == kNoValue ? kVoid : function_->type_of(id); type != result.type) {
    fail(type_location, "the function returns " + quoted(type) + ", not " + quoted(result.type));
  }
  return id;
}

}  // namespace gcnisel::ir
