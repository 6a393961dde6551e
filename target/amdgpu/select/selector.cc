// Banks, booleans, the function's entry and exit, and the nodes that no rule selects.
#include "target/amdgpu/select/selector.h"

#include <algorithm>
#include <utility>

#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/abi/kernel_entry.h"
#include "target/amdgpu/passes/control/linearize.h"
#include "target/amdgpu/select/access_patterns.h"

namespace gcnisel::amdgpu {

using dag::Node;
using dag::NodeId;
using dag::Op;
using dag::Type;
using machine::Bank;
using machine::Instr;
using machine::make_instr;
using machine::Operand;

Selector::Selector(dag::Graph& graph, const Subtarget& subtarget)
    : isel::Selector(graph, target_info()), Features(subtarget) {
  for (uint16_t opcode = machine::kFirstTargetOpcode; opcode < op::kNumOpcodes; ++opcode) {
    const Row& facts = row(opcode);
    if (facts.access_bytes != 0 && subtarget.has(opcode) &&
        !facts.has(kLowHalf | kStride64 | kBufferResource | kLoadsToLds | kTransposes)) {
      memory_opcodes_[size_t(facts.form)].push_back(opcode);
    }
  }
}

absl::Status Selector::run(machine::Function& function, FunctionInfo& info) {
  info_ = &info;
  lane_mask_words_ = subtarget_.mask.words;
  sum_bank_.reset();
  first_block_ = std::exchange(next_first_block_, next_first_block_ + graph_.function().cfg.num_blocks());
  entry_values_.clear();
  uses_flat_ = uses_ds_ = false;
  negations_.clear();
  loop_constants_.clear();
  results_.clear();
  call_arguments_.clear();
  return isel::Selector::run(function);
}

bool Selector::has_scalar_form(const Node& root) const {
  constexpr std::array kApproximations = {node::Rcp,    node::RcpForIntegers, node::Rsq,
                                          node::HwSqrt, node::HwExp2,         node::HwLog2};
  if (supports(op::v_s_rcp_f32) && std::ranges::count(kApproximations, root.op) != 0) return root.type == Type::I32;
  switch (root.op) {
    case Op::Umulhi:
    case Op::Smulhi: return supports(op::s_mul_hi_u32);
    case Op::Eq:
    case Op::Ne: return type_of(root.operands[0]) == Type::I32 || supports(op::s_cmp_eq_u64);
    case Op::Ult:
    case Op::Ule:
    case Op::Slt:
    case Op::Sle: return type_of(root.operands[0]) == Type::I32;
    case Op::MulAddWide:
    case Op::Bswap: return false;
    case Op::Fadd:
    case Op::Fmul:
    case Op::Fma:
    case Op::Fmin:
    case Op::Fmax:
    case Op::Fcmp:
    case Op::Ffloor:
    case Op::Fceil:
    case Op::Ftrunc:
    case Op::Frint:
    case Op::F16ToF32:
    case Op::F32ToF16:
    case Op::Fptosi:
    case Op::Fptoui:
    case Op::Sitofp:
    case Op::Uitofp: return supports(op::s_add_f32) && root.type != Type::I64 && type_of(root.operands[0]) != Type::I64;
    default: return graph_.has_trait(root.op, dag::kInteger);
  }
}

// What the function needs at its entry. A later round meets the same nodes again.
void Selector::note_needs(NodeId id) {
  const Node& used = node(id);
  if (used.op == Op::Input && (entry_values_.empty() || entry_values_.back() < id)) entry_values_.push_back(id);
  if (!used.has(dag::kAccess)) return;
  uses_flat_ |= used.access().space == ir::AddressSpace::Generic;
  uses_ds_ |= used.access().space == ir::AddressSpace::Local;
}

// A uniform node goes to the scalar unit if that has an instruction for it and holds all of its operands.
Bank Selector::choose_bank(NodeId id) {
  const Node& root = node(id);
  note_needs(id);
  if (root.op == Op::SextInreg) fold_sign_extension(root);
  if (root.op == Op::Word || root.op == Op::Second) return bank_of(root.operands[0]);
  if (root.op == node::ToScalar || root.has(dag::kUniform)) return kScalar;
  if (is_matrix_product(root)) return sum_bank_ ? *sum_bank_ : sum_bank_.emplace(choose_sum_bank());
  if (root.op == node::AssemblyAccumulatorOutput) return kAccumulator;
  if (root.op == Op::Join &&
      std::ranges::all_of(root.inputs(), [&](NodeId part) { return bank_of(part) == kAccumulator; })) {
    return kAccumulator;
  }
  if (root.divergent) return kVector;
  if (root.op == Op::Load) {
    return suits_scalar_cache(root) && root.access().bytes >= 4 && root.access().alignment() >= 4 ? kScalar : kVector;
  }
  if (root.num_operands == 0) return kScalar;
  if (!has_scalar_form(root)) return kVector;
  // A uniform lane mask sets scc in one instruction.
  const auto is_at_hand = [&](NodeId operand) {
    return bank_of(operand) == kScalar || (type_of(operand) == Type::I1 && root.type != Type::I1);
  };
  return std::ranges::all_of(root.inputs(), is_at_hand) ? kScalar : kVector;
}

void Selector::fold_sign_extension(const Node& extension) {
  const std::optional<dag::Access> access = access_that_extends(*this, extension);
  if (!access) return;
  Node& load = graph_[extension.operands[0]];
  load.payload = access->payload();
  load.facts = extension.facts;
}

Operand Selector::register_for(const dag::Phi& phi, Bank bank) {
  if (phi.type != Type::I1) return function_->new_register(bank, phi.type == Type::I64 ? 2 : 1);
  return phi.divergent ? function_->new_register(kScalar, subtarget_.mask.words).with_modifiers(kLaneMaskPhi)
                       : function_->new_register(kScalar);
}

Operand Selector::boolean_for_phi(NodeId value, const Operand& result) {
  if (result.modifiers == kLaneMaskPhi) return mask(value);
  if (!in_vector(value)) return use(value);
  test(value);
  return emit(op::s_cselect_b32, {Operand::immediate(1), Operand::immediate(0)}).first;
}

// Sums that have left their last loop are read together where that costs no occupancy: one by one, each must be waited
// for.
Operand Selector::read_phi(const Operand& result) {
  const bool is_final_sum = result.bank == kAccumulator && function_->block(block_).loop == machine::kNoBlock;
  return is_final_sum && !subtarget_.has_unified_vgpr_file ? in_bank(kVector, result, result.words)
                                                           : result.with_modifiers(0);
}

Operand Selector::test(NodeId condition) {
  if (in_vector(condition)) {
    emit(subtarget_.mask.both, {use(condition), subtarget_.mask.exec});
    return kScc;
  }
  const Node* const user = std::exchange(root_, &node(condition));
  if (!select_condition(*this, *root_)) emit(op::s_cmp_lg_u32, {use(condition), Operand::immediate(0)});
  root_ = user;
  return kScc;
}

Operand Selector::mask(NodeId condition) {
  if (is_constant(condition)) return Operand::immediate(is_constant(condition, 0) ? 0 : ~0u);
  if (in_vector(condition)) return use(condition);
  return reuse(Derived::Mask, condition, [&] {
    test(condition);
    return emit(subtarget_.mask.select, {Operand::immediate(~0u), Operand::immediate(0)}).first;
  });
}

Operand Selector::in_vcc(Operand mask) {
  instrs().push_back(make_instr(machine::kCopy, {subtarget_.mask.vcc}, {mask}));
  info_->uses_vcc = true;
  return subtarget_.mask.vcc;
}

Operand Selector::branch_condition(NodeId condition) {
  const ir::PreparedFunction& prepared = graph_.function();
  const bool diverges =
      is_divergent(condition) && prepared.uniformity.is_divergent(prepared.function.terminator(block_));
  return diverges ? mask(condition) : test(condition);
}

Operand Selector::entry_register(uint32_t place) const {
  const EntryRegisters kernel = entry_registers(info_->inputs, subtarget_);
  const unsigned index = index_in_source(place);
  switch (source_of(place)) {
    case Source::ArgumentPointer: return kernel.argument_pointer;
    case Source::HiddenArgumentPointer: return convention::kHiddenArguments;
    case Source::DispatchPointer: return is_kernel() ? kernel.dispatch_pointer : convention::kDispatchPointer;
    case Source::QueuePointer: return is_kernel() ? kernel.queue_pointer : convention::kQueuePointer;
    case Source::DispatchId: return is_kernel() ? kernel.dispatch_id : convention::kDispatchId;
    case Source::GroupId: return is_kernel() ? kernel.group_id[index] : sgpr(convention::kFirstGroupId + index);
    case Source::ItemId: return is_kernel() ? vgpr(index) : convention::kItemIds;
    case Source::PreloadedWord: return kernel.preloaded.part(index);
    case Source::ScalarArgument: return sgpr(index);
    case Source::VectorArgument: return vgpr(index);
    case Source::StackBase: break;  // It is computed.
  }
  return {};
}

bool Selector::is_computed_at_entry(uint32_t place) const {
  const Source source = source_of(place);
  return source == Source::StackBase || (source == Source::GroupId && subtarget_.has_architected_group_ids);
}

Operand Selector::compute_at_entry(uint32_t place) {
  if (source_of(place) == Source::StackBase) {
    const unsigned shift = convention::stack_shift(subtarget_);
    return shift == 0 ? emit(op::s_mov_b32, {convention::kStackPointer}).first
                      : emit(op::s_lshr_b32, {convention::kStackPointer, Operand::immediate(shift)}).first;
  }
  switch (index_in_source(place)) {
    case 0: return emit(op::s_mov_b32, {kGroupIdX}).first;
    case 1: return emit(op::s_and_b32, {kGroupIdsYZ, Operand::immediate(0xffff)}).first;
    default: return emit(op::s_lshr_b32, {kGroupIdsYZ, Operand::immediate(16)}).first;
  }
}

void Selector::begin_function() {
  KernelInputs& inputs = info_->inputs;
  for (const AssemblyStatement& statement : info_->assembly) {
    uses_flat_ |= statement.has(Unit::Vmem);
    uses_ds_ |= statement.has(Unit::Ds);
  }
  for (const NodeId id : entry_values_) {
    const Node& used = node(id);
    const Source source = source_of(used.input().place);
    const unsigned axis = index_in_source(used.input().place);
    inputs.argument_pointer |= source == Source::ArgumentPointer;
    inputs.dispatch_pointer |= source == Source::DispatchPointer;
    inputs.queue_pointer |= source == Source::QueuePointer;
    inputs.dispatch_id |= source == Source::DispatchId;
    if (source == Source::GroupId) inputs.group_id[axis] = true;
    if (source == Source::ItemId) inputs.item_id_dimensions = std::max<uint8_t>(inputs.item_id_dimensions, axis + 1);
  }
  inputs.argument_pointer |= inputs.preloaded_words != 0;  // For the header that loads them.
  // Only the allocator will know whether anything spills, and by then every register has its place.
  inputs.scratch_descriptor = !subtarget_.uses_scratch_instructions;
  inputs.flat_scratch_init = (info_->has_calls || (uses_flat_ && !info_->frame.is_empty())) && subtarget_.has_flat &&
                             subtarget_.flat_scratch_setup != FlatScratchSetup::Architected;

  for (const NodeId id : entry_values_) {
    if (is_computed_at_entry(node(id).input().place)) continue;
    Operand place = entry_register(node(id).input().place);
    if (node(id).type == Type::I64) place.words = 2;
    values_[id].first = function_->new_register(place.bank, place.words);
    instrs().push_back(make_instr(machine::kArgument, {values_[id].first}, {place}));
  }
  function_->needs_stack = info_->has_calls || info_->frame.grows;
  if (function_->needs_stack && !is_kernel()) keep_return_address();
  for (const NodeId id : entry_values_) {
    const uint32_t place = node(id).input().place;
    if (is_computed_at_entry(place)) values_[id].first = compute_at_entry(place);
  }
  needs_lds_limit_ = subtarget_.ds_needs_m0 && (uses_ds_ || uses_flat_);
  if (needs_lds_limit_) set_lds_limit();
}

// Older GPUs check LDS addresses against m0.
void Selector::set_lds_limit() { instrs().push_back(make_instr(machine::kCopy, {kM0}, {Operand::immediate(~0u)})); }

void Selector::emit_return() {
  instrs().insert(instrs().end(), results_.begin(), results_.end());
  instrs().push_back(is_kernel() ? make_instr(op::s_endpgm, {}, {})
                                 : make_instr(op::s_setpc_b64, {}, {convention::kReturnAddress}));
}

bool Selector::select(const Node& root) {
  const NodeId first = root.operands[0];
  if (root.op == Op::Load && scalar()) {
    select_scalar_load(root);
  } else if (root.has(dag::kAccess) || root.op == Op::Fence) {
    return select_memory_access(root);
  } else if (root.op == Op::Result) {
    pass_value(vgpr(static_cast<unsigned>(root.payload)), first, results_);
  } else if (root.op == Op::SextInreg && node(first).op == Op::Load && node(first).access().sign_extends) {
    finish(use(first));
  } else if (root.type == Type::I1 && scalar() && is_comparison(root_id_)) {
    test(root_id_);
    finish(emit(op::s_cselect_b32, {Operand::immediate(1), Operand::immediate(0)}).first);
  } else if (!graph_.has_trait(root.op, dag::kCustom)) {
    return select_arithmetic(*this, root);
  } else if (root.op == node::ToScalar) {
    finish(in_bank(kScalar, use(first), 1));
  } else if (root.op == node::BufferAddress) {
    finish(Operand::immediate(0));  // Each access takes it apart.
  } else if (root.op == node::LoadToLds) {
    select_load_to_lds(root);
  } else if (root.op == node::LoadInstruction) {
    select_load_instruction(root);
  } else if (root.op == node::GlobalAddress) {
    finish(emit(op::p_global_address, {Operand::symbol(static_cast<uint32_t>(root.payload))}).first);
  } else if (root.op == node::CallArgument) {
    pass_value(entry_register(static_cast<uint32_t>(root.payload)), first, call_arguments_);
  } else if (root.op == node::Call) {
    select_call(root);
  } else if (root.op == node::StackTop) {
    finish(emit(op::p_stack_top, {}).first);
  } else if (root.op == node::MoveStackTop) {
    select_stack_move(first);
  } else if (root.op == node::Aperture) {
    const bool is_local = root.payload == uint64_t(ir::AddressSpace::Local);
    finish(emit(op::s_mov_b64, {is_local ? kSharedBase : kPrivateBase}).first.part(1));
  } else if (root.op == node::Ballot) {
    // A comparison leaves zeros for the lanes that were inactive then.
    const bool is_exact =
        is_comparison(first) && in_vector(first) && node(first).block == root.block && info_->assembly.empty();
    finish(is_exact ? use(first) : emit(subtarget_.mask.both, {mask(first), subtarget_.mask.exec}).first);
  } else if (root.op == node::InverseBallot) {
    finish(in_bank(kScalar, use(first), subtarget_.mask.words));
  } else if (!select_part_of_assembly(root)) {
    select_instruction(root);
  }
  return true;
}

void Selector::select_instruction(const Node& root) {
  auto payload = std::bit_cast<InstructionPayload>(root.payload);
  std::array<Operand, 4> sources;
  for (unsigned i = 0; i < root.num_operands; ++i) sources[i] = use(root.operands[i]);
  // Beside a scalar value, only m0 may choose the lane.
  const bool borrows_m0 = payload.opcode == op::v_writelane_b32 && subtarget_.constant_bus_width == 1 &&
                          !is_inline_constant(OperandType::B32, sources[0], subtarget_) &&
                          !is_inline_constant(OperandType::B32, sources[1], subtarget_);
  if (borrows_m0) {
    instrs().push_back(make_instr(machine::kCopy, {kM0}, {in_bank(kScalar, sources[1], 1)}));
    sources[1] = kM0;
  }
  if ((payload.opcode == op::v_mov_b32_dpp || row(payload.opcode).has(kPermutesRow)) &&
      std::exchange(payload.offset, 0) == kIgnoresOldValue) {
    sources[root.num_operands - 1] = tuple_in(kVector, std::array{Operand{}});
    info_->has_whole_lane_moves |= payload.opcode == op::v_mov_b32_dpp;
  }
  Instr instr = prepare(payload.opcode, std::span(sources).first(root.num_operands));
  if (is_matrix_product(root)) place_sum(root, instr);
  if (row(payload.opcode).has(kConverts) && subtarget_.has_sdwa && subtarget_.has_e32(payload.opcode))
    instr.encoding = kSdwa;
  if (root.op == node::CrossLaneInstruction && payload.opcode == op::v_mov_b32) instr.encoding = kDpp8;
  instr.offset = payload.offset;
  instr.controls = payload.controls;
  if (row(payload.opcode).has(kChoosesSigns) || row(payload.opcode).form == Form::Wmma) {
    instr.offset = 0;
    if (payload.offset & kFirstIsSigned) instr.source(0).modifiers = kNeg;
    if (payload.offset & kSecondIsSigned) instr.source(1).modifiers = kNeg;
    if (payload.offset & kSumIsHigh) instr.source(2).modifiers = kOpSel;
  }
  if (instr.encoding == kDpp8) instr.source(0) = in_bank(kVector, instr.source(0), 1);
  finish(emit(instr).first);
  if (borrows_m0 && subtarget_.ds_needs_m0) set_lds_limit();
}

}  // namespace gcnisel::amdgpu
