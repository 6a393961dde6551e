#include "api/builder/state.h"

#include <bit>

#include "absl/strings/str_cat.h"
#include "api/contents.h"

namespace gcnisel {
namespace {

template <typename Public, typename Internal>
constexpr bool is_alike(Public last, Internal internal_last, Internal internal_first = {}) {
  return static_cast<unsigned>(last) == static_cast<unsigned>(internal_last) - static_cast<unsigned>(internal_first);
}
static_assert(is_alike(Type::Kind::Struct, ir::TypeKind::Struct));
static_assert(is_alike(BinaryOp::FRem, ir::Op::FRem, ir::Op::Add));
static_assert(is_alike(CastOp::AddrSpaceCast, ir::Op::AddrSpaceCast, ir::Op::Trunc));
static_assert(is_alike(Predicate::Sle, ir::Predicate::Sle));
static_assert(is_alike(AtomicOp::FMinimum, ir::AtomicOp::FMinimum));
static_assert(is_alike(Ordering::SeqCst, ir::Ordering::SeqCst));
static_assert(is_alike(Scope::System, ir::Scope::System));
static_assert(is_alike(Flags::NoUnsignedWrap, ir::kNuw) && is_alike(Flags::NoSignedWrap, ir::kNsw));
static_assert(is_alike(Flags::Exact, ir::kExact) && is_alike(Flags::Disjoint, ir::kDisjoint));
static_assert(is_alike(Flags::NonNegative, ir::kNonNegative) && is_alike(Flags::InBounds, ir::kInBounds));
static_assert(is_alike(Flags::NoNans, ir::kNoNans) && is_alike(Flags::NoInfs, ir::kNoInfs));
static_assert(is_alike(Flags::NoSignedZeros, ir::kNoSignedZeros) &&
              is_alike(Flags::AllowReciprocal, ir::kAllowReciprocal));
static_assert(is_alike(Flags::AllowContract, ir::kAllowContract) && is_alike(Flags::Approximate, ir::kApproximate));
static_assert(is_alike(Flags::AllowReassoc, ir::kAllowReassoc) && is_alike(Flags::FastMath, ir::kFastMath));

// "store", of "void gcnisel::Builder::store(gcnisel::Value, ...)".
std::string method_name(std::string_view signature) {
  signature = signature.substr(0, signature.find('('));
  return std::string(signature.substr(signature.rfind(':') + 1));
}

}  // namespace

Diagnostic Builder::State::error() const {
  Diagnostic error = error_of(builder.status());
  const std::string note = absl::StrCat(
      "note: found by Builder::", method_name(last_call),
      function == kNoFunction ? "" : absl::StrCat(", in '", module.functions[function].signature.name, "'"));
  absl::StrAppend(&error.message, "\n", note);
  absl::StrAppend(&error.text, "\n  ", note);
  return error;
}

void Builder::State::end_body() {
  if (function != kNoFunction) builder.end_body();
  if (builder.ok()) function = kNoFunction;
}

void Builder::State::claim_name(const std::string& name) {
  if (name.empty() || name.find('\0') != std::string::npos) refuse("a name cannot be empty or hold a NUL");
  if (name.starts_with("llvm.")) refuse("names that start with 'llvm.' are those of intrinsics");
  if (!names_.insert(name).second) refuse("'" + name + "' is defined twice");
}

ir::Signature Builder::State::signature(std::string name, const std::vector<Parameter>& parameters) {
  claim_name(name);
  ir::Signature signature;
  signature.name = std::move(name);
  signature.location = location;
  HashSet<std::string> names;
  for (const Parameter& parameter : parameters) {
    const ir::Type parameter_type = sized_type(parameter.type);
    if ((parameter.no_alias || parameter.read_only || parameter.alignment != 0) && !parameter_type.is_pointer()) {
      refuse("only a pointer can be no_alias, read_only or aligned");
    }
    if (parameter.name.find('\0') != std::string::npos) refuse("a name cannot hold a NUL");
    if (!parameter.name.empty() && !names.insert(parameter.name).second) {
      refuse("two parameters are named '" + parameter.name + "'");
    }
    signature.parameters.push_back({.type = parameter_type,
                                    .name = parameter.name,
                                    .alignment = parameter.alignment == 0 ? 0 : alignment(parameter.alignment, {}),
                                    .no_alias = parameter.no_alias,
                                    .read_only = parameter.read_only});
  }
  return signature;
}

absl::InlinedVector<ir::ValueId, 8> Builder::State::ids(const std::vector<Value>& values) {
  absl::InlinedVector<ir::ValueId, 8> result;
  for (const Value value : values) result.push_back(id(value));
  return result;
}

ir::Type Builder::State::type(Type type) {
  const auto kind = static_cast<ir::TypeKind>(type.kind_);
  ir::Type element;
  if (kind == ir::TypeKind::Integer) {
    if (type.detail_ == 0 || type.detail_ > ir::kMaxIntegerBits) refuse("an integer has 1 to 128 bits");
    element = ir::Type::integer(type.detail_);
  } else if (kind == ir::TypeKind::Pointer) {
    if (!ir::is_address_space(type.detail_)) refuse("there is no such address space");
    element = ir::Type::pointer(static_cast<ir::AddressSpace>(type.detail_));
  } else if (kind == ir::TypeKind::Array || kind == ir::TypeKind::Struct) {
    if (type.owner_ != this || type.detail_ >= aggregates_.size()) refuse("a type comes from another builder");
    if (builder.ok()) element = aggregates_[type.detail_];
  } else if (kind != ir::TypeKind::Void) {
    element = ir::Type::floating(kind);
  }
  if (type.is_vector() && (!element.is_scalar() || type.lanes_ > ir::kMaxVectorLanes)) {
    refuse(absl::StrCat("a vector has 1 to ", ir::kMaxVectorLanes, " integers, floats or pointers"));
  }
  if (!builder.ok()) return ir::kI32;
  return type.is_vector() ? ir::Type::vector(element, type.lanes_) : element;
}

ir::Type Builder::State::sized_type(Type public_type) {
  if (public_type == Type()) refuse("this type cannot be void");
  return type(public_type);
}

ir::Type Builder::State::type_of(Value value) {
  const ir::ValueId value_id = id(value);
  if (function == kNoFunction || value_id >= module.functions[function].num_values()) refuse("there is no such value");
  return builder.ok() ? module.functions[function].type_of(value_id) : ir::kI32;
}

uint32_t Builder::State::alignment(uint32_t stated, ir::Type type) {
  if (stated != 0 && !std::has_single_bit(stated)) refuse("an alignment must be a power of two");
  return stated != 0 ? stated : module.types.alignment(type);
}

ir::Access Builder::State::access(const MemoryAccess& access, ir::Type type, bool is_atomic) {
  using ir::Ordering;
  Ordering ordering = convert(access.ordering, Ordering::NotAtomic, Ordering::SeqCst);
  if (is_atomic && ordering == Ordering::NotAtomic) ordering = Ordering::SeqCst;
  return ir::Access{.flags = static_cast<ir::AccessFlags>((access.is_volatile ? ir::kVolatile : 0) |
                                                          (access.is_nontemporal ? ir::kNonTemporal : 0)),
                    .align_log2 = static_cast<uint8_t>(std::countr_zero(alignment(access.alignment, type))),
                    .ordering = ordering,
                    .scope = convert(access.scope, ir::Scope::SingleThread, ir::Scope::System)};
}

Type Builder::State::to_public(ir::Type type) {
  const auto kind = static_cast<Type::Kind>(type.kind());
  if (type.is_aggregate()) {
    if (!module.types.is_valid(type)) refuse("the type is too large, or nested too deeply");
    const auto [entry, is_new] = aggregate_numbers_.try_emplace(type.id(), aggregates_.size());
    if (is_new) aggregates_.push_back(type);
    return {kind, entry->second, this};
  }
  const Type element(kind, type.is_pointer() ? static_cast<uint32_t>(type.address_space()) : type.element_bits());
  return type.is_vector() ? Type::vector(element, type.lanes()) : element;
}

}  // namespace gcnisel
