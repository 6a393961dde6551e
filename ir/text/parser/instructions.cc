// All instructions but calls.
#include <bit>

#include "ir/text/parser/parser.h"

namespace gcnisel::ir {
namespace {

// The enumerator from `first` to `last` that is spelled `text`.
template <typename Enum>
std::optional<Enum> find_by_name(std::string_view text, Enum first, Enum last) {
  for (auto i = static_cast<unsigned>(first); i <= static_cast<unsigned>(last); ++i) {
    if (name_of(static_cast<Enum>(i)) == text) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

uint8_t log2_of(uint32_t alignment) { return static_cast<uint8_t>(std::countr_zero(alignment)); }

}  // namespace

// Whether another operand follows. If metadata does, its comma is gone too.
bool Parser::accept_operand_comma() { return accept(Token::Comma) && (!at(Token::Metadata) || is_in_constant_); }

Flags Parser::parse_flags() {
  Flags flags = 0;
  while (at(Token::Flag)) flags |= take<Flags>();
  return flags;
}

ValueId Parser::parse_instruction() {
  // Whatever follows, this goes past a `tail`.
  if (at(Token::Tail) && lexer_.skip_token_and(" call ")) return parse_call(parse_flags());
  if (!at(Token::Opcode)) {
    if (accept_word("va_arg")) {
      const ValueId list = parse_typed_value();
      expect(Token::Comma, "','");
      return importer_.next_variable_argument(list, parse_sized_type());
    }
    if (accept_word("indirectbr")) return parse_indirect_branch();
    fail_expected("an instruction");
    return kNoValue;
  }
  const Op op = take<Op>();
  const Flags flags = is_terminator(op) || accesses_memory(op) ? Flags{0} : parse_flags();
  const auto next_typed_value = [&] {
    expect(Token::Comma, "','");
    return parse_typed_value();
  };

  if (is_binary(op)) {
    const Type type = parse_sized_type();
    const ValueId left = parse_value(type);
    expect(Token::Comma, "','");
    return builder_.binary(op, left, parse_value(type), flags);
  }
  if (is_cast(op)) return parse_cast(op, flags);
  if (accesses_memory(op)) return parse_memory_access(op);
  switch (op) {
    case Op::ICmp:
    case Op::FCmp: return parse_compare(op, flags);
    case Op::FNeg:
    case Op::Freeze: return builder_.unary(op, parse_typed_value(), flags);
    case Op::Select:
    case Op::InsertElement:
    case Op::ExtractElement: {
      const ValueId first = parse_typed_value();
      const ValueId second = next_typed_value();
      if (op == Op::ExtractElement) return builder_.extract_element(first, second);
      const ValueId third = next_typed_value();
      return op == Op::Select ? builder_.select(first, second, third, flags)
                              : builder_.insert_element(first, second, third);
    }
    case Op::Gep: return parse_gep(flags);
    case Op::Shuffle: return parse_shuffle();
    case Op::ExtractValue:
    case Op::InsertValue: return parse_member_access(op);
    case Op::Phi: return parse_phi(flags);
    case Op::Alloca: return parse_alloca();
    case Op::Fence: {
      Access access;
      parse_scope_and_ordering(access);
      return builder_.fence(access);
    }
    case Op::Call: return parse_call(flags);
    case Op::Br: return parse_branch();
    case Op::Switch: return parse_switch();
    case Op::Ret: {
      const Type type = parse_type();
      return type.is_void() ? builder_.ret() : builder_.ret(parse_value(type));
    }
    default: return builder_.unreachable();
  }
}

ValueId Parser::parse_compare(Op op, Flags flags) {
  const auto predicate = op == Op::ICmp ? find_by_name(current().text, Predicate::Eq, Predicate::Sle)
                                        : find_by_name(current().text, Predicate::FFalse, Predicate::FTrue);
  if (!predicate || !is_word(current().token)) {
    fail_expected(op == Op::ICmp ? "a predicate, such as 'eq' or 'slt'" : "a predicate, such as 'oeq' or 'ult'");
    return kNoValue;
  }
  advance();
  // As a constant it has parentheses, and a type for each operand.
  if (is_in_constant_) expect(Token::LeftParen, "'('");
  const Type type = parse_sized_type();
  const ValueId left = parse_value(type);
  expect(Token::Comma, "','");
  const ValueId right = is_in_constant_ ? parse_typed_value() : parse_value(type);
  if (is_in_constant_) expect(Token::RightParen, "')'");
  return builder_.compare(*predicate, left, right, flags);
}

ValueId Parser::parse_cast(Op op, Flags flags) {
  const ValueId value = parse_typed_value();
  expect(Token::To, "'to'");
  return builder_.cast(op, value, parse_sized_type(), flags);
}

ValueId Parser::parse_gep(Flags flags) {
  const Type element = parse_sized_type();
  expect(Token::Comma, "','");
  const ValueId base = parse_typed_value();
  ValueList indices;
  while (accept_operand_comma()) {
    if (is_in_constant_) accept_word("inrange");
    indices.push_back(parse_typed_value());
  }
  return builder_.gep(element, base, indices, flags);
}

ValueId Parser::parse_shuffle() {
  const ValueId left = parse_typed_value();
  expect(Token::Comma, "','");
  const ValueId right = parse_typed_value();
  expect(Token::Comma, "','");
  const Location location = here();
  const Type type = parse_sized_type();
  absl::InlinedVector<uint32_t, 32> lanes(type.lanes());
  if (type == Type::vector(kI32, lanes.size()) && lexer_.read_mask({lanes.data(), lanes.size()}))
    return builder_.shuffle(left, right, lanes);
  return importer_.shuffle(left, right, parse_value(type), location);
}

ValueId Parser::parse_member_access(Op op) {
  const ValueId aggregate = parse_typed_value();
  if (op == Op::InsertValue) expect(Token::Comma, "','");
  const ValueId member = op == Op::InsertValue ? parse_typed_value() : kNoValue;
  ValueList path;
  while (accept_operand_comma()) path.push_back(static_cast<uint32_t>(std::min<uint64_t>(parse_count(), UINT32_MAX)));
  return op == Op::InsertValue ? builder_.insert_value(aggregate, member, path)
                               : builder_.extract_value(aggregate, path);
}

ValueId Parser::parse_phi(Flags flags) {
  const Type type = parse_sized_type();
  const ValueId phi = builder_.phi(type, flags);
  if (!at(Token::LeftBracket) || !ok()) return phi;  // A block without predecessors.
  // The instructions that a constant expression becomes must come before every edge.
  const BlockId block = builder_.current_block();
  if (block != 0) builder_.move_to(0, function_->terminator(0));
  ValueList inputs, predecessors;
  do {
    expect(Token::LeftBracket, "'['");
    inputs.push_back(parse_value(type));
    expect(Token::Comma, "','");
    predecessors.push_back(use_block());
    expect(Token::RightBracket, "']'");
  } while (accept_operand_comma());
  builder_.move_to(block);
  importer_.add_incoming(phi, inputs, predecessors);
  return phi;
}

ValueId Parser::parse_alloca() {
  const Type type = parse_sized_type();
  uint64_t count = 1;
  ValueId variable_count = kNoValue;
  uint32_t alignment = 0;
  AddressSpace space = AddressSpace::Generic;
  while (accept_operand_comma()) {
    const Location location = here();
    if (accept(Token::Align)) {
      alignment = parse_alignment();
    } else if (at(Token::Addrspace)) {
      space = parse_address_space();
      importer_.check_stack_space(space, location);
    } else if (const Type count_type = parse_sized_type(); at(Token::Integer)) {
      count = static_cast<uint64_t>(std::min<Uint128>(parse_scalar_bits(count_type), UINT64_MAX));
    } else {
      variable_count = parse_value(count_type);
    }
  }
  const ValueId slot = variable_count == kNoValue ? builder_.stack_slot(type, count, alignment)
                                                  : importer_.growing_stack_slot(type, variable_count, alignment);
  return space == AddressSpace::Private ? slot : builder_.cast(Op::AddrSpaceCast, slot, Type::pointer(space));
}

void Parser::parse_scope_and_ordering(Access& access) {
  if (accept(Token::Syncscope)) {
    expect(Token::LeftParen, "'('");
    const Lexeme name = current();
    expect(Token::String, "a string");
    expect(Token::RightParen, "')'");
    importer_.set_scope(access, name.text, name.location);
  }
  if (!at(Token::Ordering)) return fail_expected("an ordering, such as 'monotonic' or 'seq_cst'");
  access.ordering = take<Ordering>();
}

ValueId Parser::parse_memory_access(Op op) {
  Access access;
  const bool is_atomic = is_atomic_update(op) || accept(Token::Atomic);
  if (op == Op::CmpXchg) accept_word("weak");  // One that never fails without cause will do.
  if (accept(Token::Volatile)) access.flags |= kVolatile;
  std::optional<AtomicOp> atomic_op;
  if (op == Op::AtomicRmw) {
    atomic_op = find_by_name(current().text, AtomicOp::Xchg, AtomicOp::FMinimum);
    atomic_op ? advance() : fail_expected("an atomic operation, such as 'add' or 'xchg'");
  }

  ValueId address = kNoValue, value = kNoValue, replacement = kNoValue;
  if (is_atomic_update(op)) {
    address = parse_typed_value();
    expect(Token::Comma, "','");
  }
  const Type type = parse_sized_type();
  if (op != Op::Load) value = parse_value(type);
  if (atomic_op) access.flags |= importer_.implied_flags(*atomic_op, type);
  if (op != Op::AtomicRmw) {
    expect(Token::Comma, "','");
    (op == Op::CmpXchg ? replacement : address) = parse_typed_value();
  }

  if (is_atomic) parse_scope_and_ordering(access);
  if (op == Op::CmpXchg && at(Token::Ordering)) access.failure_ordering = take<Ordering>();
  if (lexer_.skip_text(", align ")) {
    access.align_log2 = log2_of(parse_alignment());
  } else if (accept_operand_comma()) {
    expect(Token::Align, "'align' or metadata");
    access.align_log2 = log2_of(parse_alignment());
  } else {
    access.align_log2 = log2_of(types_.alignment(type));
  }
  switch (op) {
    case Op::Load: return builder_.load(type, address, access);
    case Op::Store: return builder_.store(address, value, access);
    case Op::CmpXchg: return builder_.cmpxchg(address, value, replacement, access);
    default: return builder_.atomic_rmw(atomic_op.value_or(AtomicOp::Xchg), address, value, access);
  }
}

ValueId Parser::parse_branch() {
  if (at(Token::LabelWord)) return builder_.branch(parse_label());
  const ValueId condition = parse_typed_value();
  expect(Token::Comma, "','");
  const BlockId if_true = parse_label();
  expect(Token::Comma, "','");
  return builder_.branch(condition, if_true, parse_label());
}

ValueId Parser::parse_switch() {
  const ValueId value = parse_typed_value();
  expect(Token::Comma, "','");
  const BlockId otherwise = parse_label();
  expect(Token::LeftBracket, "'['");
  ValueList cases, targets;
  while (ok() && !accept(Token::RightBracket)) {
    cases.push_back(parse_typed_value());
    expect(Token::Comma, "','");
    targets.push_back(parse_label());
  }
  return builder_.switch_on(value, otherwise, cases, targets);
}

ValueId Parser::parse_indirect_branch() {
  const ValueId address = parse_typed_value();
  expect(Token::Comma, "','");
  expect(Token::LeftBracket, "'['");
  ValueList targets;
  std::vector<std::string> labels;
  for (bool more = !at(Token::RightBracket); more; more = accept(Token::Comma)) {
    expect(Token::LabelWord, "'label'");
    labels.push_back(label_of(current()));
    targets.push_back(use_block());
  }
  expect(Token::RightBracket, "',' or ']'");
  return importer_.indirect_branch(address, targets, labels);
}

}  // namespace gcnisel::ir
