// All instructions but accesses and calls.
#include <algorithm>
#include <iterator>

#include "ir/bitcode/decoder.h"

namespace gcnisel::ir::bitcode {
namespace {

enum InstructionCode : uint8_t {
  kBinary = 2,
  kCast = 3,
  kExtractElement = 6,
  kInsertElement = 7,
  kShuffle = 8,
  kReturn = 10,
  kBranch = 11,
  kSwitch = 12,
  kInvoke = 13,
  kUnreachable = 15,
  kPhi = 16,
  kAlloca = 19,
  kLoad = 20,
  kVariableArgument = 23,
  kExtractValue = 26,
  kInsertValue = 27,
  kComparison = 28,
  kSelect = 29,
  kIndirectBranch = 31,
  kCall = 34,
  kFence = 36,
  kAtomicLoad = 41,
  kGep = 43,
  kStore = 44,
  kAtomicStore = 45,
  kExchange = 46,
  kNegation = 56,
  kCallWithLabels = 57,
  kFreeze = 58,
  kAtomicUpdate = 59,
};

// The flags for each of a field's bits, from the lowest.
Flags flags_of(uint64_t field, std::initializer_list<Flags> meanings) {
  Flags flags = 0;
  for (const Flags meaning : meanings) {
    if ((field & 1) != 0) flags |= meaning;
    field >>= 1;
  }
  return flags;
}

Flags flags_of(uint64_t field, Op op) {
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Shl:
    case Op::Trunc: return flags_of(field, {kNuw, kNsw});
    case Op::UDiv:
    case Op::SDiv:
    case Op::LShr:
    case Op::AShr: return flags_of(field, {kExact});
    case Op::Or: return flags_of(field, {kDisjoint});
    case Op::ZExt:
    case Op::UIToFP: return flags_of(field, {kNonNegative});
    case Op::FPTrunc:
    case Op::FPExt: return fast_math_flags(field);
    default: return is_float_binary(op) ? fast_math_flags(field) : Flags{0};
  }
}

}  // namespace

Flags fast_math_flags(uint64_t field) {
  return flags_of(field, {kFastMath, kNoNans, kNoInfs, kNoSignedZeros, kAllowReciprocal, kAllowContract, kApproximate,
                          kAllowReassoc});
}

Flags gep_flags(uint64_t field) { return flags_of(field, {kInBounds, kNsw, kNuw}); }

// A float operation shares the code of the signed one.
ValueId Decoder::make_binary(uint64_t code, ValueId left, ValueId right, uint64_t flags) {
  using enum Op;
  static constexpr Op kOnIntegers[] = {Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor};
  static constexpr Op kOnFloats[] = {FAdd, FSub, FMul, UDiv, FDiv, URem, FRem};
  if (code >= std::size(kOnIntegers)) return fail_unknown("an operation", code);
  const bool is_float = ok() && importer_.function().type_of(left).is_float() && code < std::size(kOnFloats);
  const Op op = is_float ? kOnFloats[code] : kOnIntegers[code];
  return builder_.binary(op, left, right, flags_of(flags, op));
}

ValueId Decoder::make_cast(uint64_t code, ValueId value, Type type, uint64_t flags) {
  using enum Op;
  static constexpr Op kCasts[] = {Trunc,   ZExt,  SExt,     FPToUI,   FPToSI,  UIToFP,        SIToFP,
                                  FPTrunc, FPExt, PtrToInt, IntToPtr, Bitcast, AddrSpaceCast, PtrToInt};
  if (code >= std::size(kCasts)) return fail_unknown("a cast", code);
  return builder_.cast(kCasts[code], value, type, flags_of(flags, kCasts[code]));
}

ValueId Decoder::make_comparison(uint64_t code, ValueId left, ValueId right, uint64_t flags) {
  if (code <= static_cast<uint64_t>(Predicate::FTrue))
    return builder_.compare(static_cast<Predicate>(code), left, right, fast_math_flags(flags));
  const std::optional<Predicate> predicate = integer_predicate(code);
  return predicate ? builder_.compare(*predicate, left, right) : fail_unknown("a predicate", code);
}

ValueId Decoder::read_instruction() {
  switch (record_.code) {
    case kBinary:
    case kComparison: {
      const Operand first = take_typed_operand();
      const ValueId left = use(first), right = use(take_operand(first.type));
      const uint64_t code = record_.take(), flags = record_.take_optional();
      return record_.code == kBinary ? make_binary(code, left, right, flags)
                                     : make_comparison(code, left, right, flags);
    }
    case kCast: {
      const ValueId value = use_next();
      const Type type = sized_type_at(record_.take());
      const uint64_t code = record_.take();
      return make_cast(code, value, type, record_.take_optional());
    }
    case kNegation: {
      const ValueId value = use_next();
      if (const uint64_t code = record_.take(); code != 0) return fail_unknown("an operation", code);
      return builder_.unary(Op::FNeg, value, fast_math_flags(record_.take_optional()));
    }
    case kFreeze: return builder_.unary(Op::Freeze, use_next());
    case kSelect: return read_select();
    case kGep: return read_gep();
    case kExtractElement:
    case kInsertElement:
    case kShuffle: return read_vector_instruction();
    case kExtractValue:
    case kInsertValue: return read_member_access();
    case kPhi: return read_phi();
    case kAlloca: return read_alloca();
    case kLoad:
    case kAtomicLoad: return read_load(record_.code == kAtomicLoad);
    case kStore:
    case kAtomicStore: return read_store(record_.code == kAtomicStore);
    case kExchange: return read_exchange();
    case kAtomicUpdate: return read_atomic_update();
    case kFence: return read_fence();
    case kCall: return read_call();
    case kVariableArgument: {
      const Type type = sized_type_at(record_.take());
      const ValueId list = use(take_operand(type));
      return importer_.next_variable_argument(list, sized_type_at(record_.take()));
    }
    case kBranch: return read_branch();
    case kSwitch: return read_switch();
    case kReturn: return record_.left() == 0 ? builder_.ret() : builder_.ret(use_next());
    case kUnreachable: return builder_.unreachable();
    case kInvoke: return fail("'invoke' is not supported");
    case kIndirectBranch: return read_indirect_branch();
    case kCallWithLabels: return fail("'callbr' is not supported");
    default: return fail_unknown("an instruction", record_.code);
  }
}

