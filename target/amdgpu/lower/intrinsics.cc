// The way from an intrinsic's row to its lowering, and the intrinsics of the launch and of control.
#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>

#include "target/amdgpu/intrinsics/buffers.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/waitcnt.h"
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {

using dag::NodeId;
using dag::Op;
using dag::Type;

// The fourth column of a row.
struct Builder::Lowering {
  std::array<Opcode, 3> opcodes{};
  uint8_t num_opcodes = 0;
  uint8_t float_types = kOnlyFloat;
  Op node = Op::Undefined;
  bool (Builder::*function)(ir::ValueId) = nullptr;
  const char* text = nullptr;
  const char* constraints = nullptr;
};

bool Builder::lower_target_intrinsic(ir::ValueId call) {
  if (function()[call].calls_any(ir::kIsAssembly)) return lower_assembly(call);
  if (!function()[call].calls_any(ir::kOfTarget)) return lower_generic_intrinsic(call);

  using namespace op;  // NOLINT(google-build-using-namespace): rows name opcodes.
  constexpr auto as = [](auto... opcodes) {
    return Lowering{.opcodes = {opcodes...}, .num_opcodes = sizeof...(opcodes)};
  };
  constexpr auto as_node = [](Op node, uint8_t types = kOnlyFloat) {
    return Lowering{.float_types = types, .node = node};
  };
  constexpr auto as_text = [](const char* text, const char* constraints) {
    return Lowering{.text = text, .constraints = constraints};
  };
  constexpr Lowering expanded;
  static constexpr Lowering kLowerings[] = {
#define by(member) \
  Lowering { .function = &Builder::member }
#define INTRINSIC(id, name, traits, lowering, ...) lowering,
#include "target/amdgpu/intrinsics/all.def"
#undef INTRINSIC
#undef by
  };
  const Lowering& how = kLowerings[static_cast<size_t>(amdgcn(call))];
  if (how.function != nullptr) return (this->*how.function)(call);
  if (how.text != nullptr) return lower_as_text(call, how.text, how.constraints);
  if (how.num_opcodes != 0) return lower_instruction(call, std::span(how.opcodes).first(how.num_opcodes));
  return how.node != Op::Undefined && lower_float_node(call, how.node, how.float_types);
}

bool Builder::lower_generic_intrinsic(ir::ValueId call) {
  constexpr uint32_t kTrapId = 2;
  constexpr uint32_t kDebugTrapId = 3;
  constexpr uint32_t kGroupBarrier = ~0u;
  const ir::Intrinsic intrinsic = function()[call].call.intrinsic;
  if (const std::optional<unsigned> dimension = ir::dimension_of(intrinsic, ir::kWorkItemIds)) {
    define(call, item_id(*dimension));
    return true;
  }
  if (const std::optional<unsigned> dimension = ir::dimension_of(intrinsic, ir::kWorkGroupIds)) {
    define(call, entry_value(Type::I32, {.place = place_of(Source::GroupId, *dimension)}));
    return true;
  }
  switch (intrinsic) {
    case ir::Intrinsic::GroupBarrier:
      // A group of one wave is always in step.
      if (function().signature.attributes.max_work_group_size <= subtarget_.wave_size())
        return lower_wave_barrier(call);
      if (subtarget_.has(op::s_barrier)) return lower_effect(call, op::s_barrier);
      return lower_effect(call, op::s_barrier_signal, kGroupBarrier) &&
             lower_effect(call, op::s_barrier_wait, kGroupBarrier);
    case ir::Intrinsic::Trap:
      if (subtarget_.trap_may_be_ignored) return lower_trap_by_message(call);
      if (!subtarget_.trap_needs_queue) return lower_effect(call, op::s_trap, kTrapId);
      instruction(node::EffectInstruction, {op::p_trap_with_queue},
                  std::array{dag_.i32(kTrapId),
                             entry_value(Type::I64, {.place = place_of(Source::QueuePointer), .align_log2 = 2})});
      forget_memory();
      return true;
    case ir::Intrinsic::StackSave: return lower_stack_save(call);
    case ir::Intrinsic::StackRestore: return lower_stack_restore(call);
    case ir::Intrinsic::DebugTrap: return lower_effect(call, op::s_trap, kDebugTrapId);
    case ir::Intrinsic::ReadCycleCounter: return lower_cycle_counter(call);
    case ir::Intrinsic::ReadFirstLane: return lower_read_lane(call);
    case ir::Intrinsic::IsLocal:
    case ir::Intrinsic::IsPrivate: {
      const auto space = intrinsic == ir::Intrinsic::IsLocal ? ir::AddressSpace::Local : ir::AddressSpace::Private;
      const NodeId high = dag_.word(operand(call, 0).low, 1);
      define(call, dag_.compare(Op::Eq, high, aperture(space)));
      return true;
    }
    case ir::Intrinsic::FrexpExponent: return lower_frexp_exponent(call);
    default: return false;
  }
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
  const unsigned words = facts.num_results == 0 ? 0 : subtarget_.operand_words(payload.opcode, 0);
  const Type type = words == 0                                ? Type::Chain
                    : is_16_bit(row(payload.opcode).types[0]) ? Type::I16
                                                              : dag::type_of_words(words);
  dag::Node node = dag::make_node(kind, type, {}, 0, payload.payload());
  if (type == Type::Wide) node.words = static_cast<uint8_t>(words);
  for (const NodeId operand : operands) node.operands[node.num_operands++] = operand;
  return dag_.make(node);
}

void Builder::define_whole(ir::ValueId call, NodeId result) {
  const ir::Type type = function().type_of(call);
  if (type.is_void()) return;
  // Only a float has a node of 16 bits.
  if (type == ir::kI16 && graph_[result].type == Type::I16)
    return define(call, dag_.make(Op::Zext, Type::I32, {result}));
  if (type.is_scalar() && type.bits() <= 64) return define(call, result);
  define_from_parts(call, {&result, 1});
}

bool Builder::lower_instruction(ir::ValueId call, std::span<const Opcode> choices) {
  const ir::Value& value = function()[call];
  const ir::IntrinsicRow& signature = intrinsics().row(value.call.intrinsic);
  // The choices for a type that the caller picks are told apart by their widths, and are all for plain scalars.
  const bool is_picked =
      signature.result().kind == ir::TypeSlot::AnyInt || signature.result().kind == ir::TypeSlot::AnyFloat;
  if (is_picked && (value.type.is_vector() || value.type == ir::kBF16)) return false;
  const auto fits = [&](Opcode choice) {
    if (info(choice).num_results == 0) return value.type.is_void();
    return value.type.bits() == (is_16_bit(row(choice).types[0]) ? 16 : 32u * info(choice).operands[0].words);
  };
  auto opcode = std::ranges::find_if(choices, [&](Opcode choice) { return fits(choice) && subtarget_.has(choice); });
  if (opcode == choices.end()) opcode = std::ranges::find_if(choices, fits);  // For the refusal to name.
  if (opcode == choices.end()) return false;

  InstructionPayload payload{*opcode};
  dag::Words sources, tied;
  for (size_t i = 0; i < value.num_operands; ++i) {
    const uint32_t role = signature.parameter(i).role;
    if (role == kSourceRole) {
      sources.push_back(whole_operand(call, i));
    } else if (role == kTiedRole) {
      tied.push_back(whole_operand(call, i));
    } else if (role == kFieldRole) {
      const bool has_sign = source_type(*opcode, static_cast<unsigned>(sources.size())) == OperandType::Signed16;
      sources.push_back(dag_.i32(has_sign ? dag::sign_extend(immediate(call, i), 16) : immediate(call, i) & 0xffff));
    } else if (role == kOffsetRole) {
      payload.offset = static_cast<uint16_t>(immediate(call, i));
    } else if (const int shift = std::countr_zero(role); immediate(call, i) <= role >> shift) {
      payload.controls |= static_cast<uint32_t>(immediate(call, i)) << shift;
    } else {
      fail("argument " + std::to_string(i + 1) + " of " + intrinsics().name_of(value.call.intrinsic) + " is at most " +
           std::to_string(role >> shift));
    }
  }
  sources.insert(sources.end(), tied.begin(), tied.end());
  const Op kind = value.calls_any(ir::kHasEffects)                    ? node::EffectInstruction
                  : value.calls_any(ir::kUniform)                     ? node::LaneReadInstruction
                  : value.calls_any(ir::kConvergent | ir::kDivergent) ? node::CrossLaneInstruction
                                                                      : node::PureInstruction;
  define_whole(call, instruction(kind, payload, sources));
  if (kind == node::EffectInstruction) forget_memory();
  return true;
}

bool Builder::lower_launch_value(ir::ValueId call) {
  const auto pointer = [&](Source source, uint8_t align_log2) {
    return entry_value(Type::I64, {.place = place_of(source), .align_log2 = align_log2});
  };
  NodeId value = dag::kNoNode;
  switch (amdgcn(call)) {
    case Amdgcn::DispatchPtr: value = pointer(Source::DispatchPointer, 2); break;
    case Amdgcn::DispatchId: value = pointer(Source::DispatchId, 0); break;
    case Amdgcn::QueuePtr: value = pointer(Source::QueuePointer, 2); break;
    case Amdgcn::ImplicitArgPtr: value = hidden_arguments(); break;
    case Amdgcn::KernargSegmentPtr:
      value = is_kernel() ? pointer(Source::ArgumentPointer, 4) : dag_.constant(Type::I64, 0);
      break;
    case Amdgcn::GroupStaticSize: value = dag_.i32(info_->lds_bytes); break;
    case Amdgcn::PlainBufferFormat: value = dag_.i32(plain_buffer_format(subtarget_)); break;
    case Amdgcn::WavefrontSize: value = dag_.i32(subtarget_.wave_size()); break;
    default: return false;
  }
  define(call, value);
  return true;
}

// A wait for nothing keeps accesses on their side of it.
bool Builder::lower_wave_barrier(ir::ValueId call) {
  const Opcode wait = subtarget_.counters.list[0].wait;
  return lower_effect(call, wait, Waitcnt{}.pack(subtarget_, wait), kSoftWait);
}

// The mask names kinds of instruction that may cross. Where it names any, only accesses are held back.
bool Builder::lower_scheduling_barrier(ir::ValueId call) {
  return immediate(call, 0) == 0 ? lower_effect(call, op::p_boundary) : lower_wave_barrier(call);
}

// The first two strategies of iglp.opt are for plain matrix products, and the others for attention.
bool Builder::lower_group_wish(ir::ValueId call) {
  const uint64_t first = immediate(call, 0);
  GroupWish wish;
  if (amdgcn(call) == Amdgcn::IglpOpt) {
    wish =
        first < 2 ? GroupWish{GroupWish::kLdsAccess, 2, true} : GroupWish{GroupWish::kTranscendentalFunction, 1, true};
  } else {
    wish.kinds = static_cast<uint16_t>(first);
    wish.size = std::min<uint64_t>(immediate(call, 1), GroupWish::kLargest);
  }
  info_->has_group_wishes = true;
  return lower_effect(call, op::p_group, {}, std::bit_cast<uint32_t>(wish));
}

// As LLVM defines it, the clock stays 0 where there is none.
bool Builder::lower_steady_clock(ir::ValueId call) {
  if (subtarget_.has(op::s_memrealtime)) return lower_effect(call, op::s_memrealtime);
  if (subtarget_.has(op::s_sendmsg_rtn_b64)) return lower_effect(call, op::s_sendmsg_rtn_b64, kGetRealTime);
  define(call, dag_.constant(Type::I64, 0));
  return true;
}

// Where s_trap may do nothing, the wave asks for its queue's doorbell, tells the host to abort that queue, and halts.
bool Builder::lower_trap_by_message(ir::ValueId call) {
  return lower_as_text(call,
                       "s_trap 2 \n s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL) \n s_and_b32 s0, s0, 0x3ff \n"
                       "s_or_b32 m0, s0, 0x400 \n s_sendmsg sendmsg(MSG_INTERRUPT) \n 1: s_sethalt 5 \n s_branch 1b",
                       "");
}

// Without s_memtime there is a register of 20 bits, or from gfx1200 two of 32. If the high one has changed while the
// low one was read, that has just been 0.
bool Builder::lower_cycle_counter(ir::ValueId call) {
  constexpr uint8_t kCycles = 29, kCyclesHigh = 30;
  const auto read = [&](HardwareField field) {
    return instruction(node::EffectInstruction, {op::s_getreg_b32}, std::array{dag_.i32(field.pack())});
  };
  if (subtarget_.has(op::s_memtime)) return lower_effect(call, op::s_memtime);
  if (!subtarget_.has_wide_cycle_register) {
    define_from_parts(call, std::array{read({kCycles, 0, 20}), dag_.i32(0)});
  } else {
    const NodeId before = read({kCyclesHigh});
    const NodeId low = read({kCycles});
    const NodeId high = read({kCyclesHigh});
    define_from_parts(
        call,
        std::array{dag_.make(Op::Select, Type::I32, {dag_.compare(Op::Eq, before, high), low, dag_.i32(0)}), high});
  }
  forget_memory();
  return true;
}

bool Builder::lower_effect(ir::ValueId call, Opcode opcode, std::optional<uint32_t> argument, uint32_t controls) {
  const NodeId constant = dag_.i32(argument.value_or(0));
  define_whole(call, instruction(node::EffectInstruction, {opcode, 0, controls}, {&constant, argument ? 1u : 0u}));
  forget_memory();
  return true;
}

}  // namespace gcnisel::amdgpu
