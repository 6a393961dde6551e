// Address modes: which part of an address goes into registers, and which into the instruction's offset.
#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {

using dag::BaseAndOffset;
using dag::kNoNode;
using dag::Node;
using dag::NodeId;
using dag::Op;
using machine::Operand;

Selector::Address Selector::match_address(const Node& access) {
  const NodeId address = access.operands[1];
  switch (access.access().space) {
    case ir::AddressSpace::Local: return match_lds_address(address, pair_element_of(access.access()));
    case ir::AddressSpace::Private: return match_private_address(address);
    case ir::AddressSpace::Generic: return match_flat_address(address);
    default:
      return gpu_.global_access == GlobalAccess::Flat ? match_flat_address(address) : match_global_address(address);
  }
}

// ---- LDS: base + C, C alone, and C - x

// 0 - x for the node C - x. It is made beside that node, so that all accesses which could share one do.
Operand Selector::negation(NodeId difference) {
  const NodeId x = node(difference).operands[1];
  auto& [block, negated] = negations_[x];
  if (negated.is_none() || !graph_.layout().is_usable(block, block_)) {
    const machine::BlockId user = std::exchange(block_, node(difference).block);
    const uint16_t opcode = !in_vector(x) ? op::s_sub_i32 : supports(op::v_sub_u32) ? op::v_sub_u32 : op::v_sub_co_u32;
    negated = emit(opcode, {Operand::immediate(0), use(x)}).first;
    block = std::exchange(block_, user);
  }
  return negated;
}

// An instruction with one address has 16 bits of offset. One with two has 8 bits for each, which count elements.
Selector::Address Selector::match_lds_address(NodeId address, unsigned pair_element) {
  const auto fits = [&](int64_t offset, const dag::Facts& base) {
    if (gpu_.ds_offset_needs_nonnegative_base && !base.is_non_negative()) return false;
    if (pair_element == 0) return gpu_.ds_offsets.contains(offset);
    return offset >= 0 && offset % pair_element == 0 && offset / pair_element < 255;
  };
  const auto with = [&](Operand base, int64_t offset) {
    const auto first = static_cast<int32_t>(pair_element == 0 ? offset : offset / pair_element);
    return Address{Form::Ds, base, {}, {}, pair_element == 0 ? first : first | (first + 1) << 8};
  };
  const dag::Facts zero = dag::Facts::constant(32, 0);

  const Node& whole = node(address);
  if (whole.op == Op::Sub && is_constant(whole.operands[0]) && !is_constant(whole.operands[0], 0)) {
    const auto constant = static_cast<int64_t>(node(whole.operands[0]).payload);
    if (fits(constant, dag::facts::sub(zero, node(whole.operands[1]).facts))) return with(negation(address), constant);
  }
  const BaseAndOffset parts = split_offset(address);
  if (parts.base == kNoNode) {
    if (fits(parts.offset, zero)) return with(Operand::immediate(0), parts.offset);
  } else if (fits(parts.offset, node(parts.base).facts)) {
    return with(use(parts.base), parts.offset);
  }
  return with(use(address), 0);
}

// ---- Global memory

// Takes apart a sum of a 64-bit value in scalar registers and another.
bool Selector::split_scalar_base(NodeId sum, NodeId& base, NodeId& rest) const {
  if (node(sum).op != Op::Add) return false;
  base = node(sum).operands[0];
  rest = node(sum).operands[1];
  if (in_vector(base) || unsigned_offset(base) != kNoNode) std::swap(base, rest);
  return !in_vector(base) && !is_constant(base) && !is_constant(rest);
}

// The 32-bit value that `id` extends with zeros, if it does.
NodeId Selector::unsigned_offset(NodeId id) const {
  return node(id).op == Op::Pair && is_constant(node(id).operands[1], 0) ? node(id).operands[0] : kNoNode;
}