ValueId Decoder::read_select() {
  const Operand first = take_typed_operand(), second = take_operand(first.type);
  const ValueId condition = use_next(), if_true = use(first), if_false = use(second);
  return builder_.select(condition, if_true, if_false, fast_math_flags(record_.take_optional()));
}

ValueId Decoder::read_gep() {
  const Flags flags = gep_flags(record_.take());
  const Type element = sized_type_at(record_.take());
  const ValueId base = use_next();
  ValueList indices;
  while (record_.left() != 0) indices.push_back(use_next());
  return builder_.gep(element, base, indices, flags);
}

ValueId Decoder::read_vector_instruction() {
  const Operand first = take_typed_operand();
  const ValueId vector = use(first);
  if (record_.code == kExtractElement) return builder_.extract_element(vector, use_next());
  const Type lane_type =
      module_.types.is_long_vector(first.type) ? module_.types.member(first.type, 0) : first.type.element();
  const ValueId second = use(take_operand(record_.code == kShuffle ? first.type : lane_type));
  return record_.code == kShuffle ? importer_.shuffle(vector, second, use_next(), record_.location)
                                  : builder_.insert_element(vector, second, use_next());
}

ValueId Decoder::read_member_access() {
  const ValueId aggregate = use_next(), member = record_.code == kInsertValue ? use_next() : kNoValue;
  ValueList path;
  while (record_.left() != 0) path.push_back(static_cast<uint32_t>(std::min<uint64_t>(record_.take(), UINT32_MAX)));
  return record_.code == kInsertValue ? builder_.insert_value(aggregate, member, path)
                                      : builder_.extract_value(aggregate, path);
}

// The flags come last, after the pairs of an input and its block.
ValueId Decoder::read_phi() {
  const Type type = sized_type_at(record_.take());
  const ValueId phi = builder_.phi(type, record_.left() % 2 != 0 ? fast_math_flags(record_.fields.back()) : Flags{0});
  if (!ok()) return kNoValue;
  // The instructions that a constant expression becomes must come before every edge.
  const BlockId block = builder_.current_block();
  if (block != 0) builder_.move_to(0, importer_.function().terminator(0));
  ValueList inputs, predecessors;
  while (record_.left() > 1) {
    inputs.push_back(use({static_cast<uint32_t>(values_.size() - signed_field(record_.take())), type}));
    predecessors.push_back(use_block(record_.take()));
  }
  builder_.move_to(block);
  importer_.add_incoming(phi, inputs, predecessors);
  return phi;
}

// Flags lie between the low five bits of the alignment's field and its others.
ValueId Decoder::read_alloca() {
  const Type type = sized_type_at(record_.take()), count_type = sized_type_at(record_.take());
  const Operand count{static_cast<uint32_t>(record_.take()), count_type};
  const uint64_t packed = record_.take();
  const uint32_t alignment = alignment_of((packed & 31) | (packed >> 8 & 7) << 5);
  const AddressSpace space =
      record_.left() != 0 ? importer_.address_space(record_.take(), record_.location) : stack_space_;
  importer_.check_stack_space(space, record_.location);
  const std::optional<Uint128> fixed = bits_of(count.number);
  const ValueId slot =
      fixed ? builder_.stack_slot(type, static_cast<uint64_t>(std::min<Uint128>(*fixed, UINT64_MAX)), alignment)
            : importer_.growing_stack_slot(type, use(count), alignment);
  return space == AddressSpace::Private ? slot : builder_.cast(Op::AddrSpaceCast, slot, Type::pointer(space));
}

ValueId Decoder::read_branch() {
  const uint64_t first = record_.take();
  if (record_.left() == 0) return builder_.branch(use_block(first));
  const uint64_t second = record_.take();
  const ValueId condition = use(take_operand(kI1));
  const BlockId if_true = use_block(first);
  return builder_.branch(condition, if_true, use_block(second));
}

// The cases have their own numbers, not distances.
ValueId Decoder::read_switch() {
  const Type type = sized_type_at(record_.take());
  const ValueId value = use(take_operand(type));
  const BlockId otherwise = use_block(record_.take());
  ValueList cases, targets;
  while (record_.left() != 0) {
    cases.push_back(make_constant(record_.take()));
    targets.push_back(use_block(record_.take()));
  }
  return builder_.switch_on(value, otherwise, cases, targets);
}

ValueId Decoder::read_indirect_branch() {
  const Type type = sized_type_at(record_.take());
  const ValueId address = use(take_operand(type));
  ValueList targets;
  std::vector<std::string> labels;
  while (record_.left() != 0) {
    const uint64_t block = record_.take();
    labels.push_back(std::to_string(block));
    targets.push_back(use_block(block));
  }
  return importer_.indirect_branch(address, targets, labels);
}

}  // namespace gcnisel::ir::bitcode
