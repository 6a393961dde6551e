// The llvm.amdgcn intrinsics.
#include <algorithm>
#include <optional>
#include <string>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {
namespace {

using dag::NodeId;
using dag::Op;
using dag::Type;
using ir::Intrinsic;

// The intrinsics that are one instruction, with the same operands. Constants beyond these are its controls.
struct PlainInstruction {
  Intrinsic intrinsic;
  Opcode opcode;
};

constexpr PlainInstruction kPlainInstructions[] = {
    {Intrinsic::MbcntLo, op::v_mbcnt_lo_u32_b32},
    {Intrinsic::MbcntHi, op::v_mbcnt_hi_u32_b32},
    {Intrinsic::DsPermute, op::ds_permute_b32},
    {Intrinsic::DsBpermute, op::ds_bpermute_b32},
    {Intrinsic::DsSwizzle, op::ds_swizzle_b32},
    {Intrinsic::TrigPreop, op::v_trig_preop_f64},
    {Intrinsic::CvtPkRtz, op::v_cvt_pkrtz_f16_f32},
    {Intrinsic::Perm, op::v_perm_b32},
    {Intrinsic::AlignByte, op::v_alignbyte_b32},
    {Intrinsic::Sffbh, op::v_ffbh_i32},
    {Intrinsic::Ubfe, op::v_bfe_u32},
    {Intrinsic::Sbfe, op::v_bfe_i32},
    {Intrinsic::SadU8, op::v_sad_u8},
    {Intrinsic::Lerp, op::v_lerp_u8},
    {Intrinsic::FDot2, op::v_dot2_f32_f16},
    {Intrinsic::SDot2, op::v_dot2_i32_i16},
    {Intrinsic::UDot2, op::v_dot2_u32_u16},
    {Intrinsic::SDot4, op::v_dot4_i32_i8},
    {Intrinsic::UDot4, op::v_dot4_u32_u8},
    {Intrinsic::SDot8, op::v_dot8_i32_i4},
    {Intrinsic::UDot8, op::v_dot8_u32_u4},
    {Intrinsic::MfmaF32_16x16x4F32, op::v_mfma_f32_16x16x4f32},
    {Intrinsic::MfmaF32_32x32x2F32, op::v_mfma_f32_32x32x2f32},
    {Intrinsic::MfmaF32_16x16x16F16, op::v_mfma_f32_16x16x16f16},
    {Intrinsic::MfmaF32_32x32x8F16, op::v_mfma_f32_32x32x8f16},
    {Intrinsic::MfmaF32_16x16x8BF16, op::v_mfma_f32_16x16x8bf16},
    {Intrinsic::MfmaF32_32x32x4BF16, op::v_mfma_f32_32x32x4bf16},
    {Intrinsic::MfmaF32_16x16x16BF16_1k, op::v_mfma_f32_16x16x16bf16_1k},
    {Intrinsic::MfmaF32_32x32x8BF16_1k, op::v_mfma_f32_32x32x8bf16_1k},
    {Intrinsic::MfmaI32_16x16x16I8, op::v_mfma_i32_16x16x16i8},
    {Intrinsic::MfmaI32_32x32x8I8, op::v_mfma_i32_32x32x8i8},
    {Intrinsic::MfmaI32_16x16x32I8, op::v_mfma_i32_16x16x32_i8},
    {Intrinsic::MfmaI32_32x32x16I8, op::v_mfma_i32_32x32x16_i8},
};

// The float intrinsics that are one node, with the same operands.
struct FloatNode {
  Intrinsic intrinsic;
  Op op;
  bool takes_f16, takes_f64;
};

constexpr FloatNode kFloatNodes[] = {
    {Intrinsic::Rcp, node::Rcp, true, true},
    {Intrinsic::Rsq, node::Rsq, true, true},
    {Intrinsic::RsqClamp, node::Rsq, false, true},
    {Intrinsic::HwSqrt, node::HwSqrt, true, true},
    {Intrinsic::HwSin, node::HwSin, true, false},
    {Intrinsic::HwCos, node::HwCos, true, false},
    {Intrinsic::HwLog2, node::HwLog2, true, false},
    {Intrinsic::HwExp2, node::HwExp2, true, false},
    {Intrinsic::Fract, node::Fract, true, true},
    {Intrinsic::FrexpMant, Op::Fmantissa, true, true},
    {Intrinsic::FrexpExp, Op::Fexponent, true, true},
    {Intrinsic::Class, Op::Fclass, true, true},
    {Intrinsic::DivScale, node::DivScale, false, true},
    {Intrinsic::DivFmas, node::DivFmas, false, true},
    {Intrinsic::DivFixup, node::DivFixup, true, true},
    {Intrinsic::FDivFast, Op::Fdiv, false, false},
    {Intrinsic::FMulLegacy, node::FmulLegacy, false, false},
    {Intrinsic::FMadFtz, node::Fmad, false, false},
};

template <typename Row, size_t kSize>
const Row* find_row(const Row (&table)[kSize], Intrinsic intrinsic) {
  const Row* found = std::ranges::find(table, intrinsic, &Row::intrinsic);
  return found == std::end(table) ? nullptr : found;
}

}  // namespace

