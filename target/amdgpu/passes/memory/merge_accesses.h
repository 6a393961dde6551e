// Merges loads, and stores, that have the same address operands and neighbouring offsets into wider ones, and pairs
// the remaining accesses of LDS into ds_read2 and ds_write2.
//
// Needs:    SSA form, before copies are folded: no load's result is a part of a larger tuple.
// Promises: a merged load stands where its first part stood, and a merged store where its last did; neither passes an
//           access that it may alias. Ordered accesses stay as they are. Only a scalar load reads bytes that nobody
//           asked for, and only between bytes that somebody did.
// Cost:     each access looks at a bounded number of its neighbours; one more walk renames the loaded words.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/machine/edits.h"
#include "isel/machine/function.h"
#include "target/amdgpu/passes/memory/access.h"

namespace gcnisel::amdgpu {

class AccessMerger {
 public:
  explicit AccessMerger(const Subtarget& subtarget) : subtarget_(subtarget) {}

  // `widest_scalar_load` is in words.
  void run(machine::Function& function, unsigned widest_scalar_load);

 private:
  // Members of the group that become one stretch of memory.
  struct Run {
    std::span<Access* const> members;
    int64_t begin = 0;
    unsigned words = 0;
    uint8_t align_log2 = 0;
  };
  void merge_block();
  void merge_around(size_t index);
  bool gather_group(size_t index);
  Run longest_run(std::span<Access* const> members, int64_t group_end) const;
  void pair_runs(unsigned words);
  machine::Operand add_to_address(machine::Operand address, int64_t amount, uint32_t position);
  Access& anchor_of(std::span<const Run> runs) const;
  machine::Instr& merge(std::span<const Run> runs, unsigned opcode);
  void take_from(const Run& run, machine::Operand tuple);
  machine::Operand gather(const Run& run, uint32_t position);
  void rename_loaded_words();

  const Subtarget& subtarget_;
  machine::Function* function_ = nullptr;
  int64_t widest_scalar_load_ = 0;
  machine::Block* block_ = nullptr;
  std::vector<Access> accesses_;
  std::vector<Access*> group_;
  std::vector<const Access*> obstacles_;
  std::vector<Run> runs_;
  std::vector<Run> unpaired_;
  machine::Edits edits_;
  std::vector<machine::Word> new_names_;  // By word, and empty until a load is merged.
};

}  // namespace gcnisel::amdgpu
