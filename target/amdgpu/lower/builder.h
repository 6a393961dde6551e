// The target's part of building the DAG: the ABI, the places of variables, address spaces and intrinsics.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "dag/build/builder.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/lower/nodes.h"

namespace gcnisel::amdgpu {

class Builder final : public dag::Builder {
 public:
  Builder(dag::Graph& graph, dag::Rewriter& rewriter, const Subtarget& subtarget)
      : dag::Builder(graph, rewriter), subtarget_(subtarget) {}

  // Also finds the function's LDS, its frame, and whether it reads hidden arguments.
  absl::Status build(const ir::Module& module, const ir::PreparedFunction& function, FunctionInfo& info);

 private:
  using NodeId = dag::NodeId;

  // builder.cc
  void survey();
  void lay_out_lds();
  NodeId global_address(ir::GlobalId global) override;
  NodeId stack_address(ir::StackSlot slot) override;
  NodeId cast_address(NodeId address, ir::AddressSpace from, ir::AddressSpace to) override;
  unsigned widest_access(const dag::Access& access) override;
  bool saturates() const override { return subtarget_.has(op::v_add_i32); }
  bool packs(ir::Type element) const override {
    return element == ir::kF32 ? subtarget_.has_packed_f32
                               : (element == ir::kF16 || element == ir::kI16) && subtarget_.has_packed_16_bit;
  }
  bool is_kernel() const { return function().signature.is_kernel; }
  NodeId entry_value(dag::Type type, dag::Input input);
  NodeId frame_address(uint64_t offset);
  NodeId hidden_arguments();
  NodeId aperture(ir::AddressSpace space);
  NodeId item_id(unsigned dimension);
  bool require_flat();

  // arguments.cc
  void lower_arguments() override;
  void lower_return(ir::ValueId ret) override;
  void lower_kernel_arguments();
  void lower_function_arguments();
  unsigned registers_for(ir::Type leaf) const;
  unsigned count_registers(ir::Type type) const;
  void append_from_registers(ir::Type leaf, std::span<const NodeId> registers, dag::Scalars& out);
  void append_registers(ir::Type leaf, std::span<const dag::Scalar> lanes, ir::Extension extension, dag::Words& out);

  // intrinsics.cc
  bool lower_target_intrinsic(ir::ValueId call) override;
  bool lower_launch_value(ir::ValueId call);
  bool lower_effect(ir::ValueId call);
  bool lower_cross_lane(ir::ValueId call);
  bool lower_float_instruction(ir::ValueId call);
  bool lower_integer_instruction(ir::ValueId call);
  bool lower_plain_instruction(ir::ValueId call);
  NodeId lane_comparison(ir::ValueId call);
  bool require(Opcode opcode);
  NodeId instruction(dag::Op kind, InstructionPayload payload, std::span<const NodeId> operands);
  uint64_t immediate(ir::ValueId call, size_t index) const { return function()[function().operand(call, index)].bits; }

  const Subtarget& subtarget_;
  FunctionInfo* info_ = nullptr;
  std::vector<ir::GlobalId> lds_variables_;
  std::vector<uint32_t> lds_addresses_;  // By global; only those of lds_variables_ are set.
  uint64_t frame_bytes_ = 0;
  uint64_t hidden_offset_ = 0;
  unsigned item_dimensions_ = 1;
  NodeId result_address_ = dag::kNoNode;  // Where a result goes that is too large for the registers.
};

}  // namespace gcnisel::amdgpu
