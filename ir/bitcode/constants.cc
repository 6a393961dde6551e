// Constants, as operands and as initial values.
#include <utility>

#include "absl/strings/str_cat.h"
#include "ir/bitcode/decoder.h"

namespace gcnisel::ir::bitcode {
namespace {

enum ConstantCode : uint8_t {
  kSetType = 1,
  kNull = 2,
  kUndef = 3,
  kInteger = 4,
  kWideInteger = 5,
  kFloat = 6,
  kAggregate = 7,
  kString = 8,
  kTerminatedString = 9,
  kBinaryExpression = 10,
  kCastExpression = 11,
  kPlainGep = 12,  // This and the two marked like it are from before LLVM 19.
  kSelectExpression = 13,
  kExtraction = 14,
  kInsertion = 15,
  kShuffleOfSameType = 16,
  kComparisonExpression = 17,
  kShuffleOfOtherType = 19,
  kInBoundsGep = 20,  // Likewise.
  kBlockAddress = 21,
  kData = 22,
  kGepWithIndexInRange = 24,  // Likewise.
  kPoison = 26,
  kLocalEquivalent = 27,
  kUncheckedAddress = 29,
  kInlineAssembly = 30,
  kGepWithRange = 31,
  kGepExpression = 32,
};

bool holds_numbers(unsigned code) { return code == kString || code == kTerminatedString || code == kData; }

}  // namespace

void Decoder::read_constants() {
  uint64_t type = UINT64_MAX;
  read_records([&] {
    if (record_.code == kSetType) return void(type = record_.take());
    if (record_.code == kTerminatedString) record_.fields.push_back(0);
    values_.push_back({ValueEntry::OfConstant, static_cast<uint32_t>(constants_.size()), entry_at(types_, type).type});
    constants_.push_back({record_.code, type, constant_fields_.size(), record_.fields.size()});
    constant_fields_.insert(constant_fields_.end(), record_.fields.begin(), record_.fields.end());
  });
}

std::span<const uint64_t> Decoder::fields_of(const ConstantEntry& constant) const {
  return std::span(constant_fields_).subspan(constant.first_field, constant.num_fields);
}

const Decoder::ConstantEntry* Decoder::constant_at(uint64_t number) const {
  const bool is_constant = number < values_.size() && values_[number].kind == ValueEntry::OfConstant;
  return is_constant ? &constants_[values_[number].index] : nullptr;
}

// Of a number, or of each lane of a vector of equal ones.
std::optional<Uint128> Decoder::bits_of(uint64_t number) const {
  const ConstantEntry* constant = constant_at(number);
  if (constant == nullptr || values_[number].type.is_aggregate()) return std::nullopt;
  const std::span<const uint64_t> fields = fields_of(*constant);
  const Uint128 mask = low_mask(values_[number].type.element_bits());
  if (constant->code == kNull && values_[number].type.is_scalar()) return 0;
  if (fields.empty()) return std::nullopt;
  switch (constant->code) {
    case kInteger: return static_cast<Int128>(static_cast<int64_t>(signed_field(fields[0]))) & mask;
    case kWideInteger:
      return (Uint128{fields.size() > 1 ? signed_field(fields[1]) : 0} << 64 | signed_field(fields[0])) & mask;
    case kFloat: return fields[0] & mask;
    default: return std::nullopt;
  }
}

// Of a long integer. A record leaves out the high limbs that are zero.
std::optional<std::vector<uint64_t>> Decoder::limbs_of(uint64_t number) const {
  const ConstantEntry* constant = constant_at(number);
  if (constant == nullptr || constant->code != kWideInteger || !module_.types.is_long_integer(values_[number].type))
    return std::nullopt;
  std::vector<uint64_t> limbs;
  for (const uint64_t field : fields_of(*constant)) limbs.push_back(signed_field(field));
  limbs.resize(module_.types.num_members(values_[number].type));
  return limbs;
}

bool Decoder::is_undefined(uint64_t number) const {
  const ConstantEntry* constant = constant_at(number);
  return constant != nullptr && (constant->code == kUndef || constant->code == kPoison);
}

bool Decoder::spend(size_t steps, unsigned depth) {
  if (depth > kMaxNesting) fail(absl::StrCat("types and constants may be nested at most ", kMaxNesting, " deep"));
  if (steps > steps_left_) fail("the module's constants have too many parts");
  steps_left_ -= steps;
  return ok();
}

// One alias may stand for another, in any order.
Referent Decoder::referent_of(SymbolEntry& symbol, unsigned depth) {
  if (!symbol.referent && symbol.alias && spend(1, depth)) {
    builder_.set_location(record_.location = symbol.alias->location);
    const ValueId aliasee = make_constant(symbol.contents.value_or(0), depth + 1);
    symbol.referent = importer_.add_alias(*symbol.alias, module_.types.size(symbol.contents_type), aliasee);
  }
  if (!symbol.referent && ok()) symbol.referent = importer_.find_intrinsic(symbol.name, record_.location);
  return symbol.referent.value_or(Referent{});
}

ValueId Decoder::make_constant(uint64_t number, unsigned depth) {
  const ValueEntry& value = entry_at(values_, number);
  if (!ok()) return kNoValue;
  if (value.kind == ValueEntry::Local) return fail_damaged("a constant holds something that is none");
  if (value.kind == ValueEntry::OfSymbol) {
    const Referent referent = referent_of(symbols_[value.index], depth);
    return ok() ? importer_.address_of(referent, symbols_[value.index].name, record_.location) : kNoValue;
  }
  const ConstantEntry& constant = constants_[value.index];
  const Type type = sized_type_at(constant.type);
  if (const std::optional<Uint128> bits = bits_of(number)) return builder_.constant(type, *bits);
  if (const auto limbs = limbs_of(number)) return builder_.long_constant(type, *limbs);
  switch (constant.code) {
    case kNull: return builder_.zero(type);
    case kUndef: return builder_.undef(type);
    case kPoison: return builder_.poison(type);
    default: break;
  }
  if (!spend(constant.num_fields + 1, depth)) return kNoValue;
  const bool has_members = constant.code == kAggregate || holds_numbers(constant.code);
  const ValueId id = has_members ? make_members(constant, type, depth + 1) : make_expression(constant, type, depth + 1);
  return !ok() || importer_.function().type_of(id) == type ? id : fail_damaged("a constant is not of its type");
}

bool Decoder::has_members_of(const ConstantEntry& constant, Type type) {
  if (type.is_scalar() || constant.num_fields != module_.types.num_members(type))
    fail_damaged("a constant is not of its type");
  return ok();
}

ValueId Decoder::make_members(const ConstantEntry& constant, Type type, unsigned depth) {
  if (!has_members_of(constant, type)) return kNoValue;
  ValueList members;
  for (const uint64_t field : fields_of(constant)) {
    members.push_back(constant.code == kAggregate
                          ? make_constant(field, depth)
                          : builder_.constant(module_.types.member(type, members.size()), field));
  }
  return builder_.aggregate(type, members);
}

// It becomes instructions.
ValueId Decoder::make_expression(const ConstantEntry& constant, Type type, unsigned depth) {
  Record record;
  record.fields.assign(fields_of(constant).begin(), fields_of(constant).end());
  const auto operand = [&] {
    if (record.left() == 0) fail_damaged("a record is too short");
    return make_constant(record.take(), depth);
  };
  switch (constant.code) {
    case kBinaryExpression: {
      const uint64_t code = record.take();
      const ValueId left = operand(), right = operand();
      return make_binary(code, left, right, record.take_optional());
    }
    case kCastExpression: {
      const uint64_t code = record.take();
      record.take();  // Each operand's type is known without its field.
      return make_cast(code, operand(), type, 0);
    }
    case kBlockAddress: {
      record.take();
      const ValueEntry& function = entry_at(values_, record.take());
      if (!ok() || function.kind != ValueEntry::OfSymbol) return fail_damaged("a block's address names no function");
      const Referent referent = referent_of(symbols_[function.index], depth);
      return importer_.block_address(referent, std::to_string(record.take()), record_.location);
    }
    case kLocalEquivalent:
    case kUncheckedAddress: record.take(); return operand();
    case kSelectExpression: {
      const ValueId condition = operand(), if_true = operand();
      return builder_.select(condition, if_true, operand());
    }
    case kExtraction: {
      record.take();
      const ValueId vector = operand();
      record.take();
      return builder_.extract_element(vector, operand());
    }
    case kInsertion: {
      const ValueId vector = operand(), element = operand();
      record.take();
      return builder_.insert_element(vector, element, operand());
    }
    case kShuffleOfOtherType: record.take(); [[fallthrough]];
    case kShuffleOfSameType: {
      const ValueId left = operand(), right = operand();
      return importer_.shuffle(left, right, operand(), record_.location);
    }
    case kComparisonExpression: {
      record.take();
      const ValueId left = operand(), right = operand();
      return make_comparison(record.take(), left, right, 0);
    }
    case kPlainGep:
    case kInBoundsGep:
    case kGepWithIndexInRange:
    case kGepWithRange:
    case kGepExpression: {
      const Type element = sized_type_at(record.take());
      const uint64_t flags = constant.code == kPlainGep ? 0 : constant.code == kInBoundsGep ? 1 : record.take();
      if (constant.code == kGepWithRange) record.skip_optional(3);
      ValueList operands;
      do {
        record.take();
        operands.push_back(operand());
      } while (record.left() != 0);
      return builder_.gep(element, operands[0], std::span(operands).subspan(1),
                          gep_flags(constant.code == kGepWithIndexInRange ? flags & 1 : flags));
    }
    default: return fail_unknown("a constant", constant.code);
  }
}

void Decoder::store_constant(Global& variable, uint64_t offset, uint64_t number, Type type, unsigned depth) {
  const TypeTable& types = module_.types;
  if (entry_at(values_, number).type != type) fail_damaged("a constant is not of its type");
  const ConstantEntry* constant = constant_at(number);
  if (!ok() || is_undefined(number) || (constant != nullptr && constant->code == kNull)) return;
  if (const std::optional<Uint128> bits = bits_of(number); bits && type.is_scalar())
    return importer_.store_bits(variable, offset, *bits, types.store_size(type));
  if (const auto limbs = limbs_of(number)) return importer_.store_limbs(variable, offset, *limbs, type);
  if (!type.is_aggregate() || constant == nullptr)
    return importer_.store(variable, offset, make_constant(number, depth), variable.location);

  if (constant->code != kAggregate && !holds_numbers(constant->code)) fail_unknown("an initial value", constant->code);
  if (!has_members_of(*constant, type) || !spend(constant->num_fields, depth)) return;
  for (size_t i = 0; i < constant->num_fields && ok(); ++i) {
    const Type member = types.member(type, i);
    const uint64_t field = fields_of(*constant)[i], place = offset + types.member_offset(type, i);
    if (constant->code == kAggregate) {
      store_constant(variable, place, field, member, depth + 1);
    } else if (member.is_scalar()) {
      importer_.store_bits(variable, place, field, types.store_size(member));
    } else {
      fail_damaged("a constant is not of its type");
    }
  }
}

// The statement, and whether it is volatile; nothing if the value is something else.
std::optional<std::pair<InlineAssembly, bool>> Decoder::assembly_at(uint64_t number) {
  const ConstantEntry* constant = constant_at(number);
  if (constant == nullptr || constant->code != kInlineAssembly) return std::nullopt;
  Record record;
  record.fields.assign(fields_of(*constant).begin(), fields_of(*constant).end());
  record.take();  // Its type, which the call repeats.
  const bool is_volatile = (record.take() & 1) != 0;
  InlineAssembly assembly;
  for (std::string* text : {&assembly.text, &assembly.constraints}) {
    for (uint64_t size = record.take(); size != 0 && !record.is_too_short(); --size)
      *text += static_cast<char>(record.take());
  }
  if (record.is_too_short()) fail_damaged("a record is too short");
  return std::pair(std::move(assembly), is_volatile);
}

}  // namespace gcnisel::ir::bitcode
