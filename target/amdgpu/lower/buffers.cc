// Buffers and loads to LDS. An access to a buffer is an ordinary load, store or atomic, whose address is a node that
// holds the resource and the offsets.
#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {

using dag::NodeId;
using dag::Op;
using dag::Type;

bool Builder::lower_make_buffer(ir::ValueId call) {
  constexpr unsigned kStrideShift = 16;  // In the second word, above the 48 bits of the base.
  if (function().type_of(call) != ir::kResourcePointer || operand(call, 0).bits != 64) return false;
  const NodeId base = operand(call, 0).low;
  const NodeId high = dag_.with_constant(Op::And, dag_.word(base, 1), dag::low_bits(kStrideShift));
  const NodeId stride = dag_.with_constant(Op::Shl, integers_.resize(operand(call, 1), 32, false).low, kStrideShift);
  define_from_parts(call, std::array{dag_.word(base, 0), dag_.binary(Op::Or, high, stride),
                                     integers_.resize(operand(call, 2), 32, false).low, operand(call, 3).low});
  return true;
}

uint32_t Builder::cache_controls(uint64_t cache_bits) const {
  uint32_t controls = 0;
  if ((cache_bits & kCacheGlc) != 0) controls |= kGlc;
  if ((cache_bits & kCacheSlc) != 0) controls |= kSlc;
  if ((cache_bits & (subtarget_.calls_sc1_dlc ? kCacheDlc : kCacheSc1)) != 0 && subtarget_.has_sc1_bit)
    controls |= kSc1;
  if (subtarget_.cache_model == CacheModel::ScopeField)
    controls |= scope_controls(static_cast<CacheScope>(cache_bits >> 3 & 3));
  return controls;
}

NodeId Builder::buffer_address(ir::ValueId call, const BufferCall& places) {
  const auto or_zero = [&](std::optional<unsigned> index) { return index ? operand(call, *index).low : dag_.i32(0); };
  const uint64_t cache_bits = immediate(call, places.cache_bits);
  uint32_t controls = cache_controls(cache_bits);
  if (ir::is_atomic_update(places.kind.op)) controls &= ~kGlc;  // On an atomic, that bit asks for the old value.
  if (places.index) controls |= kIndexed;
  const bool has_scope = subtarget_.cache_model == CacheModel::ScopeField;
  if ((cache_bits & (has_scope ? kCacheSwizzledAfterScope : kCacheSwizzled)) != 0) controls |= kSwizzled;
  const std::array operands = {whole_operand(call, places.resource), operand(call, places.offset).low,
                               or_zero(places.uniform_offset), or_zero(places.index)};
  return dag_.make(dag::make_node(node::BufferAddress, Type::I32, {operands[0], operands[1], operands[2], operands[3]},
                                  0, controls));
}

NodeId Builder::offset_address(NodeId address, uint64_t offset) {
  if (offset == 0 || graph_[address].op != node::BufferAddress) return dag::Builder::offset_address(address, offset);
  dag::Node moved = graph_[address];
  moved.operands[1] = dag::Builder::offset_address(moved.operands[1], offset);
  moved.block = dag_.current_block();
  return dag_.make(moved);
}

// Every GPU has the integer ones.
void Builder::require_buffer_atomic(ir::AtomicOp op, ir::Type type) {
  if (!ir::takes_floats(op)) return;
  if (op == ir::AtomicOp::FAdd) {
    require(type == ir::kF32             ? op::buffer_atomic_add_f32
            : type == ir::kF64           ? op::buffer_atomic_add_f64
            : type.element() == ir::kF16 ? op::buffer_atomic_pk_add_f16
                                         : op::buffer_atomic_pk_add_bf16);
  } else if (type == ir::kF32) {
    require(op::buffer_atomic_fmin);
  } else if (!subtarget_.has(op::buffer_atomic_fmin_x2)) {
    require(op::buffer_atomic_min_f64);
  }
}

