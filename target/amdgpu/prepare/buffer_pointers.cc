// Takes each buffer pointer apart into a resource and an offset, and turns the accesses through it into intrinsics.
//
//   %p = addrspacecast ptr addrspace(8) %r to ptr addrspace(7)      (%r, 0)
//   %q = getelementptr i32, ptr addrspace(7) %p, i32 %i             (%r, 4 * %i)
//   %x = load i32, ptr addrspace(7) %q                              raw.ptr.buffer.load(%r, 4 * %i, 0, 0)
//
// The two parts get phis of their own, so a resource stays uniform while its offset differs between lanes.
#include <algorithm>
#include <array>

#include "absl/container/inlined_vector.h"
#include "ir/prepare/edit.h"
#include "target/amdgpu/intrinsics/buffers.h"
#include "target/amdgpu/prepare/prepare_target.h"

namespace gcnisel::amdgpu {
namespace {

using ir::kBufferPointer, ir::kResourcePointer, ir::kI32, ir::kNoValue, ir::Op, ir::ValueId;

struct Parts {
  ValueId resource = kNoValue;
  ValueId offset = kNoValue;
};

class PointerSplitter {
 public:
  PointerSplitter(ir::Context& context, const Subtarget& subtarget)
      : context_(context),
        function_(context.function),
        types_(context.module.types),
        subtarget_(subtarget),
        at_(function_),
        parts_(context.table<Parts>(function_.num_values())) {}

  bool run() {
    for (ValueId id = 0; id < function_.num_arguments(); ++id) {
      if (types_.holds_buffer_pointer(function_.type_of(id))) return refuse(function_.signature.location);
    }
    ir::Scratch<ValueId> phis = context_.list<ValueId>();
    for (const ir::BlockId block : context_.cfg().order()) {
      for (const ValueId id : function_.instructions(block)) {
        if (id >= parts_.size() || !touches_pointer(id)) continue;
        at_.move_before(id);
        if (!lower(id)) return refuse(function_[id].location);
        if (function_[id].op == Op::Phi) phis.push_back(id);
      }
    }
    for (const ValueId phi : phis) finish_phi(phi);
    for (ValueId id = 0; id < parts_.size(); ++id) {
      if (is_pointer(id) && function_[id].block != ir::kNoBlock) function_.remove(id);
    }
    function_.resolve_forwards();
    context_.contents.buffer_pointers = false;
    context_.contents.wave_operations = true;
    return true;
  }

 private:
  static constexpr int64_t kResourceInMemory = 4;  // A pointer in memory is an integer, with the offset lowest.

  bool refuse(ir::Location location) {
    return context_.fail(
        location,
        "a buffer pointer is not supported here, as in a vector, a struct or a call that is not inlined\n"
        "help: pass its resource and its offset apart");
  }

  bool is_pointer(ValueId id) const { return function_.type_of(id) == kBufferPointer; }
  bool touches_pointer(ValueId id) const {
    const auto holds = [&](ValueId value) { return types_.holds_buffer_pointer(function_.type_of(value)); };
    return holds(id) || std::ranges::any_of(function_.operands(id), holds);
  }
  ValueId operand(ValueId id, size_t index) const { return function_.operand(id, index); }
  ValueId word(uint64_t bits) { return function_.constant(kI32, bits); }

  Parts parts_of(ValueId id) {
    if (!ir::is_constant(function_[id].op)) return parts_[id];
    if (function_[id].op != Op::Constant) return {function_.poison(kResourcePointer), function_.poison(kI32)};
    const ir::Uint128 bits = function_.constant_bits(id);
    return {function_.constant(kResourcePointer, bits >> 32), word(static_cast<uint32_t>(bits))};
  }

  bool lower(ValueId id) {
    const ir::Value value = function_[id];
    const auto is_whole = [&](ValueId other) {
      return is_pointer(other) || !types_.holds_buffer_pointer(function_.type_of(other));
    };
    if (!is_whole(id) || !std::ranges::all_of(function_.operands(id), is_whole)) return false;
    if (ir::accesses_memory(value.op)) return lower_access(id);
    if (is_pointer(id)) return (parts_[id] = split(id)).resource != kNoValue;
    if (calls(value, Amdgcn::LoadToLds)) {
      const Parts source = parts_of(operand(id, 0));
      at_.intrinsic(
          intrinsic_of(Amdgcn::RawBufferToLds), ir::kVoid,
          {source.resource, operand(id, 1), operand(id, 2), source.offset, word(0), operand(id, 3), operand(id, 4)});
      function_.remove(id);
      return true;
    }
    if (value.op != Op::ICmp && value.op != Op::PtrToInt) return false;
    const Parts first = parts_of(operand(id, 0));
    function_.replace(id, value.op == Op::ICmp ? compare(value.predicate(), first, parts_of(operand(id, 1)))
                                               : to_integer(first, value.type));
    return true;
  }

