// Addresses of symbols, aliases, and the evaluation of constant expressions into bytes and relocations.
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ir/import/importer.h"

namespace gcnisel::ir {

ValueId Importer::address_of(const Referent& referent, std::string_view name, Location location) {
  const bool is_code = referent.kind == Referent::Kind::Function;
  if (referent.is_replaceable_alias && !holder_of_constants_) {
    fail(location,
         absl::StrCat("the linker may replace the alias ", spelling_of_symbol(name), ", so code cannot use it"));
  } else if (is_code && holder_of_constants_) {
    return function_->global_address(function_symbol(referent.id), AddressSpace::Generic);
  } else if (is_code) {
    return builder_.address_of_function(referent.id);
  } else if (referent.kind != Referent::Kind::Variable) {
    fail(location, absl::StrCat("the address of ", spelling_of_symbol(name), " cannot be taken"));
  }
  ValueId address = builder_.address_of(referent.id);
  if (!builder_.ok()) return kNoValue;
  if (referent.offset != 0) address = builder_.gep(kI8, address, std::array{builder_.constant(kI64, referent.offset)});
  if (referent.space == module_.globals[referent.id].space) return address;
  return builder_.cast(Op::AddrSpaceCast, address, Type::pointer(referent.space));
}

void Importer::begin_constants() {
  holder_of_constants_ = builder_.add_function({});
  begin_body(*holder_of_constants_);
}

void Importer::end_constants() {
  builder_.ret();
  builder_.end_body();
  module_.functions.resize(holder_of_constants_.value_or(module_.functions.size()));
  holder_of_constants_.reset();
}

// Looks through additions of numbers, and through casts that keep the bits.
Importer::Sum Importer::split_sum(ValueId constant) const {
  const Function& function = *function_;
  const Type type = function.type_of(constant);
  Sum sum{constant};
  for (; type.is_scalar() && type.bits() <= 64; sum.base = function.operand(sum.base, 0)) {
    const Value& value = function[sum.base];
    if (!is_instruction(value.op) || function.type_of(function.operand(sum.base, 0)).bits() != type.bits()) break;
    if (value.op == Op::Gep || value.op == Op::Add) {
      const Value& amount = function[function.operand(sum.base, 1)];
      if (amount.op != Op::Constant) break;
      sum.addend += amount.bits * (value.op == Op::Gep ? value.stride : 1);
    } else if (value.op != Op::PtrToInt && value.op != Op::IntToPtr && value.op != Op::Bitcast &&
               value.op != Op::AddrSpaceCast) {
      break;
    }
  }
  return sum;
}

// Within the module an alias is only another name for what it points to.
Referent Importer::add_alias(Symbol alias, uint64_t size, ValueId aliasee) {
  if (!builder_.ok()) return {};
  const auto [base, addend] = split_sum(aliasee);
  const Value& target = (*function_)[base];
  const Type type = function_->type_of(aliasee);
  if (target.op != Op::GlobalAddress || !type.is_pointer() || (is_function(target.global) && addend != 0)) {
    fail(alias.location, "an alias must stand for a function, or for a place in a variable");
    return {};
  }
  const bool is_code = is_function(target.global);
  const Referent referent{.kind = is_code ? Referent::Kind::Function : Referent::Kind::Variable,
                          .id = is_code ? function_of(target.global) : target.global,
                          .space = type.address_space(),
                          .is_replaceable_alias = alias.may_be_replaced(),
                          .has_body = is_code,
                          .offset = static_cast<int64_t>(addend)};
  if (alias.is_local() || target.type.address_space() == AddressSpace::Local) return referent;
  if (is_code && !alias.may_be_dropped()) module_.functions[referent.id].signature.is_referenced = true;
  module_.aliases.push_back({std::move(alias), target.global, referent.offset, size});
  return referent;
}

Global& Importer::variable_of(const Referent& referent) {
  return referent.kind == Referent::Kind::List ? lists_[referent.id] : module_.globals[referent.id];
}

void Importer::store_bits(Global& variable, uint64_t offset, Uint128 bits, uint64_t size) {
  if (bits == 0 || !builder_.ok()) return;
  if (offset + size > variable.bytes.size()) {
    initializer_bytes_ += offset + size - variable.bytes.size();
    if (initializer_bytes_ > kMaxInitializerSize) {
      fail(variable.location, absl::StrCat("initial values may take at most ", kMaxInitializerSize, " bytes"));
      return;
    }
    variable.bytes.resize(offset + size);
  }
  for (uint64_t i = 0; i < size; ++i) variable.bytes[offset + i] |= static_cast<uint8_t>(bits >> 8 * i);
}

void Importer::store_limbs(Global& variable, uint64_t offset, std::span<const uint64_t> limbs, Type long_integer) {
  for (size_t i = 0; i < limbs.size(); ++i) {
    const Type limb = module_.types.member(long_integer, i);
    store_bits(variable, offset + 8 * i, limbs[i] & low_mask(limb.bits()), module_.types.store_size(limb));
  }
}

// Lanes that are no whole bytes are packed.
void Importer::store_lanes(Global& variable, uint64_t offset, ValueId vector, Location location) {
  const Function& function = *function_;
  const Type type = function.type_of(vector);
  for (uint32_t i = 0; i < type.lanes(); ++i) {
    const ValueId lane = function.operand(vector, i);
    const unsigned first_bit = i * type.element_bits();
    if (type.element_bits() % 8 == 0) {
      store(variable, offset + first_bit / 8, lane, location);
    } else if (function[lane].op == Op::Constant) {
      for (unsigned bit = 0; bit < type.element_bits(); ++bit) {
        const Uint128 value = function.constant_bits(lane) >> bit & 1;
        store_bits(variable, offset + (first_bit + bit) / 8, value << (first_bit + bit) % 8, 1);
      }
    }
  }
}

// The difference of two addresses, perhaps cut to 32 bits. Returns false for any other constant.
bool Importer::store_distance(Global& variable, uint64_t offset, ValueId constant) {
  const Function& function = *function_;
  const Type type = function.type_of(constant);
  const Sum whole = split_sum(function[constant].op == Op::Trunc ? function.operand(constant, 0) : constant);
  if ((type != kI32 && type != kI64) || function[whole.base].op != Op::Sub || function.type_of(whole.base) != kI64)
    return false;
  const Sum to = split_sum(function.operand(whole.base, 0)), from = split_sum(function.operand(whole.base, 1));
  const Value &target = function[to.base], &origin = function[from.base];
  if (target.op != Op::GlobalAddress || origin.op != Op::GlobalAddress || is_function(origin.global)) return false;
  variable.relocations.push_back({offset, target.global, static_cast<int64_t>(whole.addend + to.addend - from.addend),
                                  origin.global, static_cast<uint8_t>(type.bits() / 8)});
  return true;
}

// The constant is a scalar or a vector.
void Importer::store(Global& variable, uint64_t offset, ValueId constant, Location location) {
  if (!builder_.ok()) return;
  const Function& function = *function_;
  if (function[constant].op == Op::Aggregate) return store_lanes(variable, offset, constant, location);

  const auto [base, addend] = split_sum(constant);
  const Value& root = function[base];
  const uint64_t size = module_.types.store_size(function.type_of(constant));
  const bool is_address = root.op == Op::GlobalAddress;
  if (root.op == Op::Constant) {
    store_bits(variable, offset, function.constant_bits(base) + addend, size);
  } else if (is_address && root.type.bits() == 64) {
    variable.relocations.push_back({offset, root.global, static_cast<int64_t>(addend)});
  } else if (const auto fixed = is_address ? module_.globals[root.global].fixed_address : std::nullopt) {
    store_bits(variable, offset, *fixed + addend, size);
  } else if (root.op != Op::Zero && root.op != Op::Undef && root.op != Op::Poison &&
             variable.section != kUnemittedSection && !store_distance(variable, offset, constant)) {
    fail(location,
         "an initial value can hold only numbers, addresses in global or constant memory plus a number, "
         "and the distances of such addresses");
  }
}

}  // namespace gcnisel::ir