// `reach` is how far beyond the address the load's last instruction starts.
Selector::Address Selector::match_scalar_address(NodeId address, unsigned reach) {
  BaseAndOffset parts = split_offset(address);
  if (parts.base == kNoNode || parts.offset < 0 || parts.offset % 4 != 0 ||
      !gpu_.smem_offsets.contains(parts.offset + reach)) {
    parts = {address};
  }
  const auto offset = static_cast<int32_t>(parts.offset);
  NodeId base = kNoNode;
  NodeId rest = kNoNode;
  // The hardware may drop the low bits of each part before it adds them.
  if ((gpu_.has_smem_register_plus_offset || offset + reach == 0) && split_scalar_base(parts.base, base, rest) &&
      unsigned_offset(rest) != kNoNode && node(rest).facts.trailing_zeros() >= 2) {
    return {Form::Smem, {}, use(unsigned_offset(rest)), use(base), offset};
  }
  return {Form::Smem, {}, {}, use(parts.base), offset};
}

Selector::Address Selector::match_global_address(NodeId address) {
  const bool is_buffer = gpu_.global_access == GlobalAccess::BufferAddr64;
  BaseAndOffset parts = split_offset(address);
  if (parts.base == kNoNode || !(is_buffer ? gpu_.buffer_offsets : gpu_.global_offsets).contains(parts.offset))
    parts = {address};
  const auto offset = static_cast<int32_t>(parts.offset);
  NodeId base = kNoNode;
  NodeId rest = kNoNode;
  // A descriptor holds only 48 bits, so it can't take a term that may be a negative offset to a pointer in the other.
  const bool has_base = split_scalar_base(parts.base, base, rest) && (!is_buffer || fits_signed(rest, 47));

  if (is_buffer) {
    constexpr uint32_t kUntypedGlobalFormat = 0x0100f000;
    const Operand zero = Operand::immediate(0);
    const Operand resource = reuse(Derived::Resource, has_base ? base : kNoNode, [&] {
      return tuple_in(kScalar, std::array{has_base ? low_word(base) : zero, has_base ? high_word(base) : zero, zero,
                                          Operand::immediate(kUntypedGlobalFormat)});
    });
    return {Form::Mubuf, in_bank(kVector, use(has_base ? rest : parts.base), 2), zero, resource, offset};
  }
  if (has_base && unsigned_offset(rest) != kNoNode && in_vector(rest)) {
    return {Form::Global, use(unsigned_offset(rest)), use(base), {}, offset};
  }
  if (!in_vector(parts.base)) {
    return {Form::Global, in_bank(kVector, Operand::immediate(0), 1), in_bank(kScalar, use(parts.base), 2), {}, offset};
  }
  return {Form::Global, use(parts.base), {}, {}, offset};
}

// The register alone decides which memory a flat instruction reaches, so it must point into the object too.
Selector::Address Selector::match_flat_address(NodeId address) {
  BaseAndOffset parts = split_offset(address);
  if (parts.base == kNoNode || (parts.flags & dag::kInBounds) == 0 || !gpu_.flat_offsets.contains(parts.offset))
    parts = {address};
  return {Form::Flat, in_bank(kVector, use(parts.base), 2), {}, {}, static_cast<int32_t>(parts.offset)};
}

// ---- Private memory

Selector::Address Selector::match_private_address(NodeId address) {
  const bool is_buffer = !gpu_.uses_scratch_instructions;
  BaseAndOffset parts = split_offset(address);
  // Some GPUs check the register's range before they add the offset.
  const bool base_is_safe = parts.base == kNoNode ||
                            (is_buffer && !gpu_.buffer_scratch_offset_needs_nonnegative_base) ||
                            (parts.flags & dag::kNoUnsignedWrap) != 0 || node(parts.base).facts.is_non_negative();
  if (!base_is_safe || parts.offset < 0 ||
      !(is_buffer ? gpu_.buffer_offsets : gpu_.global_offsets).contains(parts.offset)) {
    parts = {address};
  }
  Address matched{is_buffer ? Form::Mubuf : Form::Scratch, {}, {}, {}, static_cast<int32_t>(parts.offset)};
  if (is_buffer) {
    matched.scalar = Operand::immediate(0);
    matched.resource = convention::kScratchDescriptor;
  }
  if (parts.base == kNoNode) return matched;
  if (node(parts.base).op == Op::Input && node(parts.base).input().place == kStackBase) {
    matched.scalar = convention::kStackPointer;
  } else if (is_buffer || in_vector(parts.base)) {
    matched.vector = in_bank(kVector, use(parts.base), 1);
  } else {
    matched.scalar = in_bank(kScalar, use(parts.base), 1);
  }
  return matched;
}

}  // namespace gcnisel::amdgpu
