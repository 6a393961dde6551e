// The builder's constants and instructions.
#include <algorithm>
#include <bit>

#include "api/builder/state.h"
#include "target/amdgpu/intrinsics/buffers.h"

namespace gcnisel {
namespace {

ir::Flags bits_of(Flags flags) { return static_cast<ir::Flags>(flags); }

// Rounds to the nearest even on the bits alone, so that the host's rounding mode doesn't count.
uint64_t round_to(ir::Type type, double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  if (type == ir::kF64) return bits;
  const int fraction_bits = type == ir::kF32 ? 23 : type == ir::kF16 ? 10 : 7;
  const int top_exponent = (1 << (static_cast<int>(type.bits()) - 1 - fraction_bits)) - 1;
  const uint64_t sign = bits >> 63 << (type.bits() - 1);
  const uint64_t infinity = static_cast<uint64_t>(top_exponent) << fraction_bits;
  const uint64_t magnitude = bits << 1 >> 1;
  if (magnitude > uint64_t{0x7ff} << 52) return sign | infinity | uint64_t{1} << (fraction_bits - 1);

  const int exponent = static_cast<int>(magnitude >> 52) - 1023 + top_exponent / 2;
  const int shift = std::min(63, 52 - fraction_bits + std::max(1 - exponent, 0));
  const uint64_t significand = (magnitude & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
  const uint64_t rounded = (significand + (uint64_t{1} << (shift - 1)) - 1 + (significand >> shift & 1)) >> shift;
  // The leading one adds to the exponent, and so does a carry out of the fraction.
  return sign | std::min(infinity, (static_cast<uint64_t>(std::max(exponent - 1, 0)) << fraction_bits) + rounded);
}

}  // namespace

Value Builder::argument(unsigned index) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.argument(index); });
}

Value Builder::integer(Type type, int64_t value) noexcept {
  return State::emit(state_, [&](State& s) {
    if (type.kind() != Type::Kind::Integer) s.refuse("an integer constant needs an integer type");
    return s.builder.constant(s.type(type), static_cast<ir::Uint128>(value));
  });
}

Value Builder::real(Type type, double value) noexcept {
  return State::emit(state_, [&](State& s) {
    const ir::Type internal = s.type(type);
    if (!internal.is_float()) s.refuse("a real constant needs a float type");
    return s.builder.constant(internal, s.builder.ok() ? round_to(internal.element(), value) : 0);
  });
}

Value Builder::zero(Type type) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.zero(s.type(type)); });
}

Value Builder::poison(Type type) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.poison(s.type(type)); });
}

Value Builder::address_of(Variable variable) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.address_of(s.id(variable)); });
}

Value Builder::aggregate(Type type, const std::vector<Value>& members) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.aggregate(s.type(type), s.ids(members)); });
}

Value Builder::binary(BinaryOp op, Value left, Value right, Flags flags) noexcept {
  return State::emit(state_, [&](State& s) {
    return s.builder.binary(s.convert(op, ir::Op::Add, ir::Op::FRem), s.id(left), s.id(right), bits_of(flags));
  });
}

Value Builder::fneg(Value value, Flags flags) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.unary(ir::Op::FNeg, s.id(value), bits_of(flags)); });
}

Value Builder::freeze(Value value) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.unary(ir::Op::Freeze, s.id(value)); });
}

Value Builder::compare(Predicate predicate, Value left, Value right, Flags flags) noexcept {
  return State::emit(state_, [&](State& s) {
    const ir::Predicate internal = s.convert(predicate, ir::Predicate::FFalse, ir::Predicate::Sle);
    return s.builder.compare(internal, s.id(left), s.id(right), bits_of(flags));
  });
}

Value Builder::cast(CastOp op, Value value, Type type, Flags flags) noexcept {
  return State::emit(state_, [&](State& s) {
    return s.builder.cast(s.convert(op, ir::Op::Trunc, ir::Op::AddrSpaceCast), s.id(value), s.type(type),
                          bits_of(flags));
  });
}

