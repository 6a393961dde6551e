// Loads, stores, atomics and block transfers.
#include <algorithm>

#include "ir/interpret/machine.h"

namespace gcnisel::ir::interpret {
namespace {

bool commutes(AtomicOp op) {
  using enum AtomicOp;
  return op == Add || op == Sub || op == And || op == Or || op == Xor || op == Max || op == Min || op == UMax ||
         op == UMin;
}

// Calls visit(type, offset, first scalar, number of scalars) for each member of an aggregate, or lane of a vector.
template <typename Visit>
void for_each_member(const TypeTable& types, Type type, Visit visit) {
  for (uint64_t i = 0, first = 0; i < types.num_members(type); ++i) {
    const Type member = types.member(type, i);
    visit(member, types.member_offset(type, i), first, types.num_scalars(member));
    first += types.num_scalars(member);
  }
}

bool is_stored_by_members(Type type) { return type.is_aggregate() || (type.is_pointer() && type.is_vector()); }

}  // namespace

void Machine::allocate_globals() {
  for (const Global& global : module_.globals) {
    const bool is_in_lds = global.space == AddressSpace::Local;
    const uint64_t size = is_in_lds && global.size == 0 ? launch_.dynamic_lds_bytes : global.size;
    globals_.push_back(memory_.allocate(global.bytes, size));
    if (is_in_lds) group_objects_.push_back(globals_.back());
  }
  for (size_t i = 0; i < module_.functions.size(); ++i) functions_.push_back(memory_.allocate(0));
  for (GlobalId id = 0; id < globals_.size(); ++id) {
    for (const auto& [offset, target, addend, origin, size] : module_.globals[id].relocations) {
      const Uint128 base = is_function(target) ? functions_[function_of(target)] : globals_[target];
      const std::span<Memory::Byte> bytes = memory_.at(globals_[id] + offset, size);
      Memory::put_pointer(Memory::advance(base, addend), bytes);
      if (origin) std::ranges::fill(bytes, Memory::Byte{});  // Objects have no distance from each other here.
    }
  }
}

void Machine::load(MemoryBytes bytes, Type type, Scalars result) {
  if (bytes.empty()) return;
  if (is_stored_by_members(type)) {
    return for_each_member(module_.types, type, [&](Type member, uint64_t offset, size_t first, size_t count) {
      load(bytes.subspan(offset, module_.types.store_size(member)), member, result.subspan(first, count));
    });
  }
  // The bytes of an address say nothing as a number.
  const uint32_t object = type.is_pointer() ? bytes[0].object : 0;
  regroup(
      bytes.size(), 8,
      [&](size_t i) { return bytes[i].is_defined && bytes[i].object == object ? Scalar::of(bytes[i].bits) : Scalar{}; },
      result.size(), type.element_bits(), [&](size_t i, Scalar x) { result[i] = x; });
  if (object != 0) result[0].bits = Memory::advance(Uint128{object} << 64, sign_extend(result[0].bits, type.bits()));
}

void Machine::store(ValueId id, std::span<const Scalar> value, Type type, MemoryBytes bytes) {
  if (bytes.empty()) return;
  if (is_stored_by_members(type)) {
    return for_each_member(module_.types, type, [&](Type member, uint64_t offset, size_t first, size_t count) {
      store(id, value.subspan(first, count), member, bytes.subspan(offset, module_.types.store_size(member)));
    });
  }
  if (type.is_pointer() && value[0].is_defined()) return Memory::put_pointer(value[0].bits, bytes);
  regroup(
      value.size(), type.element_bits(), [&](size_t i) { return value[i]; }, bytes.size(), 8,
      [&](size_t i, Scalar x) {
        bytes[i].set(static_cast<uint8_t>(options_.picks_a_result ? x.bits : need(id, x)), x.is_defined(), 0);
      });
}

// Empty after an error.
MemoryBytes Machine::access(ValueId id, const Scalar& pointer, uint64_t size, uint64_t alignment, AccessKind kind) {
  if (!memory_.holds(need(id, pointer), size)) fail(id, "the access is out of bounds");
  if ((Memory::offset_of(pointer.bits) & (alignment - 1)) != 0) fail(id, "the address lacks the stated alignment");
  if (!status_.ok()) return {};
  const MemoryBytes bytes = memory_.at(pointer.bits, size);
  bool races = false;
  for (Memory::Byte& byte : bytes) races |= !byte.record(who_, kind);
  if (races && !options_.picks_a_result) fail(id, "the result depends on the order in which work-items get here");
  return bytes;
}

MemoryBytes Machine::access(ValueId id, Type type, AccessKind kind) {
  return access(id, operand(id, 0)[0], module_.types.store_size(type), function()[id].access.alignment(), kind);
}

void Machine::execute_atomic(ValueId id) {
  const Value& value = function()[id];
  const Type type = operand_type(id, 1);
  if (type.is_vector()) return fail(id, "the interpreter has no atomics on vectors");
  const bool hides_order = value.op == Op::AtomicRmw && commutes(value.atomic_op()) && !code_->is_used[id];
  // Sums of different widths don't commute.
  const unsigned kind = static_cast<unsigned>(AccessKind::FirstCommutingAtomic) + value.detail * 16 + type.bits() / 8;
  const MemoryBytes bytes = access(id, type, hides_order ? static_cast<AccessKind>(kind) : AccessKind::Exclusive);
  const Scalars result = scalars(id);
  load(bytes, type, result.first(1));
  if (value.op == Op::AtomicRmw) {
    const Scalar stored = accept(id, compute_atomic(value.atomic_op(), type, result[0], operand(id, 1)[0]));
    return store(id, {&stored, 1}, type, bytes);
  }
  result[1] = Scalar::of(need(id, result[0]) == need(id, operand(id, 1)[0]));
  if (result[1].bits != 0) store(id, operand(id, 2), type, bytes);
}

void Machine::execute_masked(ValueId id) {
  const Value& value = function()[id];
  const bool is_store = value.type.is_void();
  const Type element = operand_type(id, is_store ? 0 : 2).element();
  const Scalars addresses = operand(id, is_store), mask = operand(id, is_store + 1);
  const bool skips_lanes = value.is(Intrinsic::ExpandLoad) || value.is(Intrinsic::CompressStore);
  const bool is_one_vector = !skips_lanes && !operand_type(id, is_store).is_vector();
  if (is_one_vector && std::ranges::all_of(mask, [&](const Scalar& is_on) { return need(id, is_on) != 0; })) {
    const Type vector = operand_type(id, is_store ? 0 : 2);
    const MemoryBytes bytes = access(id, addresses[0], module_.types.store_size(vector), 1,
                                     is_store ? AccessKind::Exclusive : AccessKind::Read);
    return is_store ? store(id, operand(id, 0), vector, bytes) : load(bytes, vector, scalars(id));
  }
  if (!is_store) std::ranges::copy(operand(id, 2), scalars(id).begin());
  for (size_t lane = 0, done = 0; lane < mask.size(); ++lane) {
    if (need(id, mask[lane]) == 0) continue;
    Scalar address = addresses[lane % addresses.size()];
    if (!operand_type(id, is_store).is_vector()) {
      if (!skips_lanes && element.bits() % 8 != 0) return void(fail(id, "the elements are not of whole bytes"));
      const uint64_t offset = skips_lanes ? done++ * module_.types.size(element) : lane * element.bits() / 8;
      address.bits = Memory::advance(address.bits, offset);
    }
    const MemoryBytes bytes =
        access(id, address, module_.types.store_size(element), 1, is_store ? AccessKind::Exclusive : AccessKind::Read);
    is_store ? store(id, operand(id, 0).subspan(lane, 1), element, bytes)
             : load(bytes, element, scalars(id).subspan(lane, 1));
  }
}

void Machine::execute_block_transfer(ValueId id) {
  const Value& value = function()[id];
  const auto size = static_cast<uint64_t>(need(id, operand(id, 2)[0]));
  const MemoryBytes to = access(id, operand(id, 0)[0], size, 1u << value.call.align_log2[0], AccessKind::Exclusive);
  if (value.is(Intrinsic::Memset)) {
    for (Memory::Byte& byte : to) byte.set(static_cast<uint8_t>(need(id, operand(id, 1)[0])), true, 0);
    return;
  }
  const MemoryBytes from = access(id, operand(id, 1)[0], size, 1u << value.call.align_log2[1], AccessKind::Read);
  const bool overlap =
      std::less()(from.data(), to.data() + to.size()) && std::less()(to.data(), from.data() + from.size());
  if (value.is(Intrinsic::Memcpy) && overlap && from.data() != to.data()) fail(id, "the two ranges overlap");
  if (!options_.picks_a_result && !std::ranges::all_of(from, &Memory::Byte::is_defined)) need(id, {});
  Memory::copy(from, to);
}

}  // namespace gcnisel::ir::interpret
