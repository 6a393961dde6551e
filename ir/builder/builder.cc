#include "ir/builder/builder.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "ir/builder/long_integers.h"
#include "ir/type_rules.h"

namespace gcnisel::ir {

using Operands = Inserter::Operands;

namespace {

bool is_low_pointer(Type type) { return type.element() == Type::pointer(AddressSpace::LowConstant); }

}  // namespace

void Builder::fail(Location location, std::string_view message) {
  if (ok()) status_ = module_.source.error(location, message);
}

ValueId Builder::refuse(std::string_view message) {
  fail(location_, message);
  return kNoValue;
}

bool Builder::in_body() {
  if (!at_) refuse("no function body has been begun");
  return ok();
}

bool Builder::are_values(std::span<const ValueId> values) {
  if (!in_body()) return false;
  for (ValueId id : values) {
    if (id >= function().num_values() || type_of(id).is_void()) refuse("an operand is no value of this function");
  }
  return ok();
}

bool Builder::are_blocks(std::span<const BlockId> blocks) {
  if (!in_body()) return false;
  for (BlockId id : blocks) {
    if (id >= function().num_blocks()) refuse("a block is not one of this function");
  }
  return ok();
}

bool Builder::is_value_type(Type type) {
  if (!module_.types.is_valid(type) || type.is_void()) {
    refuse("no value can have this type");
  } else if (module_.types.num_scalars(type) > kMaxValueScalars) {
    refuse(absl::StrCat("a value may hold at most ", kMaxValueScalars, " scalars\nhelp: copy memory with llvm.memcpy"));
  }
  return ok();
}

bool Builder::can_emit(std::span<const ValueId> operands) {
  if (!are_values(operands)) return false;
  const ValueId last = function().terminator(at_->block());
  if (at_->next() == kNoValue && last != kNoValue && is_terminator(function()[last].op)) {
    refuse("an instruction follows its block's terminator");
  }
  return ok();
}

LongIntegers Builder::long_integers() { return {*this, module_, function()}; }

ValueId Builder::checked(ValueId id) {
  const std::optional<std::string> fault = find_type_error(module_, function(), id);
  return fault ? refuse(*fault) : id;
}

// Symbols and bodies.

GlobalId Builder::add_global(Global global) {
  const auto is_outside = [&](const Relocation& relocation) {
    return global.size < relocation.size || relocation.offset > global.size - relocation.size ||
           relocation.target > module_.globals.size();
  };
  if (global.space != AddressSpace::Global && global.space != AddressSpace::Constant &&
      global.space != AddressSpace::Local) {
    fail(global.location, "a global variable must be in global, constant or group memory");
  } else if (!std::has_single_bit(global.alignment)) {
    fail(global.location, "an alignment must be a power of two");
  } else if (global.bytes.size() > global.size ||
             std::any_of(global.relocations.begin(), global.relocations.end(), is_outside)) {
    fail(global.location, "the initial value does not fit the variable");
  }
  module_.globals.push_back(std::move(global));
  return static_cast<GlobalId>(module_.globals.size() - 1);
}

void Builder::check_parameter(const Signature& signature, const Parameter& parameter) {
  if (!is_value_type(parameter.type) || parameter.passing == Passing::Direct) return;
  if (!parameter.type.is_pointer() || !parameter.type.is_scalar()) {
    refuse("only a pointer can be 'byval', 'byref' or 'sret'");
  } else if (!module_.types.is_valid(parameter.pointee) || module_.types.size(parameter.pointee) > kMaxStackSlotSize) {
    refuse("the type that an argument points to is too large");
  } else if (signature.is_kernel &&
             (parameter.passing != Passing::ByRef || parameter.type.address_space() != AddressSpace::Constant)) {
    refuse("a kernel cannot take this argument\nhelp: pass a struct as 'ptr addrspace(4) byref(TYPE)', or by value");
  } else if (parameter.passing == Passing::ByVal && parameter.type.address_space() != AddressSpace::Private &&
             parameter.type.address_space() != AddressSpace::Generic) {
    refuse("a 'byval' argument must be a private or generic pointer");
  }
}

FunctionId Builder::add_function(Signature signature) {
  set_location(signature.location);
  for (const Parameter& parameter : signature.parameters) check_parameter(signature, parameter);
  if (!signature.result.type.is_void() && is_value_type(signature.result.type) && signature.is_kernel) {
    refuse("a kernel must return 'void'");
  }
  module_.functions.emplace_back().signature = std::move(signature);
  return static_cast<FunctionId>(module_.functions.size() - 1);
}

void Builder::begin_body(FunctionId id) {
  if (at_) refuse("the last function body has not been ended");
  if (id >= module_.functions.size() || !module_.functions[id].is_declaration()) {
    refuse("the function does not exist, or has a body already");
  }
  if (!ok()) return;
  module_.functions[id].reset_body();
  at_.emplace(module_.functions[id]);
  at_->set_location(location_);
  at_->move_to(at_->add_block());
}

void Builder::end_body() {
  if (in_body()) {
    function().resolve_forwards();
    status_ = verifier_.verify(module_, function());
  }
  at_.reset();
}

BlockId Builder::add_block() { return in_body() ? at_->add_block() : kNoBlock; }

void Builder::move_to(BlockId block, ValueId before) {
  if (!are_blocks(Operands{block})) return;
  if (before != kNoValue && (before >= function().num_values() || function()[before].block != block)) {
    refuse("the instruction is not in that block");
  }
  at_->move_to(block, before);
}

// Constants.

ValueId Builder::argument(unsigned index) {
  if (!in_body()) return kNoValue;
  return index < function().num_arguments() ? index : refuse("the function has no such argument");
}

ValueId Builder::constant(Type type, Uint128 bits) {
  if (!in_body() || !is_value_type(type)) return kNoValue;
  return type.is_aggregate() ? refuse("a struct or an array is not made of bits") : function().constant(type, bits);
}

ValueId Builder::long_constant(Type type, std::span<const uint64_t> limbs) {
  absl::InlinedVector<ValueId, 8> members;
  for (const uint64_t limb : limbs) members.push_back(constant(module_.types.member(type, members.size()), limb));
  return aggregate(type, members);
}

ValueId Builder::zero(Type type) { return in_body() && is_value_type(type) ? function().zero(type) : kNoValue; }
ValueId Builder::undef(Type type) { return in_body() && is_value_type(type) ? function().undef(type) : kNoValue; }
ValueId Builder::poison(Type type) { return in_body() && is_value_type(type) ? function().poison(type) : kNoValue; }

ValueId Builder::address_of_function(FunctionId id) {
  if (!in_body()) return kNoValue;
  if (id >= module_.functions.size()) return refuse("the module has no such function");
  return function().function_address(id);
}

ValueId Builder::address_of(GlobalId global) {
  if (!in_body()) return kNoValue;
  if (global >= module_.globals.size()) return refuse("the module has no such global");
  return function().global_address(global, module_.globals[global].space);
}

ValueId Builder::aggregate(Type type, std::span<const ValueId> members) {
  if (!are_values(members) || !is_value_type(type)) return kNoValue;
  const TypeTable& types = module_.types;
  if (type.is_scalar() || members.size() != types.num_members(type)) {
    return refuse(absl::StrCat("'", types.name(type), "' does not have ", members.size(), " members"));
  }
  absl::InlinedVector<ValueId, 16> constants;
  for (uint32_t i = 0; i < members.size(); ++i) {
    const Type expected = types.member(type, i);
    if (type_of(members[i]) != expected) return refuse("a member must have type '" + types.name(expected) + "'");
    constants.push_back(is_constant(function()[members[i]].op) ? members[i] : function().poison(expected));
  }
  ValueId result = function().aggregate(type, constants);
  for (uint32_t i = 0; i < members.size(); ++i) {
    if (constants[i] == members[i]) continue;
    if (!can_emit({})) return kNoValue;
    result = type.is_vector() ? at_->insert_lane(result, members[i], i) : at_->insert_member(result, members[i], i);
  }
  return result;
}

ValueId Builder::splat(ValueId scalar, unsigned lanes) {
  if (!can_emit({scalar})) return kNoValue;
  if (!type_of(scalar).is_scalar() || lanes == 0 || lanes > kMaxVectorLanes) return refuse("there is no such vector");
  return at_->splat(scalar, lanes);
}

ValueId Builder::placeholder(Type type) {
  if (!in_body() || !is_value_type(type)) return kNoValue;
  // An instruction in no block: the verifier reports a use of it.
  Value value;
  value.op = Op::Freeze;
  value.type = type;
  return function().create(value);
}

void Builder::resolve(ValueId placeholder, ValueId value) {
  if (!are_values(Operands{placeholder, value})) return;
  if (function()[placeholder].op != Op::Freeze || function()[placeholder].block != kNoBlock) {
    refuse("the value is no open placeholder");
  } else if (type_of(placeholder) != type_of(value)) {
    refuse("the value has type '" + module_.types.name(type_of(value)) + "', but an earlier use took it for '" +
           module_.types.name(type_of(placeholder)) + "'");
  } else {
    function().replace(placeholder, value);
  }
}

// Arithmetic, vectors and aggregates.

ValueId Builder::unary(Op op, ValueId value, Flags flags) {
  if (op != Op::FNeg && op != Op::Freeze) return refuse("the operation is not unary");
  return can_emit({value}) ? checked(at_->unary(op, value, flags)) : kNoValue;
}

ValueId Builder::binary(Op op, ValueId left, ValueId right, Flags flags) {
  if (!is_integer_binary(op) && !is_float_binary(op)) return refuse("the operation is not binary");
  if (!can_emit({left, right})) return kNoValue;
  return is_long(type_of(left)) ? long_integers().binary(op, left, right)
                                : checked(at_->binary(op, left, right, flags));
}

ValueId Builder::compare(Predicate predicate, ValueId left, ValueId right, Flags flags) {
  if (!can_emit({left, right})) return kNoValue;
  return is_long(type_of(left)) ? long_integers().compare(predicate, left, right)
                                : checked(at_->compare(predicate, left, right, flags));
}

// What a valid cast comes to without an instruction, or kNoValue.
ValueId Builder::fold_pointer_cast(Op op, ValueId value, Type type) {
  if (op == Op::Bitcast && type_of(value) == type) return value;
  if (function()[value].op != Op::Constant) return kNoValue;
  if (op == Op::IntToPtr) return function().constant(type, function().constant_bits(value));
  if (op != Op::AddrSpaceCast || !function().is_constant_equal(value, null_bits(type_of(value)))) return kNoValue;
  return function().constant(type, null_bits(type));
}

// Any other value stays as it is.
ValueId Builder::widen_low_pointer(ValueId value) {
  const Type type = type_of(value);
  if (!is_low_pointer(type)) return value;
  const ValueId number =
      at_->cast(Op::ZExt, at_->cast(Op::PtrToInt, value, type.as_integer()), type.with_element(kI64));
  return at_->cast(Op::IntToPtr, number, type.with_element(Type::pointer(AddressSpace::Constant)));
}

ValueId Builder::cast_low_pointer(ValueId value, Type type) {
  const ValueId wide = widen_low_pointer(value);
  const Type wide_type = is_low_pointer(type) ? type.with_element(Type::pointer(AddressSpace::Constant)) : type;
  const ValueId moved = type_of(wide) == wide_type ? wide : cast(Op::AddrSpaceCast, wide, wide_type);
  return type == wide_type ? moved : cast(Op::IntToPtr, cast(Op::PtrToInt, moved, type.as_integer()), type);
}

ValueId Builder::cast(Op op, ValueId value, Type type, Flags flags) {
  if (!is_cast(op)) return refuse("the operation is no cast");
  if (!can_emit({value}) || !is_value_type(type)) return kNoValue;
  if (op == Op::Bitcast && (is_long_vector(type_of(value)) || is_long_vector(type)))
    return long_integers().bitcast_vector(value, type);
  if (is_long(type_of(value)) || is_long(type)) return long_integers().cast(op, value, type);
  if (op == Op::AddrSpaceCast && (is_low_pointer(type_of(value)) || is_low_pointer(type)))
    return cast_low_pointer(value, type);
  const ValueId id = checked(at_->cast(op, value, type, flags));
  const ValueId folded = ok() ? fold_pointer_cast(op, value, type) : kNoValue;
  if (folded == kNoValue) return id;
  function().remove(id);
  return folded;
}

ValueId Builder::resize(ValueId value, Type type, bool is_signed) {
  if (!can_emit({value})) return kNoValue;
  if (type_of(value) == type) return value;
  const Op extension = is_signed ? Op::SExt : Op::ZExt;
  return cast(type.element_bits() < type_of(value).element_bits() ? Op::Trunc : extension, value, type);
}

ValueId Builder::select(ValueId condition, ValueId if_true, ValueId if_false, Flags flags) {
  return can_emit({condition, if_true, if_false}) ? checked(at_->select(condition, if_true, if_false, flags))
                                                  : kNoValue;
}

// The value of an index that is the same constant in all its lanes.
std::optional<Int128> Builder::constant_index(ValueId index) const {
  if (function()[index].op == Op::Zero) return 0;
  if (function()[index].op == Op::Aggregate) {
    const std::span<const ValueId> lanes = function().operands(index);
    if (std::count(lanes.begin(), lanes.end(), lanes[0]) == std::ssize(lanes)) index = lanes[0];
  }
  if (function()[index].op != Op::Constant) return std::nullopt;
  return function().signed_constant(index);
}

ValueId Builder::gep(Type element, ValueId base, std::span<const ValueId> indices, Flags flags) {
  if (!can_emit({base}) || !are_values(indices)) return kNoValue;
  const TypeTable& types = module_.types;
  if (!type_of(base).is_pointer()) {
    return refuse("'getelementptr' needs a pointer, not '" + types.name(type_of(base)) + "'");
  }
  if (!types.is_valid(element) || element.is_void()) return refuse("'getelementptr' needs a type with a size");
  if ((flags & ~allowed_flags(Op::Gep)) != 0) return refuse("'getelementptr' cannot have these flags");
  if (flags & kInBounds) flags |= kNsw;

  absl::InlinedVector<std::pair<ValueId, int64_t>, 4> terms;
  uint64_t bytes = 0;
  for (size_t i = 0; i < indices.size(); ++i) {
    const Type index_type = type_of(indices[i]);
    if (!index_type.is_integer()) return refuse("an index must be an integer, not '" + types.name(index_type) + "'");
    if (index_type.is_vector() && !type_of(base).is_vector()) base = at_->splat(base, index_type.lanes());
    if (index_type.is_vector() && index_type.lanes() != type_of(base).lanes()) {
      return refuse("the vectors of a 'getelementptr' must be equally long");
    }
    const std::optional<Int128> constant = constant_index(indices[i]);
    if (i > 0 && element.kind() == TypeKind::Struct) {
      if (!constant || *constant < 0 || *constant >= types.num_members(element)) {
        return refuse("an index into '" + types.name(element) + "' must be the constant number of a field");
      }
      bytes += types.member_offset(element, *constant);
      element = types.member(element, *constant);
      continue;
    }
    if (i > 0 && element.is_scalar())
      return refuse("there are too many indices: '" + types.name(element) + "' has no members");
    if (i > 0) element = types.member(element, 0);
    if (constant) {
      bytes += static_cast<uint64_t>(*constant) * types.size(element);
    } else if (types.size(element) != 0) {
      // Adding a constant later than it was written changes the pointers on the way, unless no term is negative.
      if (bytes != 0 && (flags & kNuw) == 0) flags = 0;
      terms.emplace_back(indices[i], types.size(element));
    }
  }

  if (type_of(base).element() == kResourcePointer && (bytes != 0 || !terms.empty()))
    return refuse("a buffer resource has no offset to add to\nhelp: cast it to address space 7 first");
  const Type offset_type = type_of(base).offset_type();
  for (auto [index, stride] : terms) {
    if (offset_type.is_vector() && !type_of(index).is_vector()) index = at_->splat(index, offset_type.lanes());
    base = at_->gep(base, at_->resize(index, offset_type, Op::SExt), stride, flags);
  }
  return at_->offset(base, static_cast<int64_t>(bytes), flags);
}

ValueId Builder::extract_element(ValueId vector, ValueId index) {
  if (!can_emit({vector, index})) return kNoValue;
  return is_long_vector(type_of(vector)) ? long_integers().extract_element(vector, index)
                                         : checked(at_->extract_element(vector, index));
}

ValueId Builder::insert_element(ValueId vector, ValueId element, ValueId index) {
  if (!can_emit({vector, element, index})) return kNoValue;
  return is_long_vector(type_of(vector)) ? long_integers().insert_element(vector, element, index)
                                         : checked(at_->insert_element(vector, element, index));
}

ValueId Builder::shuffle(ValueId left, ValueId right, std::span<const uint32_t> mask) {
  if (mask.empty() || mask.size() > kMaxVectorLanes) return refuse("there is no vector as long as the mask");
  if (!can_emit({left, right})) return kNoValue;
  if (!type_of(left).is_vector()) return refuse("'shufflevector' needs vectors");
  return checked(at_->shuffle(left, right, mask));
}

ValueId Builder::extract_value(ValueId aggregate, std::span<const uint32_t> path) {
  if (!can_emit({aggregate})) return kNoValue;
  Type type = type_of(aggregate);
  for (uint32_t index : path) {
    if (type.is_aggregate() && index < module_.types.num_members(type)) type = module_.types.member(type, index);
  }
  return checked(at_->emit(Op::ExtractValue, type, Operands{aggregate}, path));
}

ValueId Builder::insert_value(ValueId aggregate, ValueId member, std::span<const uint32_t> path) {
  if (!can_emit({aggregate, member})) return kNoValue;
  return checked(at_->emit(Op::InsertValue, type_of(aggregate), Operands{aggregate, member}, path));
}

// Memory and calls.

ValueId Builder::stack_slot(Type type, uint64_t count, uint64_t alignment) {
  if (!can_emit({})) return kNoValue;
  if (!module_.types.is_valid(type) || type.is_void()) return refuse("'alloca' needs a type with a size");
  if (alignment == 0) alignment = module_.types.alignment(type);
  if (!std::has_single_bit(alignment)) return refuse("an alignment must be a power of two");
  const Uint128 size = Uint128{module_.types.size(type)} * count;
  if (size > kMaxStackSlotSize || alignment > kMaxStackSlotSize) {
    return refuse(absl::StrCat("an 'alloca' may take at most ", kMaxStackSlotSize, " bytes"));
  }
  return at_->stack_slot({static_cast<uint32_t>(size), static_cast<uint32_t>(alignment)});
}

Access Builder::natural_access(Type type) const {
  if (!module_.types.is_valid(type)) return Access{};
  return Access{.align_log2 = static_cast<uint8_t>(std::countr_zero(module_.types.alignment(type)))};
}

ValueId Builder::load(Type type, ValueId address, Access access) {
  access.range = 0;
  return can_emit({address}) && is_value_type(type) ? checked(at_->load(type, widen_low_pointer(address), access))
                                                    : kNoValue;
}

ValueId Builder::store(ValueId address, ValueId value, Access access) {
  return can_emit({address, value}) ? checked(at_->store(widen_low_pointer(address), value, access)) : kNoValue;
}

ValueId Builder::atomic_rmw(AtomicOp op, ValueId address, ValueId value, Access access) {
  if (!can_emit({address, value})) return kNoValue;
  const ValueId id = at_->access(Op::AtomicRmw, type_of(value), Operands{widen_low_pointer(address), value}, access);
  function()[id].detail = static_cast<uint8_t>(op);
  return checked(id);
}

ValueId Builder::cmpxchg(ValueId address, ValueId expected, ValueId replacement, Access access) {
  if (!can_emit({address, expected, replacement})) return kNoValue;
  const Type result = module_.types.structure(std::array{type_of(expected), kI1});
  return checked(at_->access(Op::CmpXchg, result, Operands{widen_low_pointer(address), expected, replacement}, access));
}

ValueId Builder::fence(Access access) {
  return can_emit({}) ? checked(at_->access(Op::Fence, kVoid, {}, access)) : kNoValue;
}

ValueId Builder::intrinsic(Intrinsic intrinsic, Type result, std::span<const ValueId> arguments, Flags flags) {
  if (!can_emit(arguments) || !(result.is_void() || is_value_type(result))) return kNoValue;
  if (!arguments.empty() && is_long(type_of(arguments[0])))
    return long_integers().intrinsic(intrinsic, result, arguments);
  if (!has_trait(intrinsic, kTransfersBlock | kIsMasked))
    return checked(at_->intrinsic(intrinsic, result, arguments, flags));
  // A masked store begins with its value, and a block transfer has two addresses.
  absl::InlinedVector<ValueId, 4> widened(arguments.begin(), arguments.end());
  for (size_t i = 0; i < std::min<size_t>(widened.size(), 2); ++i) {
    const bool is_value = has_trait(intrinsic, kIsMasked) && result.is_void() && i == 0;
    if (!is_value) widened[i] = widen_low_pointer(widened[i]);
  }
  return checked(at_->intrinsic(intrinsic, result, widened, flags));
}

ValueId Builder::call(FunctionId callee, std::span<const ValueId> arguments, Flags flags) {
  if (!can_emit(arguments)) return kNoValue;
  if (callee >= module_.functions.size()) return refuse("the module has no such function");
  const ValueId id = at_->emit(Op::Call, module_.functions[callee].signature.result.type, arguments, {}, flags);
  function()[id].call.callee = callee;
  return checked(id);
}

// Control flow.

ValueId Builder::phi(Type type, Flags flags) {
  return can_emit({}) && is_value_type(type) ? checked(at_->emit(Op::Phi, type, {}, {}, flags)) : kNoValue;
}

void Builder::add_incoming(ValueId phi, std::span<const ValueId> inputs, std::span<const BlockId> predecessors) {
  if (!are_values(Operands{phi}) || !are_values(inputs) || !are_blocks(predecessors)) return;
  if (function()[phi].op != Op::Phi || inputs.size() != predecessors.size()) {
    refuse("inputs are added to a phi, each with its block");
    return;
  }
  function().add_phi_inputs(phi, inputs, predecessors);
  checked(phi);
}

ValueId Builder::branch(BlockId target) {
  return can_emit({}) && are_blocks(Operands{target}) ? at_->branch(target) : kNoValue;
}

ValueId Builder::branch(ValueId condition, BlockId if_true, BlockId if_false) {
  if (!can_emit({condition}) || !are_blocks(Operands{if_true, if_false})) return kNoValue;
  return checked(at_->branch(condition, if_true, if_false));
}

ValueId Builder::switch_on(ValueId value, BlockId otherwise, std::span<const ValueId> cases,
                           std::span<const BlockId> targets) {
  if (cases.size() != targets.size()) return refuse("each case of a 'switch' needs one target");
  if (can_emit({value}) && is_long(type_of(value))) return switch_on_long(value, otherwise, cases, targets);
  std::vector<ValueId> operands{value};
  std::vector<BlockId> blocks{otherwise};
  operands.insert(operands.end(), cases.begin(), cases.end());
  blocks.insert(blocks.end(), targets.begin(), targets.end());
  return can_emit(operands) && are_blocks(blocks) ? checked(at_->emit(Op::Switch, kVoid, operands, blocks)) : kNoValue;
}

// It switches on the number of the case that is equal.
ValueId Builder::switch_on_long(ValueId value, BlockId otherwise, std::span<const ValueId> cases,
                                std::span<const BlockId> targets) {
  ValueId chosen = constant(kI32, cases.size());
  std::vector<ValueId> numbers;
  for (const ValueId each : cases) {
    numbers.push_back(constant(kI32, numbers.size()));
    chosen = select(compare(Predicate::Eq, value, each), numbers.back(), chosen);
  }
  return switch_on(chosen, otherwise, numbers, targets);
}

ValueId Builder::ret() { return can_emit({}) ? checked(at_->emit(Op::Ret, kVoid, {})) : kNoValue; }

ValueId Builder::ret(ValueId value) {
  return can_emit({value}) ? checked(at_->emit(Op::Ret, kVoid, Operands{value})) : kNoValue;
}

ValueId Builder::unreachable() { return can_emit({}) ? at_->emit(Op::Unreachable, kVoid, {}) : kNoValue; }

// Hints.

void Builder::set_range(ValueId id, Range range) {
  if (!are_values(Operands{id})) return;
  Value& value = function()[id];
  if (!value.type.is_integer() || !value.type.is_scalar() || value.type.bits() > 64) return;
  const auto mask = static_cast<uint64_t>(low_mask(value.type.bits()));
  range = {range.lower & mask, range.upper & mask};
  if (range.lower == range.upper) return;
  if (value.op == Op::Load) value.access.range = function().add_range(range);
  if (value.op == Op::Intrinsic) value.call.range = function().add_range(range);
}

void Builder::set_max_ulps(ValueId id, float ulps) {
  if (!are_values(Operands{id})) return;
  Value& value = function()[id];
  if ((is_float_binary(value.op) || value.op == Op::Intrinsic) && value.type.is_float() && ulps > 0) {
    value.detail = static_cast<uint8_t>(std::min(ulps * 4, 255.0f));
  }
}

void Builder::add_access_flags(ValueId id, AccessFlags flags) {
  if (!in_body() || id >= function().num_values()) return;
  Value& value = function()[id];
  if (value.op != Op::Load) flags &= ~(kInvariant | kNoClobber | kNeverWritten);
  if (value.op != Op::AtomicRmw) flags &= ~kAtomicPromises;
  if (accesses_memory(value.op)) value.access.flags |= flags;
}

}  // namespace gcnisel::ir