  // No resource if the instruction can't give a buffer pointer.
  Parts split(ValueId id) {
    const ir::Value value = function_[id];
    const auto each = [&](auto make) {
      const ValueId resource = make(&Parts::resource);
      return Parts{resource, make(&Parts::offset)};
    };
    switch (value.op) {
      case Op::AddrSpaceCast: return {operand(id, 0), word(0)};
      case Op::Bitcast: return parts_of(operand(id, 0));
      case Op::Phi: return {at_.phi(value.block, kResourcePointer), at_.phi(value.block, kI32)};
      case Op::Freeze: return each([&](auto part) { return at_.unary(Op::Freeze, parts_of(operand(id, 0)).*part); });
      case Op::Select:
        return each([&](auto part) {
          const Parts if_true = parts_of(operand(id, 1)), if_false = parts_of(operand(id, 2));
          return at_.select(operand(id, 0), if_true.*part, if_false.*part);
        });
      case Op::Gep: {
        const Parts base = parts_of(operand(id, 0));
        const ValueId step = at_.with_constant(Op::Mul, operand(id, 1), value.stride);
        return {base.resource, at_.binary(Op::Add, base.offset, step, value.flags & ir::kNuw)};
      }
      case Op::IntToPtr: {
        const ValueId bits = at_.resize(operand(id, 0), ir::kI128);
        return {at_.reinterpret(at_.with_constant(Op::LShr, bits, 32), kResourcePointer), at_.resize(bits, kI32)};
      }
      default: break;
    }
    if (value.is(ir::Intrinsic::PtrMask)) {
      const Parts base = parts_of(operand(id, 0));
      return {base.resource, at_.binary(Op::And, base.offset, at_.resize(operand(id, 1), kI32))};
    }
    if (!calls(value, Amdgcn::MakeBufferResource) || is_pointer(operand(id, 0))) return {};
    const ValueId resource = at_.place(function_.clone(function_, id));
    function_[resource].type = kResourcePointer;
    return {resource, word(0)};
  }

  void finish_phi(ValueId phi) {
    const absl::InlinedVector<ir::BlockId, 4> blocks(function_.extras(phi).begin(), function_.extras(phi).end());
    for (const auto part : {&Parts::resource, &Parts::offset}) {
      absl::InlinedVector<ValueId, 4> inputs;
      for (size_t i = 0; i < blocks.size(); ++i) inputs.push_back(parts_of(operand(phi, i)).*part);
      function_.set_operands(parts_[phi].*part, inputs, blocks);
    }
  }

  // The resource holds the high bits.
  ValueId compare(ir::Predicate predicate, Parts a, Parts b) {
    const ValueId is_same_buffer = at_.compare(ir::Predicate::Eq, a.resource, b.resource);
    const ValueId within = at_.compare(predicate, a.offset, b.offset);
    return at_.select(is_same_buffer, within, at_.compare(predicate, a.resource, b.resource));
  }

  ValueId to_integer(Parts parts, ir::Type type) {
    const ValueId offset = at_.resize(parts.offset, type);
    if (type.bits() <= 32) return offset;
    const ValueId resource = at_.resize(at_.reinterpret(parts.resource, ir::kI128), type);
    return at_.binary(Op::Or, at_.with_constant(Op::Shl, resource, 32), offset);
  }

  // ---- Accesses

  // The intrinsics have no ordering, so fences give it.
  bool lower_access(ValueId id) {
    const ir::Value value = function_[id];
    const ir::Access access = value.access;
    const auto fence = [&](ir::Ordering ordering) {
      at_.access(Op::Fence, ir::kVoid, {},
                 ir::Access{.flags = static_cast<ir::AccessFlags>(access.flags & ir::kOneAddressSpace),
                            .ordering = ordering,
                            .scope = access.scope});
    };
    if (ir::releases(access.ordering)) fence(ir::Ordering::Release);
    ValueId result = kNoValue;
    if (ir::is_atomic_update(value.op)) {
      result = update(id);
    } else if (value.op == Op::Store && is_pointer(operand(id, 1))) {
      const Parts stored = parts_of(operand(id, 1));
      store(id, stored.offset, 0);
      store(id, stored.resource, kResourceInMemory);
    } else if (value.op == Op::Store) {
      store(id, operand(id, 1), 0);
    } else if (is_pointer(id)) {
      parts_[id] = {load(id, kResourcePointer, kResourceInMemory), load(id, kI32, 0)};
    } else {
      result = load(id, value.type, 0);
    }
    if (value.op != Op::Store && (ir::acquires(access.ordering) || ir::acquires(access.failure_ordering)))
      fence(ir::Ordering::Acquire);
    if (result != kNoValue) function_.replace(id, result);
    if (value.op == Op::Store) function_.remove(id);
    return true;
  }

  // An atomic load or store passes the caches, as a volatile one does.
  ValueId cache_bits(const ir::Access& access) {
    if (!access.is_simple()) return word(kCacheVolatile);
    if (!access.has(ir::kNonTemporal)) return word(0);
    switch (subtarget_.cache_model) {
      case CacheModel::ScopeField: return word(kCacheGlc);  // The first of the temporal hints.
      case CacheModel::ScopeBits:
      case CacheModel::Gl0AndGl1: return word(kCacheSlc);
      default: return word(kCacheGlc | kCacheSlc);
    }
  }