Value Builder::select(Value condition, Value if_true, Value if_false, Flags flags) noexcept {
  return State::emit(state_, [&](State& s) {
    return s.builder.select(s.id(condition), s.id(if_true), s.id(if_false), bits_of(flags));
  });
}

Value Builder::extract_element(Value vector, Value index) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.extract_element(s.id(vector), s.id(index)); });
}

Value Builder::insert_element(Value vector, Value element, Value index) noexcept {
  return State::emit(state_,
                     [&](State& s) { return s.builder.insert_element(s.id(vector), s.id(element), s.id(index)); });
}

Value Builder::shuffle(Value left, Value right, const std::vector<uint32_t>& mask) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.shuffle(s.id(left), s.id(right), mask); });
}

Value Builder::extract_value(Value aggregate, const std::vector<uint32_t>& path) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.extract_value(s.id(aggregate), path); });
}

Value Builder::insert_value(Value aggregate, Value member, const std::vector<uint32_t>& path) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.insert_value(s.id(aggregate), s.id(member), path); });
}

Value Builder::stack_slot(Type type) noexcept {
  return State::emit(state_, [&](State& s) {
    const ir::BlockId current = s.builder.current_block();
    if (s.function != State::kNoFunction) s.builder.move_to(0, s.module.functions[s.function].block(0).first);
    const ir::ValueId slot = s.builder.stack_slot(s.type(type));
    s.builder.move_to(current);
    return slot;
  });
}

Value Builder::gep(Type element, Value base, const std::vector<Value>& indices, Flags flags) noexcept {
  return State::emit(
      state_, [&](State& s) { return s.builder.gep(s.type(element), s.id(base), s.ids(indices), bits_of(flags)); });
}

Value Builder::load(Type type, Value address, const MemoryAccess& access) noexcept {
  return State::emit(state_, [&](State& s) {
    const ir::Type loaded = s.sized_type(type);
    const ir::ValueId id = s.builder.load(loaded, s.id(address), s.access(access, loaded, false));
    if (access.is_invariant) s.builder.add_access_flags(id, ir::kInvariant);
    return id;
  });
}

void Builder::store(Value value, Value address, const MemoryAccess& access) noexcept {
  State::run(state_,
             [&](State& s) { s.builder.store(s.id(address), s.id(value), s.access(access, s.type_of(value), false)); });
}

Value Builder::atomic_rmw(AtomicOp op, Value address, Value value, const MemoryAccess& access) noexcept {
  return State::emit(state_, [&](State& s) {
    const ir::AtomicOp internal = s.convert(op, ir::AtomicOp::Xchg, ir::AtomicOp::FMinimum);
    return s.builder.atomic_rmw(internal, s.id(address), s.id(value), s.access(access, s.type_of(value), true));
  });
}

Value Builder::compare_exchange(Value address, Value expected, Value replacement, const MemoryAccess& access) noexcept {
  return State::emit(state_, [&](State& s) {
    ir::Access internal = s.access(access, s.type_of(expected), true);
    // A failed exchange writes nothing, so it has nothing to release.
    internal.failure_ordering = internal.ordering == ir::Ordering::Release  ? ir::Ordering::Monotonic
                                : internal.ordering == ir::Ordering::AcqRel ? ir::Ordering::Acquire
                                                                            : internal.ordering;
    return s.builder.cmpxchg(s.id(address), s.id(expected), s.id(replacement), internal);
  });
}

void Builder::fence(Ordering ordering, Scope scope) noexcept {
  State::run(state_, [&](State& s) {
    s.builder.fence(s.access({.alignment = 1, .ordering = ordering, .scope = scope}, {}, false));
  });
}

Value Builder::call(Function callee, const std::vector<Value>& arguments) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.call(s.id(callee), s.ids(arguments)); });
}