bool Builder::lower_target_intrinsic(ir::ValueId call) {
  return lower_launch_value(call) || lower_effect(call) || lower_cross_lane(call) || lower_float_instruction(call) ||
         lower_integer_instruction(call) || lower_plain_instruction(call);
}

bool Builder::require(Opcode opcode) {
  if (!subtarget_.has(opcode)) {
    fail(std::string(subtarget_.name) + " has no " + std::string(info(opcode).name) +
         "\nnote: the first GPU that has it is " + std::string(first_gpu_with(opcode).name));
  }
  return subtarget_.has(opcode);
}

NodeId Builder::instruction(Op kind, InstructionPayload payload, std::span<const NodeId> operands) {
  require(static_cast<Opcode>(payload.opcode));
  const machine::InstrInfo& facts = info(payload.opcode);
  const Type type = facts.num_results == 0                    ? Type::Chain
                    : is_16_bit(row(payload.opcode).types[0]) ? Type::I16
                                                              : dag::type_of_words(facts.operands[0].words);
  dag::Node node = dag::make_node(kind, type, {}, 0, payload.payload());
  if (type == Type::Wide) node.words = facts.operands[0].words;
  for (const NodeId operand : operands) node.operands[node.num_operands++] = operand;
  return dag_.make(node);
}

bool Builder::lower_launch_value(ir::ValueId call) {
  const Intrinsic intrinsic = function()[call].call.intrinsic;
  const auto pointer = [&](Place place, uint8_t align_log2) {
    return entry_value(Type::I64, {.place = place, .align_log2 = align_log2});
  };
  const auto is_in = [&](ir::AddressSpace space) {
    return dag_.compare(Op::Eq, dag_.word(operand(call, 0).low, 1), aperture(space));
  };
  NodeId value = dag::kNoNode;
  switch (intrinsic) {
    case Intrinsic::WorkitemIdX:
    case Intrinsic::WorkitemIdY:
    case Intrinsic::WorkitemIdZ: value = item_id(unsigned(intrinsic) - unsigned(Intrinsic::WorkitemIdX)); break;
    case Intrinsic::WorkgroupIdX:
    case Intrinsic::WorkgroupIdY:
    case Intrinsic::WorkgroupIdZ:
      value = entry_value(Type::I32, {.place = kGroupIdX + unsigned(intrinsic) - unsigned(Intrinsic::WorkgroupIdX)});
      break;
    case Intrinsic::DispatchPtr: value = pointer(kDispatchPointer, 2); break;
    case Intrinsic::DispatchId: value = pointer(kDispatchId, 0); break;
    case Intrinsic::QueuePtr: value = pointer(kQueuePointer, 2); break;
    case Intrinsic::ImplicitArgPtr: value = hidden_arguments(); break;
    case Intrinsic::KernargSegmentPtr:
      value = is_kernel() ? pointer(kArgumentPointer, 4) : dag_.constant(Type::I64, 0);
      break;
    case Intrinsic::GroupStaticSize: value = dag_.i32(info_->lds_bytes); break;
    case Intrinsic::WavefrontSize: value = dag_.i32(subtarget_.wave_size()); break;
    case Intrinsic::IsShared: value = is_in(ir::AddressSpace::Local); break;
    case Intrinsic::IsPrivate: value = is_in(ir::AddressSpace::Private); break;
    default: return false;
  }
  define(call, value);
  return true;
}

