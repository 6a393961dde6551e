// Turns a legal graph into machine instructions in SSA form. A target derives from it to add its rules.
//
// Nodes are selected in order. But most pairs of words are only taken apart again, and most sums and shifts that make
// addresses vanish in the accesses' address modes. So those are *deferred*: one is selected only if a later node turns
// out to need its value, and its instructions then go before those of that node, or at the end of its own block.
//
// Needs:    a graph whose uses have been counted.
// Promises: one block for each of the IR's, with equal lane and wave edges, ending in kJump, kBranch or a return. Any
//           other node that a pattern has absorbed leaves dead instructions behind.
// Cost:     a few walks to settle the phis' banks, and one to select.
#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "dag/queries.h"
#include "isel/machine/target_info.h"

namespace gcnisel::isel {

class Selector : public dag::Queries {
 public:
  using Operand = machine::Operand;
  struct Results {
    Operand first, second;
  };

  Selector(dag::Graph& graph, const machine::TargetInfo& target) : Queries(graph), target_(target) {}
  virtual ~Selector() = default;

  absl::Status run(machine::Function& function);

  // For rules.
  Operand use(dag::NodeId id) { return is_constant(id) ? constant_operand(node(id)) : value_of(id); }
  Operand low_word(dag::NodeId id) { return word_of(id, 0); }
  Operand high_word(dag::NodeId id) { return word_of(id, 1); }
  Operand tuple(Operand low, Operand high) { return tuple_in(bank_of(root_id_), std::array{low, high}); }
  Results emit(uint16_t opcode, std::initializer_list<Operand> sources, uint64_t controls = 0);
  void finish(Operand value, Operand second = {}) { values_[root_id_] = {value, second}; }

 protected:
  // The bank that a node's value is best made in, given those of its operands. Later banks win at a phi.
  virtual machine::Bank choose_bank(dag::NodeId id) = 0;
  virtual Operand register_for(const dag::Phi& phi, machine::Bank bank) = 0;
  virtual Operand boolean_for_phi(dag::NodeId value, const Operand& result) = 0;
  virtual Operand read_phi(const Operand& result) = 0;
  virtual Operand wide_constant(uint64_t bits) = 0;  // One that no immediate can express.
  virtual void copy_word(Operand result, Operand source) = 0;
  virtual void begin_function() = 0;
  virtual bool select(const dag::Node& node) = 0;
  virtual Operand branch_condition(dag::NodeId condition) = 0;
  virtual void emit_return() = 0;
  // Moves the sources to where the instruction can read them.
  virtual void constrain(machine::Instr& instr) = 0;

  machine::Bank bank_of(dag::NodeId id) const { return banks_[id]; }
  unsigned words_of(const machine::OperandInfo& operand) const {
    return operand.is_lane_mask ? lane_mask_words_ : operand.words;
  }
  Operand word_of(dag::NodeId id, unsigned index);
  Operand tuple_in(machine::Bank bank, std::span<const Operand> words);
  Operand copy_to(machine::Bank bank, Operand source, unsigned words);
  // An instruction with new registers for its results. It is not emitted yet.
  machine::Instr prepare(uint16_t opcode, std::span<const Operand> sources);
  Results emit(machine::Instr instr) { return emit_in_place(instr); }
  std::vector<machine::Instr>& instrs() { return function_->block(block_).instrs; }
  // Whether the instructions that are made now will move before some that were made earlier.
  bool is_out_of_order() const { return is_out_of_order_; }

  const machine::TargetInfo& target_;
  machine::Function* function_ = nullptr;
  machine::BlockId block_ = 0;  // Where instructions go. Its branch comes only after all its nodes.
  dag::NodeId root_id_ = 0;
  unsigned lane_mask_words_ = 0;  // A target that has lane masks sets it for each function.
  std::vector<Results> values_;   // By node.

 private:
  Operand value_of(dag::NodeId id) {
    if (deferred_depths_[id] != 0) catch_up(id);
    return values_[id].first;
  }
  Operand constant_operand(const dag::Node& constant);
  bool defer(dag::NodeId id);
  void catch_up(dag::NodeId id);
  void select_node(dag::NodeId id);
  // These give the instructions between them the root's origin, if there is a trace.
  void begin_root(dag::NodeId id);
  void end_root();

  Results emit_in_place(machine::Instr& instr);

  void make_blocks();
  bool choose_banks();
  void make_phis();
  bool is_bare_else();
  void pass_phi_input(const dag::Node& node);
  bool select_structure(const dag::Node& node);
  void end_block(machine::BlockId block);

  struct PhiState {
    machine::Bank bank = 0;
    Operand result;
    uint32_t first_in_block = 0;  // In its block's phis.
    uint32_t inputs_seen = 0;
    bool is_live = false;
  };

  std::vector<machine::Bank> banks_;      // By node.
  std::vector<uint8_t> deferred_depths_;  // By node: 0, or one more than that of its deepest operand.
  size_t first_of_root_ = 0;              // In its block's instructions.
  bool is_out_of_order_ = false;
  absl::Status status_;
  std::vector<PhiState> phis_;
  std::vector<dag::NodeId> branches_;  // By block.
};

}  // namespace gcnisel::isel
