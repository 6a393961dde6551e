// Address modes: which part of an address goes into registers, and which into the instruction's offset.
#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/select/access_patterns.h"
#include "target/amdgpu/select/offsets.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {

using dag::BaseAndOffset;
using dag::kNoNode;
using dag::Node;
using dag::NodeId;
using dag::Op;
using machine::Operand;

namespace {

using Guards = OffsetGuards<dag::Facts>;

// Of a 32-bit address.
dag::Facts facts_of_base(const dag::Graph& graph, const BaseAndOffset& parts) {
  return parts.base == kNoNode ? dag::Facts::constant(32, 0) : graph[parts.base].facts;
}

}  // namespace

Selector::Address Selector::match_address(const Node& access) {
  const NodeId address = access.operands[1];
  switch (access.access().space) {
    case ir::AddressSpace::Local: return match_lds_address(address, pair_element_of(access.access()));
    case ir::AddressSpace::Private: return match_private_address(address);
    case ir::AddressSpace::BufferResource: return match_buffer_address(address, true);
    case ir::AddressSpace::Generic: return match_flat_address(address);
    default:
      return subtarget_.global_access == GlobalAccess::Flat ? match_flat_address(address)
                                                            : match_global_address(address);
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

Selector::Address Selector::match_lds_address(NodeId address, unsigned pair_element) {
  const Guards guards{subtarget_};
  const auto with = [&](Operand base, int64_t offset) {
    return Address{Form::Ds, base, {}, {}, static_cast<int32_t>(Guards::lds_field(offset, pair_element))};
  };

  const Node& whole = node(address);
  if (whole.op == Op::Sub && is_constant(whole.operands[0]) && !is_constant(whole.operands[0], 0)) {
    const auto constant = static_cast<int64_t>(node(whole.operands[0]).payload);
    if (guards.fits_lds_difference(constant, node(whole.operands[1]).facts, pair_element)) {
      return with(negation(address), constant);
    }
  }
  const BaseAndOffset parts = split_offset(address);
  if (!guards.fits_lds(facts_of_base(graph_, parts), parts.offset, pair_element)) return with(use(address), 0);
  return with(parts.base == kNoNode ? Operand::immediate(0) : use(parts.base), parts.offset);
}

// ---- Global memory

Selector::Address Selector::match_scalar_address(NodeId address, unsigned reach) {
  const Guards guards{subtarget_};
  BaseAndOffset parts = split_offset(address);
  if (parts.base == kNoNode || !guards.fits_scalar(parts.offset, reach)) parts = {address};
  const auto offset = static_cast<int32_t>(parts.offset);
  NodeId base = kNoNode;
  NodeId rest = kNoNode;
  if (split_scalar_base(*this, parts.base, base, rest) && unsigned_offset(*this, rest) != kNoNode &&
      guards.fits_scalar_register(node(rest).facts, offset, reach)) {
    return {Form::Smem, {}, use(unsigned_offset(*this, rest)), use(base), offset};
  }
  return {Form::Smem, {}, {}, use(parts.base), offset};
}

Selector::Address Selector::match_global_address(NodeId address, bool may_fold_offset) {
  const bool is_buffer = subtarget_.global_access == GlobalAccess::BufferAddr64;
  BaseAndOffset parts = split_offset(address);
  if (parts.base == kNoNode || !may_fold_offset || !Guards{subtarget_}.fits_global(parts.offset)) parts = {address};
  const auto offset = static_cast<int32_t>(parts.offset);
  NodeId base = kNoNode;
  NodeId rest = kNoNode;
  // A descriptor holds only 48 bits, so it can't take a term that may be a negative offset to a pointer in the other.
  const bool has_base = split_scalar_base(*this, parts.base, base, rest) && (!is_buffer || fits_signed(rest, 47));

  if (is_buffer) {
    constexpr uint32_t kUntypedGlobalFormat = 0x0100f000;
    const Operand zero = Operand::immediate(0);
    const Operand resource = reuse(Derived::Resource, has_base ? base : kNoNode, [&] {
      return tuple_in(kScalar, std::array{has_base ? low_word(base) : zero, has_base ? high_word(base) : zero, zero,
                                          Operand::immediate(kUntypedGlobalFormat)});
    });
    return {Form::Mubuf, in_bank(kVector, use(has_base ? rest : parts.base), 2), zero, resource, offset};
  }
  if (has_base && unsigned_offset(*this, rest) != kNoNode && in_vector(rest)) {
    return {Form::Global, use(unsigned_offset(*this, rest)), use(base), {}, offset};
  }
  if (!in_vector(parts.base)) {
    return {Form::Global, in_bank(kVector, Operand::immediate(0), 1), in_bank(kScalar, use(parts.base), 2), {}, offset};
  }
  return {Form::Global, use(parts.base), {}, {}, offset};
}

Selector::Address Selector::match_flat_address(NodeId address) {
  BaseAndOffset parts = split_offset(address);
  if (parts.base == kNoNode || !Guards{subtarget_}.fits_flat(parts.offset, (parts.flags & dag::kInBounds) != 0)) {
    parts = {address};
  }
  return {Form::Flat, in_bank(kVector, use(parts.base), 2), {}, {}, static_cast<int32_t>(parts.offset)};
}

// ---- Private memory

Selector::Address Selector::match_private_address(NodeId address) {
  const bool is_buffer = !subtarget_.uses_scratch_instructions;
  BaseAndOffset parts = split_offset(address);
  const bool no_unsigned_wrap = (parts.flags & dag::kNoUnsignedWrap) != 0;
  if (!Guards{subtarget_}.fits_private(facts_of_base(graph_, parts), parts.offset, no_unsigned_wrap)) parts = {address};
  Address matched{is_buffer ? Form::Mubuf : Form::Scratch, {}, {}, {}, static_cast<int32_t>(parts.offset)};
  if (is_buffer) {
    matched.scalar = Operand::immediate(0);
    matched.resource = convention::kScratchDescriptor;
  }
  if (parts.base == kNoNode) return matched;
  if (node(parts.base).op == Op::Input && node(parts.base).input().place == place_of(Source::StackBase)) {
    matched.scalar = convention::kStackPointer;
  } else if (is_buffer || in_vector(parts.base)) {
    matched.vector = in_bank(kVector, use(parts.base), 1);
  } else {
    matched.scalar = in_bank(kScalar, use(parts.base), 1);
  }
  return matched;
}

}  // namespace gcnisel::amdgpu
