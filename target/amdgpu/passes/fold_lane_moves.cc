#include "target/amdgpu/passes/fold_lane_moves.h"

#include <algorithm>
#include <utility>

#include "ir/hash_map.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

bool takes_lane_move(const Instr& instr, const Subtarget& subtarget) {
  const Row& facts = row(instr.opcode);
  if (!facts.has(kTakesDpp) || !subtarget.has_e32(instr.opcode) || instr.encoding != kGeneral || instr.controls != 0 ||
      instr.opcode == op::v_mov_b32_dpp || instr.num_results != 1 || instr.num_sources() > 2 ||
      info(instr.opcode).tied_source >= 0) {
    return false;
  }
  const auto is_whole_vector = [](const Operand& operand) {
    return operand.is_virtual(kVector) && (operand.modifiers & ~(kNeg | kAbs)) == 0;
  };
  return std::ranges::none_of(facts.types, is_16_bit) && is_whole_vector(instr.result()) &&
         std::ranges::all_of(instr.sources(), is_whole_vector);
}

// Only the first source can come from another lane.
bool bring_to_front(Instr& instr, unsigned source, const Subtarget& subtarget) {
  if (source == 0) return true;
  const uint16_t swapped = row(instr.opcode).swapped;
  if (swapped == 0 || !subtarget.has_e32(swapped)) return false;
  instr.opcode = swapped;
  std::swap(instr.source(0), instr.source(1));
  return true;
}

}  // namespace

void fold_lane_moves(machine::Function& function, const Subtarget& subtarget) {
  HashMap<machine::Word, const Instr*> moves;  // By result.
  for (machine::Block& block : function.blocks()) {
    moves.clear();
    for (Instr& instr : block.instrs) {
      if (instr.opcode == op::v_mov_b32_dpp && Dpp::of(instr.controls).writes_all_lanes())
        moves[instr.result().value] = &instr;
      if (info(instr.opcode).has(machine::kHasSideEffects)) moves.clear();  // It may change exec.
      if (moves.empty() || !takes_lane_move(instr, subtarget)) continue;
      for (unsigned i = 0; i < instr.num_sources(); ++i) {
        const auto move = moves.find(instr.source(i).value);
        if (move == moves.end() || !bring_to_front(instr, i, subtarget)) continue;
        instr.source(0) = move->second->source(0).with_modifiers(instr.source(0).modifiers);
        instr.encoding = kDpp;
        instr.controls = move->second->controls;
        break;
      }
    }
  }
}

}  // namespace gcnisel::amdgpu