bool Builder::lower_effect(ir::ValueId call) {
  constexpr uint64_t kTrapId = 2;
  constexpr uint64_t kDebugTrapId = 3;
  const auto emit = [&](Opcode opcode, std::optional<uint64_t> argument = {}, uint32_t controls = 0) {
    const NodeId constant = dag_.i32(argument.value_or(0) & 0xffff);
    const NodeId result = instruction(node::EffectInstruction, {opcode, 0, controls}, {&constant, argument ? 1u : 0u});
    if (!function().type_of(call).is_void()) define(call, result);
    forget_memory();
    return true;
  };
  switch (function()[call].call.intrinsic) {
    case Intrinsic::SBarrier:
      // A group of one wave is always in step.
      if (function().signature.attributes.max_work_group_size > subtarget_.wave_size()) return emit(op::s_barrier);
      [[fallthrough]];
    case Intrinsic::WaveBarrier:
    case Intrinsic::SchedBarrier: return emit(op::s_waitcnt, Waitcnt{}.pack(subtarget_), kSoftWait);
    case Intrinsic::SNop: return emit(op::s_nop, immediate(call, 0));
    case Intrinsic::SSleep: return emit(op::s_sleep, immediate(call, 0));
    case Intrinsic::SSetPrio: return emit(op::s_setprio, immediate(call, 0));
    case Intrinsic::SWaitcnt: return emit(op::s_waitcnt, immediate(call, 0));
    case Intrinsic::Trap: return emit(op::s_trap, kTrapId);
    case Intrinsic::DebugTrap: return emit(op::s_trap, kDebugTrapId);
    case Intrinsic::ReadCycleCounter:
    case Intrinsic::SMemTime: return emit(op::s_memtime);
    case Intrinsic::SMemRealTime: return emit(op::s_memrealtime);
    default: return false;
  }
}

// The condition of llvm.amdgcn.icmp or fcmp, whose predicates have LLVM's numbers.
NodeId Builder::lane_comparison(ir::ValueId call) {
  constexpr uint64_t kFirstIntegerPredicate = 32;
  const dag::Scalar a = operand(call, 0);
  const dag::Scalar b = operand(call, 1);
  const uint64_t predicate = immediate(call, 2);
  if (function()[call].is(Intrinsic::LaneFCmp))
    return dag_.make(Op::Fcmp, Type::I1, {a.low, b.low, dag_.i32(predicate & 15)});
  const uint64_t index = predicate - kFirstIntegerPredicate + unsigned(ir::Predicate::Eq);
  if (predicate < kFirstIntegerPredicate || index > unsigned(ir::Predicate::Sle)) fail("no such integer predicate");
  return integers_.compare(static_cast<ir::Predicate>(index), a, b);
}

