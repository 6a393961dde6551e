// Gives the wave its own edges, and the exec masks that let it stand in for all of its lanes.
//
// A block at which lanes may wait gets a gate in front, which sets exec to them: to a saved exec where all the lanes of
// a dominator reunite, to the rest of them for an `else`, and otherwise to a mask that its edges have filled.
//
//   A: branch m, B, C        A:     saved = exec; exec &= m; if no lanes, go to the gate of C
//   B: jump D                B:     ...
//   C: jump D                gate:  exec = saved & ~exec; if no lanes, go to the gate of D
//   D:                       C:     ...
//                            gate:  exec = saved
//                            D:
//
// In a crowded function there are no such masks. An edge writes its target's number into one vector register, by
// p_wait_at, and a gate's p_gather sets exec to the lanes that hold its own.
//
// Needs:    SSA form as selection leaves it. A kBranch tests scc or a lane mask, and its first target is the
//           next block.
// Promises: exec is not zero in any block that lanes pass through, and changes only at the end of one with two
//           successors, or in a gate. Scalar phis follow the wave's edges, of which only those that skip code for lack
//           of lanes are critical.
// Cost:     that of WavePlan, and for each mask or scalar phi of a gate, the blocks from its anchor to it.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/passes/control/wave_plan.h"

namespace gcnisel::amdgpu {

// Marks the result of a phi as a lane mask, whose bits come from the edges that their own lanes took.
inline constexpr uint8_t kLaneMaskPhi = 0x80;

class Linearizer {
 public:
  explicit Linearizer(const Subtarget& subtarget) : mask_(subtarget.mask) {}

  void run(machine::Function& function);

 private:
  using BlockId = machine::BlockId;
  using Operand = machine::Operand;

  // Indices into states_ are the blocks' ids from before the pass. The ids that a state holds are current.
  struct State {
    BlockId self = machine::kNoBlock;
    BlockId gate = machine::kNoBlock;
    BlockId skip = machine::kNoBlock;  // Where its gate goes when no lane waits.
    std::array<BlockId, 2> targets{};  // Of its branch, for the wave.
    BlockId same_exec_as = 0;          // An old id.
    bool has_other_arrivals = false;   // The wave can reach its gate with another exec than that of the `then` side.
    machine::Instr branch;
    Operand saved_exec;
    Operand waiting_lanes;
  };

  // How an assignment changes a variable.
  enum class Update : uint8_t { Replace, MergeActiveLanes, AddActiveLanes };
  struct Assignment {
    BlockId block;
    Operand value;  // With AddActiveLanes: the lanes to leave out, if any.
  };

  void route_wave();
  BlockId edge_block_to(BlockId target, BlockId from);
  void put_in_order();
  bool is_else(BlockId block) const;
  BlockId block_on_edge(BlockId from, BlockId to) const;
  void fill_gate(BlockId block);
  void number_waiting_lanes(BlockId block);
  Operand trace_variable(BlockId block, Update update, unsigned words);
  Operand in_register(Operand value, BlockId start, unsigned words);
  Operand value_on_entry(BlockId block, BlockId start, unsigned words);
  Operand apply(Update update, BlockId block, Operand old_value, Operand value);
  Operand emit(BlockId block, uint16_t opcode, Operand a, Operand b);
  void end_blocks(BlockId block);

  const LaneMask& mask_;
  machine::Function* function_ = nullptr;
  WavePlan plan_;
  std::vector<State> states_;
  std::vector<std::pair<BlockId, BlockId>> edge_blocks_;  // The old block before whose gate each stands, and itself.
  std::vector<BlockId> order_;                            // The old ids, by the new.
  std::vector<BlockId> new_ids_;
  std::vector<Assignment> assignments_;
  std::vector<Operand> values_;  // Of the variable being traced, at the end of each block.
  Operand zero_;
  Operand all_lanes_;  // Of a crowded function: exec at its entry.
  std::vector<std::pair<BlockId, machine::Phi>> open_loops_;
};

}  // namespace gcnisel::amdgpu