  ValueId call(Amdgcn intrinsic, ir::Type result, std::span<const ValueId> data, ValueId id, int64_t offset,
               ValueId bits) {
    const Parts address = parts_of(operand(id, 0));
    absl::InlinedVector<ValueId, 6> arguments(data.begin(), data.end());
    const ValueId sum = offset == 0 ? address.offset : at_.binary(Op::Add, address.offset, word(offset), ir::kNuw);
    arguments.insert(arguments.end(), {address.resource, sum, word(0), bits});
    return at_.intrinsic(intrinsic_of(intrinsic), result, arguments);
  }

  bool must_move_bytes(ir::Type type, const ir::Access& access) const {
    return !subtarget_.has_unaligned_global_access &&
           access.alignment() < std::min<uint64_t>(types_.store_size(type), 4) && type.bits() % 8 == 0 &&
           type.bits() / 8 <= ir::kMaxVectorLanes;
  }

  // What lies `offset` bytes into that which the load `id` reads.
  ValueId load(ValueId id, ir::Type type, int64_t offset) {
    const ir::Access access = ir::at_offset(function_[id].access, offset);
    if (!is_pointer(operand(id, 0))) return at_.load(type, at_.offset(operand(id, 0), offset), access);
    if (type.is_aggregate()) {
      ValueId whole = function_.poison(type);
      for (uint32_t i = 0; i < types_.num_members(type); ++i) {
        whole = at_.insert_member(whole, load(id, types_.member(type, i), offset + member_offset(type, i)), i);
      }
      return whole;
    }
    if (must_move_bytes(type, access)) {
      ValueId bytes = function_.poison(ir::Type::vector(ir::kI8, type.bits() / 8));
      for (unsigned i = 0; i < type.bits() / 8; ++i) bytes = at_.insert_lane(bytes, load(id, ir::kI8, offset + i), i);
      return at_.reinterpret(bytes, type);
    }
    return call(access.is_simple() ? Amdgcn::RawBufferLoad : Amdgcn::RawBufferOrderedLoad, type, {}, id, offset,
                cache_bits(access));
  }

  void store(ValueId id, ValueId value, int64_t offset) {
    const ir::Access access = ir::at_offset(function_[id].access, offset);
    const ir::Type type = function_.type_of(value);
    if (!is_pointer(operand(id, 0))) {
      at_.store(at_.offset(operand(id, 0), offset), value, access);
    } else if (type.is_aggregate()) {
      for (uint32_t i = 0; i < types_.num_members(type); ++i) {
        store(id, at_.extract_member(value, i, types_.member(type, i)), offset + member_offset(type, i));
      }
    } else if (must_move_bytes(type, access)) {
      const ValueId bytes = at_.reinterpret(value, ir::Type::vector(ir::kI8, type.bits() / 8));
      for (unsigned i = 0; i < type.bits() / 8; ++i) store(id, at_.extract_lane(bytes, i), offset + i);
    } else {
      call(Amdgcn::RawBufferStore, ir::kVoid, std::array{value}, id, offset, cache_bits(access));
    }
  }

  int64_t member_offset(ir::Type type, uint32_t index) const {
    return static_cast<int64_t>(types_.member_offset(type, index));
  }

  ValueId update(ValueId id) {
    const ir::Value value = function_[id];
    const bool reaches_system =
        value.access.scope == ir::Scope::System && subtarget_.cache_model == CacheModel::ScopeBits;
    const ValueId bits = word(reaches_system ? uint32_t{kCacheSc1} : 0);
    const ValueId first = operand(id, 1);
    if (value.op == Op::AtomicRmw) {
      return call(raw_buffer_intrinsic(BufferKind::atomic(value.atomic_op())), value.type, std::array{first}, id, 0,
                  bits);
    }
    const ir::Type type = function_.type_of(first), whole = type.as_integer();
    const std::array data = {at_.reinterpret(operand(id, 2), whole), at_.reinterpret(first, whole)};
    const ValueId old = call(Amdgcn::RawBufferCmpXchg, whole, data, id, 0, bits);
    const ValueId pair = at_.insert_member(function_.poison(value.type), at_.reinterpret(old, type), 0);
    return at_.insert_member(pair, at_.compare(ir::Predicate::Eq, old, data[1]), 1);
  }

  ir::Context& context_;
  ir::Function& function_;
  const ir::TypeTable& types_;
  const Subtarget& subtarget_;
  ir::Inserter at_;
  ir::Scratch<Parts> parts_;  // By pointer.
};

}  // namespace

bool PrepareTarget::lower_buffer_pointers(ir::Context& context) const {
  return PointerSplitter(context, subtarget_).run();
}

}  // namespace gcnisel::amdgpu
