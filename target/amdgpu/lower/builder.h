// The target's part of building the DAG: the ABI, the places of variables, address spaces and intrinsics.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "dag/build/builder.h"
#include "ir/hash_map.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/abi/kernel_entry.h"
#include "target/amdgpu/intrinsics/buffers.h"
#include "target/amdgpu/intrinsics/intrinsics.h"
#include "target/amdgpu/lower/module_calls.h"
#include "target/amdgpu/lower/nodes.h"

namespace gcnisel::amdgpu {

class Builder final : public dag::Builder {
 public:
  Builder(dag::Graph& graph, dag::Rewriter& rewriter, const Subtarget& subtarget)
      : dag::Builder(graph, rewriter), subtarget_(subtarget) {
    integers_.has_byte_permutation = subtarget.has(op::v_perm_b32);
  }

  // Also finds the function's LDS, its frame, and whether it reads hidden arguments. `id` is the function's own.
  absl::Status build(const ir::Module& module, const ModuleCalls& calls, ir::FunctionId id,
                     const ir::PreparedFunction& function, FunctionInfo& info);

 private:
  using NodeId = dag::NodeId;

  // builder.cc
  void survey();
  std::optional<uint32_t> given_lds_address(ir::GlobalId id) const;
  void lay_out_lds();
  NodeId global_address(ir::SymbolId id) override;
  NodeId cast_address(NodeId address, ir::AddressSpace from, ir::AddressSpace to) override;
  unsigned widest_access(const dag::Access& access) override;
  dag::NodeId round_to_bfloat(dag::NodeId value) override;
  bool saturates() const override { return subtarget_.has(op::v_add_i32); }
  bool packs(ir::Type element) const override {
    return element == ir::kF32 ? subtarget_.has_packed_f32
                               : (element == ir::kF16 || element == ir::kI16) && subtarget_.has_packed_16_bit;
  }
  bool is_kernel() const { return function().signature.is_kernel; }
  NodeId entry_value(dag::Type type, dag::Input input);
  NodeId hidden_arguments();
  NodeId aperture(ir::AddressSpace space);
  NodeId item_id(unsigned dimension);
  bool require_flat();

  // stack.cc
  NodeId frame_address(uint64_t offset);
  NodeId stack_address(ir::StackSlot slot) override;
  NodeId stack_top();
  bool lower_stack_save(ir::ValueId call);
  bool lower_stack_restore(ir::ValueId call);

  // calls.cc
  class OutgoingArguments;
  void lower_call(ir::ValueId call) override;
  void pass_argument(const ir::Parameter& parameter, ir::ValueId argument, OutgoingArguments& outgoing);
  void copy_argument(NodeId to, NodeId from, uint64_t size, uint32_t alignment);
  void pass_implicit_inputs(ImplicitInputs needs, OutgoingArguments& outgoing);
  NodeId packed_item_ids(ImplicitInputs needs);
  void check_is_passed(uint32_t place);

  // arguments.cc
  void lower_arguments() override;
  void lower_return(ir::ValueId ret) override;
  KernelInputs possible_user_inputs() const;
  dag::Scalars preloaded_argument(ir::Type type, ArgumentLayout::Slot slot, uint8_t value_bits);
  void lower_kernel_arguments();
  void lower_function_arguments();
  NodeId aligned_copy(const ir::Parameter& parameter, NodeId copy);
  uint32_t alignment_of_copy(const ir::Parameter& parameter) const;
  dag::Words to_registers(const ir::Parameter& parameter, std::span<const dag::Scalar> value);
  unsigned registers_for(ir::Type leaf) const;
  unsigned count_registers(ir::Type type) const;
  void append_from_registers(ir::Type leaf, std::span<const NodeId> registers, dag::Scalars& out);
  void append_registers(ir::Type leaf, std::span<const dag::Scalar> lanes, ir::Extension extension, dag::Words& out);

  // inline_assembly.cc
  AssemblyInput assembly_input(ir::ValueId value);
  absl::Status add_assembly(ir::ValueId call, std::string_view text, std::string_view constraints,
                            std::span<const ir::ValueId> arguments);
  bool lower_assembly(ir::ValueId call);
  bool lower_as_text(ir::ValueId call, std::string_view text, std::string_view constraints);
  bool lower_program_counter(ir::ValueId call);
  bool lower_read_register(ir::ValueId call);
  bool lower_rounding_mode(ir::ValueId call);
  bool lower_global_sync(ir::ValueId call);