bool Builder::lower_cross_lane(ir::ValueId call) {
  const ir::Value& value = function()[call];
  const Intrinsic intrinsic = value.call.intrinsic;
  const unsigned num_lanes = subtarget_.wave_size();
  if (intrinsic == Intrinsic::Ballot || intrinsic == Intrinsic::LaneICmp || intrinsic == Intrinsic::LaneFCmp) {
    const NodeId condition = intrinsic == Intrinsic::Ballot ? operand(call, 0).low : lane_comparison(call);
    const dag::Scalar lanes{dag_.make(node::Ballot, dag::type_of_words(subtarget_.mask.words), {condition}),
                            dag::kNoNode, num_lanes};
    define(call, integers_.resize(lanes, value.type.bits(), false));
    return true;
  }
  if (intrinsic == Intrinsic::InverseBallot) {
    define(call, dag_.make(node::InverseBallot, Type::I1, {integers_.resize(operand(call, 0), num_lanes, false).low}));
    return true;
  }

  // The others move any value, word by word.
  const bool is_dpp = intrinsic == Intrinsic::MovDpp || intrinsic == Intrinsic::UpdateDpp;
  if (!is_dpp && (intrinsic < Intrinsic::ReadFirstLane || intrinsic > Intrinsic::WriteLane)) return false;
  if (value.type.is_aggregate()) return false;
  const auto words_of = [&](size_t index) { return integers_.to_words(scalars(function().operand(call, index))); };
  const size_t first_control = intrinsic == Intrinsic::UpdateDpp ? 2 : 1;
  dag::Words words = words_of(is_dpp ? first_control - 1 : 0);
  for (size_t i = 0; i < words.size(); ++i) {
    if (is_dpp) {
      const auto control = [&](size_t index) { return immediate(call, first_control + index); };
      const Dpp dpp{static_cast<uint16_t>(control(0)), static_cast<uint8_t>(control(1) & 15),
                    static_cast<uint8_t>(control(2) & 15), control(3) != 0};
      if (require(op::v_mov_b32_dpp) && (control(0) > 0x1ff || !is_dpp_pattern(dpp.pattern, subtarget_))) {
        fail(std::string(subtarget_.name) + " has no such DPP pattern");
      }
      words[i] = instruction(node::CrossLaneInstruction, {op::v_mov_b32_dpp, 0, dpp.controls()},
                             std::array{words[i], words_of(0)[i]});
    } else if (intrinsic == Intrinsic::WriteLane) {
      words[i] = instruction(node::CrossLaneInstruction, {op::v_writelane_b32},
                             std::array{words[i], operand(call, 1).low, words_of(2)[i]});
    } else if (dag_.is_divergent(words[i])) {
      words[i] =
          intrinsic == Intrinsic::ReadLane
              ? instruction(node::LaneReadInstruction, {op::v_readlane_b32}, std::array{words[i], operand(call, 1).low})
              : instruction(node::LaneReadInstruction, {op::v_readfirstlane_b32}, std::array{words[i]});
    }
  }
  define_from_words(call, words);
  return true;
}

bool Builder::lower_float_instruction(ir::ValueId call) {
  const ir::Value& value = function()[call];
  const Intrinsic intrinsic = value.call.intrinsic;
  const FloatNode* found = find_row(kFloatNodes, intrinsic);
  if (found == nullptr) return false;
  const ir::Type type = function().type_of(function().operand(call, 0));
  if (type != ir::kF32 && !(type == ir::kF16 && found->takes_f16) && !(type == ir::kF64 && found->takes_f64))
    return false;
  if (type == ir::kF16 && !subtarget_.has_16_bit_alu) {
    fail(std::string(subtarget_.name) + " has no instructions for half\nnote: the first GPU that has them is " +
         std::string(first_gpu_with(op::v_add_f16).name));
  }
  if (intrinsic == Intrinsic::FMadFtz) require(op::v_mad_f32);

  dag::Node node = dag::make_node(found->op, dag::part_type(type), {});
  for (size_t i = 0; i < value.num_operands; ++i) node.operands[node.num_operands++] = operand(call, i).low;
  if (intrinsic == Intrinsic::FDivFast) node.flags = dag::kOneUlp | dag::kFewUlps;
  if (intrinsic == Intrinsic::Class) node.type = Type::I1;
  if (intrinsic == Intrinsic::FrexpExp) node.type = Type::I32;
  if (intrinsic == Intrinsic::DivScale) {
    node.operands = {node.operands[immediate(call, 2) != 0 ? 0 : 1], node.operands[1], node.operands[0]};
  }
  dag::Scalar result{dag_.make(node), dag::kNoNode, type.bits()};

  if (intrinsic == Intrinsic::DivScale) {
    define(call, std::array{result, dag::Scalar{dag_.make(Op::Second, Type::I1, {result.low}), dag::kNoNode, 1}});
  } else if (intrinsic == Intrinsic::FrexpExp) {
    define(call, integers_.resize({result.low, dag::kNoNode, 32}, value.type.bits(), true));
  } else if (intrinsic == Intrinsic::RsqClamp) {
    const NodeId largest = dag_.constant(node.type, type == ir::kF64 ? 0x7fefffffffffffff : 0x7f7fffff);
    define(call, dag_.binary(Op::Fmax, dag_.binary(Op::Fmin, result.low, largest), dag_.unary(Op::Fneg, largest)));
  } else {
    define(call, result.low);
  }
  return true;
}

