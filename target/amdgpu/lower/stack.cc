// The addresses of what lies on the stack. abi/frame.h has the layout.
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {

using dag::NodeId;
using dag::Op;

NodeId Builder::frame_address(uint64_t offset) {
  if (is_kernel()) return dag_.i32(offset);
  const NodeId base = entry_value(
      dag::Type::I32, {.place = place_of(Source::StackBase), .value_bits = kPrivateAddressBits, .align_log2 = 4});
  return dag_.with_constant(Op::Add, base, offset, dag::kPoisonFlags);
}

// Only a kernel's frame is aligned to more than Frame::kAlignment. Elsewhere the slot gets room to be rounded down in.
NodeId Builder::stack_address(ir::StackSlot slot) {
  if (is_kernel() || slot.alignment <= Frame::kAlignment)
    return frame_address(info_->frame.add(slot.size, slot.alignment));
  const uint64_t slack = slot.alignment - Frame::kAlignment;
  const NodeId last_start = frame_address(info_->frame.add(slack + slot.size, Frame::kAlignment) + slack);
  return dag_.with_constant(Op::And, last_start, -uint64_t{slot.alignment});
}

// The mask changes nothing, but tells the DAG what is known of the address.
NodeId Builder::stack_top() {
  const uint64_t possible_bits = dag::low_bits(kPrivateAddressBits) & -uint64_t{Frame::kAlignment};
  return dag_.with_constant(Op::And, dag_.make(node::StackTop, dag::Type::I32, {}), possible_bits);
}

// Older frontends give the stack's top a generic pointer.
bool Builder::lower_stack_save(ir::ValueId call) {
  define(call, cast_address(stack_top(), ir::AddressSpace::Private, function().type_of(call).address_space()));
  return true;
}

bool Builder::lower_stack_restore(ir::ValueId call) {
  const ir::AddressSpace space = function().type_of(function().operand(call, 0)).address_space();
  dag_.make(node::MoveStackTop, dag::Type::Chain,
            {cast_address(operand(call, 0).low, space, ir::AddressSpace::Private)});
  forget_memory();
  return true;
}

}  // namespace gcnisel::amdgpu