bool Builder::lower_buffer_access(ir::ValueId call) {
  const ir::Value& value = function()[call];
  const BufferCall places = as_buffer_call(value).value_or(BufferCall{});
  const ir::Type type = value.type.is_void() ? function().type_of(function().operand(call, 0)) : value.type;
  dag::Access access;
  access.space = ir::AddressSpace::BufferResource;
  access.align_log2 = 2;  // The call states none, and the hardware must get each access whole.
  if ((immediate(call, places.cache_bits) & kCacheVolatile) != 0) access.flags = ir::kVolatile;
  const NodeId address = buffer_address(call, places);

  if (places.kind.op == ir::Op::Store) {
    store_value(function().operand(call, 0), address, access);
  } else if (places.kind.op == ir::Op::Load) {
    if (value.calls_any(ir::kHasEffects)) access.ordering = ir::Ordering::Unordered;
    load_value(call, address, access);
  } else {
    const bool is_packed_sum = places.kind.atomic_op == ir::AtomicOp::FAdd && type.bits() == 32;
    if ((type.bits() != 32 && type.bits() != 64) || (type.is_vector() && !is_packed_sum)) return false;
    require_buffer_atomic(places.kind.atomic_op, type);
    access.ordering = ir::Ordering::Monotonic;
    // The cache bits may widen it, and where they have a field for it, they alone say it.
    access.scope = subtarget_.cache_model == CacheModel::ScopeField ? ir::Scope::Wavefront : ir::Scope::Agent;
    access.atomic_op = places.kind.atomic_op;
    dag::Words data;
    for (unsigned i = places.resource; i-- > 0;) data.push_back(dag_.join(words_of(call, i)));
    const NodeId old = atomic(data.size() == 1 ? Op::Atomic : Op::CompareExchange, type, address, access, data);
    define_from_parts(call, {&old, 1});
  }
  return true;
}

bool Builder::lower_load_to_lds(ir::ValueId call) {
  struct Size {
    uint64_t bytes;
    Opcode from_buffer, from_global;
  };
  static constexpr Size kSizes[] = {{1, op::buffer_load_ubyte_lds, op::global_load_lds_ubyte},
                                    {2, op::buffer_load_ushort_lds, op::global_load_lds_ushort},
                                    {4, op::buffer_load_dword_lds, op::global_load_lds_dword},
                                    {12, op::buffer_load_dwordx3_lds, op::global_load_lds_dwordx3},
                                    {16, op::buffer_load_dwordx4_lds, op::global_load_lds_dwordx4}};
  constexpr unsigned kAfterSize = 3;
  const unsigned cache_bits = function()[call].num_operands - 1, constant_offset = cache_bits - 1;
  const bool is_buffer = constant_offset != kAfterSize;
  if (!is_buffer && function().type_of(function().operand(call, 0)).address_space() != ir::AddressSpace::Global)
    return false;
  const Size* size = std::ranges::find(kSizes, immediate(call, 2), &Size::bytes);
  if (size == std::end(kSizes)) {
    fail("a load to LDS moves 1, 2, 4, 12 or 16 bytes");
    return true;
  }
  InstructionPayload payload{is_buffer ? size->from_buffer : size->from_global};
  require(static_cast<Opcode>(payload.opcode));
  const int64_t offset = dag::sign_extend(immediate(call, constant_offset), 32);
  NodeId source = operand(call, 0).low, destination = operand(call, 1).low;
  if (is_buffer) {
    BufferCall places;
    places.cache_bits = cache_bits;
    places.uniform_offset = constant_offset - 1;
    places.offset = constant_offset - 2;
    if (places.offset != kAfterSize) places.index = kAfterSize;
    source = buffer_address(call, places);
  } else {
    payload.controls = cache_controls(immediate(call, cache_bits));
  }
  if (offset >= 0 && (is_buffer ? subtarget_.buffer_offsets : subtarget_.global_offsets).contains(offset)) {
    payload.offset = static_cast<uint16_t>(offset);
  } else if (is_buffer && offset < 0) {
    fail("the constant offset into a buffer cannot be negative");
  } else {
    source = is_buffer ? offset_address(source, offset) : dag_.with_constant(Op::Add, source, offset);
    destination = dag_.with_constant(Op::Add, destination, offset);
  }
  dag_.make(dag::make_node(node::LoadToLds, Type::Chain, {source, destination}, 0, payload.payload()));
  forget_memory();
  return true;
}

}  // namespace gcnisel::amdgpu
