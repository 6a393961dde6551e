// A reduction over the active lanes is a scalar loop over the bits of their mask, lowest first. A full wave of integers
// needs only a few exchanges between lanes. Where all lanes have the same operand, their number is all that matters.
#include "ir/prepare/expand.h"
#include "target/amdgpu/intrinsics/intrinsics.h"
#include "target/amdgpu/prepare/prepare_target.h"

namespace gcnisel::amdgpu {
namespace {

using ir::Intrinsic;
using ir::Op;
using ir::ValueId;

ValueId combine(ir::Inserter& at, Amdgcn reduction, ValueId a, ValueId b) {
  const auto extreme = [&](Intrinsic which) { return at.intrinsic(which, at.function().type_of(a), {a, b}); };
  switch (reduction) {
    case Amdgcn::WaveAdd: return at.binary(Op::Add, a, b);
    case Amdgcn::WaveSub: return at.binary(Op::Sub, a, b);
    case Amdgcn::WaveAnd: return at.binary(Op::And, a, b);
    case Amdgcn::WaveOr: return at.binary(Op::Or, a, b);
    case Amdgcn::WaveXor: return at.binary(Op::Xor, a, b);
    case Amdgcn::WaveMin: return extreme(Intrinsic::SMin);
    case Amdgcn::WaveMax: return extreme(Intrinsic::SMax);
    case Amdgcn::WaveUMin: return extreme(Intrinsic::UMin);
    case Amdgcn::WaveUMax: return extreme(Intrinsic::UMax);
    case Amdgcn::WaveFAdd: return at.binary(Op::FAdd, a, b);
    case Amdgcn::WaveFSub: return at.binary(Op::FSub, a, b);
    case Amdgcn::WaveFMin: return extreme(Intrinsic::MinNum);
    default: return extreme(Intrinsic::MaxNum);
  }
}

// The bits of the value that the first lane's is combined with. A difference is 0 less all of them.
ir::Uint128 identity(Amdgcn reduction, unsigned bits) {
  const ir::Uint128 ones = ir::low_mask(bits), largest = ones >> 1;
  switch (reduction) {
    case Amdgcn::WaveAnd:
    case Amdgcn::WaveUMin: return ones;
    case Amdgcn::WaveMin:
    case Amdgcn::WaveFMin:
    case Amdgcn::WaveFMax: return largest;  // As a float, a quiet NaN.
    case Amdgcn::WaveMax:
    case Amdgcn::WaveFAdd: return ones - largest;  // As a float, -0.
    default: return 0;
  }
}

ValueId reduce_uniform(ir::Inserter& at, Amdgcn reduction, ValueId value, ValueId active) {
  const ir::Type type = at.function().type_of(value);
  const auto times = [&](bool only_parity) {
    ValueId count = at.resize(at.intrinsic(Intrinsic::Ctpop, ir::kI64, {active}), ir::kI32);
    if (only_parity) count = at.with_constant(Op::And, count, 1);
    count = type.is_float() ? at.cast(Op::UIToFP, count, type.element()) : at.resize(count, type.element());
    return at.binary(type.is_float() ? Op::FMul : Op::Mul, value,
                     type.is_vector() ? at.splat(count, type.lanes()) : count);
  };
  switch (reduction) {
    case Amdgcn::WaveAdd:
    case Amdgcn::WaveFAdd: return times(false);
    case Amdgcn::WaveXor: return times(true);
    case Amdgcn::WaveSub:
    case Amdgcn::WaveFSub: {
      const ValueId sum = times(false);
      return combine(at, reduction, at.constant_like(value, 0), sum);
    }
    default: return value;
  }
}

ValueId reduce_divergent(ir::Inserter& at, Amdgcn reduction, ValueId value, ValueId active) {
  const ir::Type type = at.function().type_of(value);
  ir::BottomTestedLoop loop(at);
  const ValueId lanes = loop.variable(active);
  const ValueId so_far = loop.variable(at.constant_like(value, identity(reduction, type.element_bits())));
  const ValueId first = at.intrinsic(Intrinsic::Cttz, ir::kI64, {lanes, at.function().constant(ir::kI1, 1)});
  const ValueId next = at.intrinsic(intrinsic_of(Amdgcn::ReadLane), type, {value, at.resize(first, ir::kI32)});
  const ValueId total = combine(at, reduction, so_far, next);
  const ValueId rest = at.binary(Op::And, lanes, at.with_constant(Op::Sub, lanes, 1));
  loop.set_next(lanes, rest);
  loop.set_next(so_far, total);
  loop.repeat_while(at.compare(ir::Predicate::Ne, rest, at.constant_like(rest, 0)));
  return total;
}

// Each lane takes in its neighbour, and then the next 2, 4 and 8. After that any lane of a row of 16 has the row's
// total.
ValueId reduce_full_wave(ir::Inserter& at, Amdgcn reduction, ValueId value, unsigned lanes) {
  constexpr unsigned kRow = 16, kAll = 0xf;
  constexpr unsigned kSwapNeighbours = 0xb1, kSwapPairs = 0x4e, kMirrorHalfRow = 0x141, kMirrorRow = 0x140;
  ir::Function& function = at.function();
  const ir::Type type = function.type_of(value);
  const auto number = [&](unsigned n) { return function.constant(ir::kI32, n); };
  for (const unsigned pattern : {kSwapNeighbours, kSwapPairs, kMirrorHalfRow, kMirrorRow}) {
    const ValueId other = at.intrinsic(
        intrinsic_of(Amdgcn::UpdateDpp), type,
        {function.poison(type), value, number(pattern), number(kAll), number(kAll), function.constant(ir::kI1, 1)});
    value = combine(at, reduction, other, value);
  }
  const auto row = [&](unsigned first) {
    return at.intrinsic(intrinsic_of(Amdgcn::ReadLane), type, {value, number(first)});
  };
  ValueId total = row(0);
  for (unsigned first = kRow; first < lanes; first += kRow) total = combine(at, reduction, total, row(first));
  return total;
}

Amdgcn reduction_for(ir::AtomicOp op) {
  switch (op) {
    case ir::AtomicOp::Add: return Amdgcn::WaveAdd;
    case ir::AtomicOp::And: return Amdgcn::WaveAnd;
    case ir::AtomicOp::Or: return Amdgcn::WaveOr;
    case ir::AtomicOp::Xor: return Amdgcn::WaveXor;
    case ir::AtomicOp::Min: return Amdgcn::WaveMin;
    case ir::AtomicOp::Max: return Amdgcn::WaveMax;
    case ir::AtomicOp::UMin: return Amdgcn::WaveUMin;
    default: return Amdgcn::WaveUMax;
  }
}

}  // namespace

ValueId PrepareTarget::active_lanes(ir::Inserter& at) {
  return at.intrinsic(intrinsic_of(Amdgcn::Ballot), ir::kI64, {at.function().constant(ir::kI1, 1)});
}

ValueId PrepareTarget::reduce(ir::Inserter& at, Amdgcn reduction, ValueId value, ValueId active,
                              bool is_uniform) const {
  if (is_uniform) return reduce_uniform(at, reduction, value, active);
  const auto lane_by_lane = [&] { return reduce_divergent(at, reduction, value, active); };
  const ir::Type type = at.function().type_of(value);
  const bool is_commutative = (type == ir::kI32 || type == ir::kI64) && reduction != Amdgcn::WaveSub;
  if (!subtarget_.has_dpp || !is_commutative) return lane_by_lane();
  const unsigned lanes = subtarget_.wave_size();
  const ValueId is_full = at.compare(ir::Predicate::Eq, active, at.constant_like(active, ir::low_mask(lanes)));
  return ir::if_else(
      at, is_full, [&] { return reduce_full_wave(at, reduction, value, lanes); }, lane_by_lane);
}

ir::Target::CombinedLanes PrepareTarget::combine_lanes(ir::Inserter& at, ir::AtomicOp op, ValueId operand,
                                                       bool is_uniform) const {
  const ValueId active = active_lanes(at);
  const ValueId total = reduce(at, reduction_for(op), operand, active, is_uniform);
  const ValueId low = at.intrinsic(intrinsic_of(Amdgcn::MbcntLo), ir::kI32,
                                   {at.resize(active, ir::kI32), at.function().constant(ir::kI32, 0)});
  if (subtarget_.wave_size() == 32) return {total, low};
  const ValueId high_lanes = at.resize(at.with_constant(Op::LShr, active, 32), ir::kI32);
  return {total, at.intrinsic(intrinsic_of(Amdgcn::MbcntHi), ir::kI32, {high_lanes, low})};
}

}  // namespace gcnisel::amdgpu
