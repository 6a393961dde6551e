// Variable arguments, as LLVM lowers them for GPUs. The caller packs them into a buffer on its stack, each on a
// multiple of four bytes, and passes a generic pointer to that as one last argument. A va_list is that pointer.
#include <algorithm>
#include <array>

#include "ir/import/importer.h"

namespace gcnisel::ir {
namespace {

constexpr uint32_t kVariadicSlotAlignment = 4;
constexpr Access kVariadicSlotAccess = {.align_log2 = 2};
constexpr Type kList = Type::pointer(AddressSpace::Generic);

}  // namespace

ValueId Importer::pack_variable_arguments(std::span<const Parameter> described, std::span<const ValueId> arguments) {
  const auto size_of = [&](const Parameter& argument) {
    return module_.types.size(argument.passing == Passing::ByVal ? argument.pointee : argument.type);
  };
  uint64_t bytes = 0;
  for (const Parameter& argument : described) bytes += align_up(size_of(argument), kVariadicSlotAlignment);
  const ValueId buffer = builder_.stack_slot(kI8, std::max<uint64_t>(bytes, 1), kVariadicSlotAlignment);
  if (!builder_.ok()) return kNoValue;
  // One buffer serves each time that this call runs, even in a loop.
  function_->remove(buffer);
  function_->insert(buffer, 0, function_->block(0).first);

  uint64_t offset = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ValueId slot = builder_.gep(kI8, buffer, std::array{builder_.constant(kI32, offset)}, kInBounds | kNsw);
    const uint64_t size = size_of(described[i]);
    if (described[i].passing == Passing::ByVal) {
      builder_.intrinsic(Intrinsic::Memcpy, kVoid,
                         std::array{slot, arguments[i], builder_.constant(kI32, size), builder_.constant(kI1, 0)});
    } else {
      builder_.store(slot, arguments[i], kVariadicSlotAccess);
    }
    offset += align_up(size, kVariadicSlotAlignment);
  }
  return builder_.cast(Op::AddrSpaceCast, buffer, kList);
}

ValueId Importer::start_variable_arguments(ValueId list, Location location) {
  if (!function_->signature.is_variadic) {
    fail(location, "only a function with variable arguments can start a list of them");
    return kNoValue;
  }
  builder_.store(list, function_->num_arguments() - 1, builder_.natural_access(kList));
  return kNoValue;
}

ValueId Importer::copy_variable_arguments(ValueId to, ValueId from) {
  const Access access = builder_.natural_access(kList);
  builder_.store(to, builder_.load(kList, from, access), access);
  return kNoValue;
}

ValueId Importer::next_variable_argument(ValueId list, Type type) {
  const Access access = builder_.natural_access(kList);
  const ValueId slot = builder_.load(kList, list, access);
  const ValueId argument = builder_.load(type, slot, kVariadicSlotAccess);
  if (!builder_.ok()) return kNoValue;
  const ValueId step = builder_.constant(kI64, align_up(module_.types.size(type), kVariadicSlotAlignment));
  builder_.store(list, builder_.gep(kI8, slot, std::array{step}), access);
  return argument;
}

}  // namespace gcnisel::ir