Value Builder::intrinsic(std::string_view name, Type result, const std::vector<Value>& arguments,
                         Flags flags) noexcept {
  return State::emit(state_, [&](State& s) {
    const std::optional<ir::Intrinsic> intrinsic = s.module.intrinsics->find(name);
    if (intrinsic) return s.builder.intrinsic(*intrinsic, s.type(result), s.ids(arguments), bits_of(flags));
    s.refuse("'" + std::string(name) + "' is no intrinsic that the builder knows");
    return ir::kNoValue;
  });
}

Value Builder::buffer(Value base, Value bytes) noexcept {
  return State::emit(state_, [&](State& s) {
    const std::array arguments = {
        s.id(base), s.builder.constant(ir::kI16, 0), s.id(bytes),
        s.builder.intrinsic(amdgpu::intrinsic_of(amdgpu::Amdgcn::PlainBufferFormat), ir::kI32, {})};
    return s.builder.intrinsic(amdgpu::intrinsic_of(amdgpu::Amdgcn::MakeBufferResource), ir::kBufferPointer, arguments);
  });
}

Value Builder::work_item_id(unsigned dimension) noexcept {
  return State::emit(state_, [&](State& s) {
    if (dimension > 2) s.refuse("a dimension is 0, 1 or 2");
    return s.builder.intrinsic(ir::kWorkItemIds[dimension % 3], ir::kI32, {});
  });
}

Value Builder::work_group_id(unsigned dimension) noexcept {
  return State::emit(state_, [&](State& s) {
    if (dimension > 2) s.refuse("a dimension is 0, 1 or 2");
    return s.builder.intrinsic(ir::kWorkGroupIds[dimension % 3], ir::kI32, {});
  });
}

void Builder::barrier() noexcept {
  State::run(state_, [](State& s) {
    s.builder.fence(ir::Access{.ordering = ir::Ordering::Release, .scope = ir::Scope::Workgroup});
    s.builder.intrinsic(ir::Intrinsic::GroupBarrier, ir::kVoid, {});
    s.builder.fence(ir::Access{.ordering = ir::Ordering::Acquire, .scope = ir::Scope::Workgroup});
  });
}

Value Builder::phi(Type type) noexcept {
  return State::emit(state_, [&](State& s) { return s.builder.phi(s.type(type)); });
}

void Builder::add_incoming(Value phi, Value input, Block predecessor) noexcept {
  State::run(state_, [&](State& s) {
    s.builder.add_incoming(s.id(phi), std::array{s.id(input)}, std::array{s.id(predecessor)});
  });
}

void Builder::branch(Block target) noexcept {
  State::run(state_, [&](State& s) { s.builder.branch(s.id(target)); });
}

void Builder::branch(Value condition, Block if_true, Block if_false) noexcept {
  State::run(state_, [&](State& s) { s.builder.branch(s.id(condition), s.id(if_true), s.id(if_false)); });
}

void Builder::switch_on(Value value, Block otherwise, const std::vector<std::pair<int64_t, Block>>& cases) noexcept {
  State::run(state_, [&](State& s) {
    const ir::Type type = s.type_of(value);
    std::vector<ir::ValueId> constants;
    std::vector<ir::BlockId> targets;
    for (const auto& [number, target] : cases) {
      constants.push_back(s.builder.constant(type, static_cast<ir::Uint128>(number)));
      targets.push_back(s.id(target));
    }
    s.builder.switch_on(s.id(value), s.id(otherwise), constants, targets);
  });
}

void Builder::ret() noexcept {
  State::run(state_, [](State& s) { s.builder.ret(); });
}

void Builder::ret(Value value) noexcept {
  State::run(state_, [&](State& s) { s.builder.ret(s.id(value)); });
}

void Builder::unreachable() noexcept {
  State::run(state_, [](State& s) { s.builder.unreachable(); });
}

}  // namespace gcnisel