bool Builder::lower_integer_instruction(ir::ValueId call) {
  const Intrinsic intrinsic = function()[call].call.intrinsic;
  if (intrinsic < Intrinsic::MulU24 || intrinsic > Intrinsic::MulHiI24) return false;
  const bool is_signed = intrinsic == Intrinsic::MulI24 || intrinsic == Intrinsic::MulHiI24;
  const NodeId a = operand(call, 0).low;
  const NodeId b = operand(call, 1).low;
  const NodeId low = dag_.binary(is_signed ? node::MulI24 : node::MulU24, a, b);
  const NodeId high = dag_.binary(is_signed ? node::MulhiI24 : node::MulhiU24, a, b);
  const dag::Scalar product{dag_.make(Op::Pair, Type::I64, {low, high}), dag::kNoNode, 64};
  if (intrinsic >= Intrinsic::MulHiU24) {
    define(call, high);
  } else {
    define(call, integers_.resize(product, function().type_of(call).bits(), is_signed));
  }
  return true;
}

bool Builder::lower_plain_instruction(ir::ValueId call) {
  const ir::Value& value = function()[call];
  const Intrinsic intrinsic = value.call.intrinsic;
  const PlainInstruction* found = find_row(kPlainInstructions, intrinsic);
  if (found == nullptr && intrinsic != Intrinsic::FMed3) return false;
  InstructionPayload payload{found != nullptr         ? found->opcode
                             : value.type == ir::kF16 ? op::v_med3_f16
                                                      : op::v_med3_f32};
  const machine::InstrInfo& facts = info(payload.opcode);
  const bool is_half = is_16_bit(row(payload.opcode).types[0]);
  if (value.type.bits() != (is_half ? 16 : 32u * facts.operands[0].words)) return false;

  dag::Words operands;
  for (size_t i = 0; i < facts.num_sources; ++i) {
    const dag::Scalars lanes = scalars(function().operand(call, i));
    operands.push_back(lanes.size() == 1 ? lanes[0].low : dag_.join(integers_.to_words(lanes)));
  }
  const auto control = [&](size_t index) { return static_cast<uint16_t>(immediate(call, facts.num_sources + index)); };
  if (intrinsic == Intrinsic::DsSwizzle) payload.offset = control(0);
  if (row(payload.opcode).has(kDotProduct) && control(0) != 0) payload.controls = kClamp;
  if (row(payload.opcode).form == Form::Mfma && (control(0) | control(1) | control(2)) != 0) {
    if (control(0) > 7 || control(1) > 15 || control(2) > 7) fail("a matrix control is out of range");
    payload.controls = MatrixControls{uint8_t(control(0)), uint8_t(control(1)), uint8_t(control(2))}.controls();
  }
  const Op kind = ir::has_property(intrinsic, ir::kConvergent)  ? node::CrossLaneInstruction
                  : ir::has_property(intrinsic, ir::kDivergent) ? node::CountLanesInstruction
                                                                : node::PureInstruction;
  const NodeId result = instruction(kind, payload, operands);
  if (value.type.is_scalar()) {
    define(call, result);
  } else {
    dag::Words words;
    for (unsigned i = 0; i < facts.operands[0].words; ++i) words.push_back(dag_.word(result, i));
    define_from_words(call, words);
  }
  return true;
}

}  // namespace gcnisel::amdgpu
