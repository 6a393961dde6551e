// Types. A typed pointer is read as an opaque one, so no type needs a later one.
#include <utility>

#include "absl/strings/str_cat.h"
#include "ir/bitcode/decoder.h"

namespace gcnisel::ir::bitcode {
namespace {

enum TypeCode : uint8_t {
  kCount = 1,
  kVoidType = 2,
  kFloatType = 3,
  kDoubleType = 4,
  kOpaqueStruct = 6,
  kIntegerType = 7,
  kTypedPointer = 8,
  kHalfType = 10,
  kArrayType = 11,
  kVectorType = 12,
  kMetadataType = 16,
  kStructType = 18,
  kStructName = 19,
  kNamedStruct = 20,
  kFunctionType = 21,
  kTokenType = 22,
  kBFloatType = 23,
  kPointerType = 25,
  kTargetType = 26,
};

std::string foreign_type() {
  return absl::StrCat("this type is not supported\nnote: integers have 1 to ", kMaxLongIntegerBits,
                      " bits, and floats are half, bfloat, float and double");
}

}  // namespace

void Decoder::read_type() {
  TypeEntry entry;
  switch (record_.code) {
    case kCount:
    case kStructName: return;
    case kVoidType:
    case kOpaqueStruct: break;
    case kTokenType: entry.type = kToken; break;
    case kHalfType: entry.type = kF16; break;
    case kBFloatType: entry.type = kBF16; break;
    case kFloatType: entry.type = kF32; break;
    case kDoubleType: entry.type = kF64; break;
    case kIntegerType: entry = integer_type(record_.take()); break;
    case kTypedPointer: record_.take(); [[fallthrough]];
    case kPointerType: entry = pointer_type(record_.take_optional()); break;
    case kArrayType:
    case kVectorType: entry = sequence_type(record_.code == kVectorType); break;
    case kStructType:
    case kNamedStruct: entry = struct_type(); break;
    case kFunctionType: entry = function_type(); break;
    case kTargetType: entry.refusal = "target extension types, such as images, are not supported"; break;
    default: entry = {.refusal = foreign_type(), .is_metadata = record_.code == kMetadataType};
  }
  if (entry.type.is_aggregate() && !module_.types.is_valid(entry.type)) {
    entry = {.refusal = absl::StrCat("a type may take at most ", kMaxTypeSize, " bytes, and be nested ", kMaxNesting,
                                     " deep")};
  }
  types_.push_back(std::move(entry));
}

Decoder::TypeEntry Decoder::integer_type(uint64_t bits) {
  if (bits == 0 || bits > kMaxLongIntegerBits) return {.refusal = foreign_type()};
  return {bits <= kMaxIntegerBits ? Type::integer(bits) : module_.types.long_integer(bits)};
}

Decoder::TypeEntry Decoder::pointer_type(uint64_t space) {
  if (is_address_space(space)) return {Type::pointer(static_cast<AddressSpace>(space))};
  return {.refusal = refusal_of_address_space(space)};
}

Decoder::TypeEntry Decoder::sequence_type(bool is_vector) {
  const uint64_t length = record_.take();
  const TypeEntry& element = entry_at(types_, record_.take());
  if (element.type.is_void()) return {.refusal = element.refusal};
  if (!is_vector) return {module_.types.array(element.type, length)};
  const bool is_scalable = record_.take_optional() != 0;
  if (length != 0 && length <= kMaxVectorLanes && !is_scalable) {
    if (element.type.is_scalar()) return {Type::vector(element.type, length)};
    if (module_.types.has_whole_limbs(element.type)) return {module_.types.long_vector(element.type, length)};
  }
  return {.refusal = absl::StrCat("a vector has 1 to ", kMaxVectorLanes, " integers, floats or pointers")};
}

Decoder::TypeEntry Decoder::struct_type() {
  const bool is_packed = record_.take() != 0;
  std::vector<Type> fields;
  while (record_.left() != 0) {
    const TypeEntry& field = entry_at(types_, record_.take());
    if (field.type.is_void()) return {.refusal = field.refusal};
    fields.push_back(field.type);
  }
  return {module_.types.structure(fields, is_packed)};
}

Decoder::TypeEntry Decoder::function_type() {
  const bool is_variadic = record_.take() != 0;
  const TypeEntry& result = entry_at(types_, record_.take());
  TypeEntry entry{.type = result.type, .refusal = result.refusal, .is_function = true, .is_variadic = is_variadic};
  while (record_.left() != 0) entry.parameters.push_back(record_.take());
  return entry;
}

Type Decoder::type_at(uint64_t index) {
  const TypeEntry& entry = entry_at(types_, index);
  if (!entry.refusal.empty()) fail(entry.refusal);
  return entry.type;
}

Type Decoder::sized_type_at(uint64_t index) {
  const Type type = type_at(index);
  if (!type.is_void()) return type;
  fail("expected a type that has a size");
  return kI32;
}

}  // namespace gcnisel::ir::bitcode
