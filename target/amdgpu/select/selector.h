// Instruction selection for AMD GPUs. The rules do the arithmetic; this class adds banks, operands and memory.
//
// A node's bank is kScalar or kVector, or kAccumulator for some matrix sums and outputs of assembly. A boolean in the
// first is 0 or 1 in a register; one in the second is a lane mask.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "ir/hash_map.h"
#include "isel/select/selector.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/lower/nodes.h"

namespace gcnisel::amdgpu {

class Selector final : public isel::Selector, public Features {
 public:
  using NodeId = dag::NodeId;

  Selector(dag::Graph& graph, const Subtarget& subtarget);

  // Also finds what a kernel needs in registers at its entry.
  absl::Status run(machine::Function& function, FunctionInfo& info);

  // For rules.
  bool scalar() const { return bank_of(root_id_) == kScalar; }
  bool vector() const { return !scalar(); }
  bool in_vector(NodeId id) const { return bank_of(id) != kScalar; }
  bool fits_bus(NodeId a, NodeId b, NodeId c) const;
  bool has_clean_high_half(NodeId id) const;
  bool is_extended_half(NodeId id) const;
  bool needs_no_gathering(NodeId id);
  bool is_lone_field(NodeId id) const;
  static Operand first_word(Operand tuple) { return tuple.part(0); }
  Operand test(NodeId condition);
  Operand mask(NodeId condition);
  Operand in_vcc(Operand mask);
  Operand source(NodeId id);
  Operand packed(NodeId id);
  Operand packed_bits(NodeId id) { return is_constant(id) ? in_bank(kScalar, use(id), node(id).num_words()) : use(id); }
  Operand mixed(NodeId id);

  // For modifiers.h.
  std::optional<Operand> inline_constant(OperandType type, uint64_t bits) const;
  Operand lane_pair(NodeId pair, NodeId low, NodeId high);  // In the bank of `pair`. `high` may be kNoNode.

 private:
  struct Address {
    Form form = Form::Absent;
    Operand vector = {}, scalar = {}, resource = {};
    int32_t offset = 0;
    uint32_t controls = 0;
  };

  // A register that is worth using again soon after it was made.
  struct Recent {
    uint64_t key = 0;
    uint64_t block = 0;  // Counted through all functions, from 1.
    uint32_t position = 0;
    Operand value;
  };
  enum class Derived : uint8_t { ScalarCopy, VectorCopy, Constant, WideConstant, Mask, Resource, LanePair };

  // selector.cc
  machine::Bank choose_bank(NodeId id) override;
  void note_needs(NodeId id);
  bool has_scalar_form(const dag::Node& node) const;
  void fold_sign_extension(const dag::Node& extension);
  Operand register_for(const dag::Phi& phi, machine::Bank bank) override;
  Operand boolean_for_phi(NodeId value, const Operand& result) override;
  Operand read_phi(const Operand& result) override;
  void begin_function() override;
  Operand entry_register(uint32_t place) const;
  bool is_computed_at_entry(uint32_t place) const;
  Operand compute_at_entry(uint32_t place);
  bool select(const dag::Node& node) override;
  void select_instruction(const dag::Node& node);
  Operand branch_condition(NodeId condition) override;
  void emit_return() override;
  bool is_kernel() const { return graph_.function().function.signature.is_kernel; }
  void set_lds_limit();

  // calls.cc
  void keep_return_address();
  void pass_value(Operand place, NodeId id, std::vector<machine::Instr>& run);
  void select_call(const dag::Node& call);
  void select_stack_move(NodeId address);

