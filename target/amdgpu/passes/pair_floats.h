// Does two float operations in one packed instruction, where their sources lie in pairs of registers or are free to.
//
//   x:y = load                      x:y = load
//   s = v_fma_f32 x, k, a     ->    s:t = v_pk_fma_f32 x:y, k:k, a:b
//   t = v_fma_f32 y, k, b
//
// Here x and y are neighbours already, k serves both lanes, and a and b belong to no tuple, so they can become one.
// From then on s and t are neighbours too, which draws their users together in turn.
//
// Needs:    SSA form without dead code.
// Promises: a pair stands where one of its two stood. It adds copies, which fold-copies removes as a rule.
// Cost:     two walks and a bounded look back from each operation, and only on GPUs that have these instructions.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isel/machine/edits.h"
#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

class FloatPairer {
 public:
  explicit FloatPairer(const Subtarget& subtarget) : subtarget_(subtarget) {}

  void run(machine::Function& function);

 private:
  static constexpr machine::Word kNoWord = ~machine::Word{0};

  struct WordState {
    machine::Word twin = kNoWord;  // The word of a pair that has this one's value, in `twin_block` or everywhere.
    machine::BlockId twin_block = machine::kNoBlock;
    bool is_high = false;  // In that pair.
    bool is_in_tuple = false;
    uint32_t defined_at = 0;  // Counted through the function.
    bool is_used = false;     // So far.
  };
  // An operation as the packed instruction would do it, in one lane.
  struct Lane {
    uint16_t opcode;
    uint32_t index;  // In the block.
    machine::Operand result;
    std::array<machine::Operand, 3> sources;
  };

  void note_tuples(const machine::Instr& instr);
  void pair_within(machine::BlockId block);
  static std::optional<Lane> lane_of(const machine::Instr& instr, uint32_t index);
  bool has_twin(machine::Word word) const;
  std::optional<unsigned> affinity(const machine::Operand& low, const machine::Operand& high) const;
  std::optional<unsigned> affinity(const Lane& first, const Lane& second) const;
  bool may_rise_to(const Lane& lane, uint32_t index) const;
  bool try_to_pair(Lane lane);
  machine::Operand gather(const machine::Operand& low, const machine::Operand& high, uint32_t index);
  void join(const Lane& first, const Lane& second, uint32_t index);

  const Subtarget& subtarget_;
  machine::Function* function_ = nullptr;
  machine::BlockId block_ = 0;
  uint32_t block_start_ = 0;
  std::vector<WordState> words_;
  std::vector<Lane> single_;  // The last operations that have found no partner.
  machine::Edits edits_;
};

}  // namespace gcnisel::amdgpu
