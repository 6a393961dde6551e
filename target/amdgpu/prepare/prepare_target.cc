#include "target/amdgpu/prepare/prepare_target.h"

#include <algorithm>
#include <bit>

#include "ir/builder/inserter.h"
#include "target/amdgpu/abi/frame.h"

namespace gcnisel::amdgpu {

// A wave has one stack pointer, so all its lanes take as much as the one that wants most.
ir::ValueId PrepareTarget::grow_stack(ir::Inserter& at, ir::ValueId call, bool is_uniform) const {
  const ir::Function& function = at.function();
  const ir::Type pointer = ir::Type::pointer(ir::AddressSpace::Private);
  const auto round_up = [&](ir::ValueId bytes, uint32_t to) {
    return at.with_constant(ir::Op::And, at.with_constant(ir::Op::Add, bytes, to - 1), -to);
  };
  const auto alignment = std::bit_floor(static_cast<uint32_t>(function[function.operand(call, 1)].bits));
  const ir::ValueId bytes = reduce(at, Amdgcn::WaveUMax, function.operand(call, 0), active_lanes(at), is_uniform);

  ir::ValueId start = at.reinterpret(at.intrinsic(ir::Intrinsic::StackSave, pointer, {}), ir::kI32);
  if (alignment > Frame::kAlignment) start = round_up(start, alignment);
  const ir::ValueId end = at.binary(ir::Op::Add, start, round_up(bytes, Frame::kAlignment));
  at.intrinsic(ir::Intrinsic::StackRestore, ir::kVoid, {at.reinterpret(end, pointer)});
  const ir::ValueId address = at.reinterpret(start, pointer);
  return function.type_of(call) == pointer ? address : at.cast(ir::Op::AddrSpaceCast, address, function.type_of(call));
}

ir::ValueId PrepareTarget::expand_intrinsic(ir::Inserter& at, ir::ValueId call, bool is_uniform) const {
  const ir::Function& function = at.function();
  if (function[call].is(ir::Intrinsic::GrowStack)) return grow_stack(at, call, is_uniform);
  return reduce(at, amdgcn_of(function[call]), function.operand(call, 0), active_lanes(at), is_uniform);
}

}  // namespace gcnisel::amdgpu