  // operands.cc
  void constrain(machine::Instr& instr) override;
  void share_constant_bus(machine::Instr& instr, std::span<const bool> is_literal);
  Operand scalar_constant(uint64_t bits, unsigned words);
  Operand wide_constant(uint64_t bits) override { return scalar_constant(bits, 2); }
  void copy_word(Operand result, Operand source) override;
  Operand in_bank(machine::Bank bank, Operand value, unsigned words);
  // After so many instructions without a use, keeping a value costs more than making it again.
  static constexpr size_t reach_of(Derived kind) {
    return kind == Derived::VectorCopy ? 48 : kind == Derived::WideConstant ? 1024 : 256;
  }
  // Gives the register that was last made for this key in this block, if that is within reach. An instruction that will
  // move up can't use it, since it may be made too late.
  template <typename Make>
  Operand reuse(Derived kind, uint64_t key, const Make& make) {
    if (is_out_of_order()) return make();
    Recent& recent = recent_[size_t(kind)][(key * 0x9e3779b97f4a7c15) >> 58];
    if (recent.key != key || recent.block != first_block_ + block_ ||
        instrs().size() - recent.position > reach_of(kind)) {
      const Operand value = make();
      recent = {key, first_block_ + block_, 0, value};
    }
    recent.position = static_cast<uint32_t>(instrs().size());
    return recent.value;
  }

  // inline_assembly.cc
  bool select_part_of_assembly(const dag::Node& root);
  void select_assembly(size_t index);
  Operand slot_contents(const AssemblyStatement& statement, size_t index);

  // addresses.cc
  Address match_address(const dag::Node& access);
  Address match_scalar_address(NodeId address, unsigned reach);
  Address match_lds_address(NodeId address, unsigned pair_element);
  Address match_global_address(NodeId address, bool may_fold_offset = true);
  Address match_flat_address(NodeId address);
  Address match_private_address(NodeId address);
  Operand negation(NodeId difference);

  // matrices.cc
  static bool is_matrix_product(const dag::Node& node);
  unsigned count_sum_words() const;
  machine::Bank choose_sum_bank() const;
  bool is_zero(NodeId id) const;
  void place_sum(const dag::Node& product, machine::Instr& instr);

  // buffers.cc
  Address match_buffer_address(NodeId address, bool may_fold_offset);
  void select_load_to_lds(const dag::Node& load);

  // memory.cc
  void select_scalar_load(const dag::Node& load);
  void select_load_instruction(const dag::Node& load);
  bool select_memory_access(const dag::Node& node);
  uint16_t memory_opcode(const dag::Node& node, Form form, bool is_high_half) const;
  NodeId high_half_in(NodeId id) const;
  void describe_access(machine::Instr& instr, const dag::Node& node, unsigned offset = 0) const;

  FunctionInfo* info_ = nullptr;
  std::optional<machine::Bank> sum_bank_;  // Chosen at the function's first matrix product.
  std::array<std::array<Recent, 64>, 7> recent_;
  uint64_t first_block_ = 0, next_first_block_ = 1;
  // Choosing banks finds these too.
  std::vector<NodeId> entry_values_;
  bool uses_flat_ = false, uses_ds_ = false;
  HashMap<NodeId, std::pair<machine::BlockId, Operand>> negations_;  // By the node that is negated.
  HashMap<machine::BlockId, absl::InlinedVector<std::pair<uint64_t, Operand>, 4>> loop_constants_;  // By header.
  std::vector<machine::Instr> results_;
  std::vector<machine::Instr> call_arguments_;  // Of the call that comes next.
  bool needs_lds_limit_ = false;
  std::vector<NodeId> assembly_inputs_;    // Of the statement that comes next,
  std::vector<Operand> assembly_outputs_;  // and of the last one.
  std::array<std::vector<uint16_t>, kNumForms> memory_opcodes_;
};

// Of 8 or 16 bytes in LDS: the size of each half, if its alignment calls for an instruction with two addresses.
inline unsigned pair_element_of(const dag::Access& access) {
  return access.space == ir::AddressSpace::Local && access.bytes >= 8 && access.alignment() < access.bytes
             ? access.bytes / 2
             : 0;
}

// The rule sets of rules/.
bool select_arithmetic(Selector& cx, const dag::Node& root);
bool select_condition(Selector& cx, const dag::Node& root);
extern const std::span<const dag::RuleInfo> select_arithmetic_rules, select_condition_rules;

}  // namespace gcnisel::amdgpu
