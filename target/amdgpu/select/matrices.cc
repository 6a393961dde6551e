// Where the sums of matrix products live.
//
// Ordinary vector registers are best where the GPU allows them, since arithmetic and addresses reach them without
// moves. The accumulators pay only by adding room: a wave that has a SIMD to itself may use them beside all 256.
#include <algorithm>
#include <bit>

#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/passes/registers/budget.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {

using dag::Node;
using dag::NodeId;

namespace {

// With fewer words of sums, the factors and addresses beside them usually fit the vector registers too.
constexpr unsigned kCrowdingSums = 160;

uint16_t opcode_of(const Node& instruction) { return std::bit_cast<InstructionPayload>(instruction.payload).opcode; }

}  // namespace

bool Selector::is_matrix_product(const Node& root) {
  return root.op == node::CrossLaneInstruction && is_matrix_form(row(opcode_of(root)).form);
}

// Of the block that has the most. A product that adds to another's result continues its sum.
unsigned Selector::count_sum_words() const {
  HashMap<machine::BlockId, unsigned> words;
  unsigned most = 0;
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const Node& product = node(id);
    if (!is_needed(product) || !is_matrix_product(product)) continue;
    const Node& addend = node(product.operands[addend_of(opcode_of(product))]);
    if (!is_matrix_product(addend) || addend.block != product.block)
      most = std::max(most, words[product.block] += product.num_words());
  }
  return most;
}

machine::Bank Selector::choose_sum_bank() const {
  if (subtarget_.addressable_agprs == 0) return kVector;
  if (!subtarget_.has_unified_vgpr_file) return kAccumulator;
  const RegisterBudget budget(subtarget_, graph_.function().function.signature, false);
  if (!is_kernel() || budget.vgprs() <= subtarget_.addressable_vgprs) return kVector;
  const unsigned sums = count_sum_words();
  return sums >= kCrowdingSums && sums <= subtarget_.usable_agprs() ? kAccumulator : kVector;
}

bool Selector::is_zero(NodeId id) const {
  return node(id).op == dag::Op::Join
             ? std::ranges::all_of(node(id).inputs(), [&](NodeId part) { return is_zero(part); })
             : is_constant(id, 0);
}

void Selector::place_sum(const Node& product, machine::Instr& instr) {
  const machine::Bank bank = bank_of(root_id_);
  Operand& addend = instr.source(info(instr.opcode).tied_source);
  const unsigned words = product.num_words();
  const bool takes_zero = info(instr.opcode).has(machine::kMayUntie) && !subtarget_.has_constant_addend_bug;
  addend = takes_zero && is_zero(product.operands[addend_of(instr.opcode)]) ? Operand::immediate(0)
                                                                            : in_bank(bank, addend, words);
  if (!instr.result().is_register(bank) || instr.result().words != words)
    instr.result() = function_->new_register(bank, words);
  for (unsigned i = 0; i < 2 && row(instr.opcode).form == Form::Wmma; ++i) {
    instr.source(i) = in_bank(kVector, instr.source(i), node(product.operands[i]).num_words());
  }
}

}  // namespace gcnisel::amdgpu