  // intrinsics.cc. A function that lowers a call returns false if it has no form for the call's types.
  struct Lowering;
  bool lower_target_intrinsic(ir::ValueId call) override;
  bool lower_generic_intrinsic(ir::ValueId call);
  bool lower_instruction(ir::ValueId call, std::span<const Opcode> choices);
  bool lower_launch_value(ir::ValueId call);
  bool lower_trap_by_message(ir::ValueId call);
  bool lower_cycle_counter(ir::ValueId call);
  bool lower_wave_barrier(ir::ValueId call);
  bool lower_scheduling_barrier(ir::ValueId call);
  bool lower_group_wish(ir::ValueId call);
  bool lower_steady_clock(ir::ValueId call);
  bool lower_effect(ir::ValueId call, Opcode opcode, std::optional<uint32_t> argument = {}, uint32_t controls = 0);
  bool require(Opcode opcode);
  NodeId instruction(dag::Op kind, InstructionPayload payload, std::span<const NodeId> operands);
  NodeId whole_operand(ir::ValueId call, size_t index) { return whole(function().operand(call, index)); }
  void define_whole(ir::ValueId call, NodeId result);
  uint64_t immediate(ir::ValueId call, size_t index) const { return function()[function().operand(call, index)].bits; }
  Amdgcn amdgcn(ir::ValueId call) const { return amdgcn_of(function()[call]); }

  // lanes.cc
  dag::Words words_of(ir::ValueId call, size_t index) { return words(function().operand(call, index)); }
  NodeId lane_comparison(ir::ValueId call);
  bool lower_ballot(ir::ValueId call);
  bool lower_inverse_ballot(ir::ValueId call);
  bool lower_read_lane(ir::ValueId call);
  bool lower_write_lane(ir::ValueId call);
  bool lower_count_lanes(ir::ValueId call);
  bool lower_dpp8(ir::ValueId call);
  bool lower_row_permutation(ir::ValueId call);
  bool lower_half_exchange(ir::ValueId call);
  uint16_t use_of_old_value(ir::ValueId call, bool writes_all_lanes) const;
  bool lower_dpp(ir::ValueId call);

  // matrices.cc
  NodeId chosen_factor(ir::ValueId call, size_t index);
  bool lower_wave_product(ir::ValueId call, Opcode opcode);
  template <Opcode kOpcode>
  bool lower_wave_product(ir::ValueId call) {
    return lower_wave_product(call, kOpcode);
  }
  bool lower_signed_dot(ir::ValueId call);
  bool lower_scaled_product(ir::ValueId call);
  bool lower_transposing_load(ir::ValueId call, Opcode opcode);
  template <Opcode kOpcode>
  bool lower_transposing_load(ir::ValueId call) {
    return lower_transposing_load(call, kOpcode);
  }
  bool lower_lane_swap(ir::ValueId call);
  bool lower_fp8_extension(ir::ValueId call);

  // buffers.cc
  bool lower_make_buffer(ir::ValueId call);
  bool lower_buffer_access(ir::ValueId call);
  bool lower_load_to_lds(ir::ValueId call);
  NodeId buffer_address(ir::ValueId call, const BufferCall& places);
  NodeId offset_address(NodeId address, uint64_t offset) override;
  uint32_t cache_controls(uint64_t cache_bits) const;
  void require_buffer_atomic(ir::AtomicOp op, ir::Type type);

  // arithmetic.cc
  enum FloatTypes : uint8_t { kOnlyFloat = 0, kHalf = 1, kDouble = 2 };  // Beside float.
  std::optional<dag::Node> float_node(ir::ValueId call, dag::Op op, unsigned types);
  bool lower_float_node(ir::ValueId call, dag::Op op, unsigned types);
  bool lower_frexp_exponent(ir::ValueId call);
  bool lower_clamped_rsq(ir::ValueId call);
  bool lower_class(ir::ValueId call);
  bool lower_div_scale(ir::ValueId call);
  bool lower_fast_division(ir::ValueId call);
  bool lower_mad(ir::ValueId call);
  bool lower_narrow_product(ir::ValueId call);

  const Subtarget& subtarget_;
  const ModuleCalls* calls_ = nullptr;
  ImplicitInputs passed_inputs_ = 0;  // By the callers of a function that is no kernel.
  bool shares_lds_ = false;           // With functions that are called: see ModuleCalls.
  FunctionInfo* info_ = nullptr;
  HashMap<uint32_t, NodeId> entry_values_;  // By place.
  std::vector<ir::GlobalId> lds_variables_;
  std::vector<uint32_t> lds_addresses_;  // By global; only those of lds_variables_ are set.
  uint64_t hidden_offset_ = 0;
  unsigned item_dimensions_ = 1;
  bool sees_private_memory_ = false;      // Its own, or a caller's.
  NodeId result_address_ = dag::kNoNode;  // Where a result goes that is too large for the registers.
};

}  // namespace gcnisel::amdgpu
