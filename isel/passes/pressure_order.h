// Reorders a block so that fewer words of one bank are live at once.
//
// Stores, side effects and whatever touches a special register keep their order. Everything else is computed when it
// is first needed, longest chain first, or earlier if that frees a register. The new order is kept only if it is
// better.
//
// That finishes one long sum before it starts the next, so all the factors that the sums share stay alive throughout. A
// block that adds to several tuples, as tiled matrix products do, is therefore also tried *in step*: each sum's first
// term, then each one's second, and so on.
//
// Needs:    SSA form, and the bank's liveness.
// Promises: liveness between blocks stays as it is.
// Cost:     a few walks over the block.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/target_info.h"
#include "isel/passes/liveness.h"

namespace gcnisel::isel {

class PressureOrder {
 public:
  void start(machine::Function& function, const machine::TargetInfo& target, const Liveness& liveness,
             machine::Bank bank);

  // Once for each block. Returns its pressure in the order that it has afterwards, which changes only to get below
  // `to_beat`.
  unsigned reorder(machine::BlockId block, unsigned to_beat);

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};

  struct WordState {
    uint32_t survey = 0;  // The one that found the rest.
    uint32_t definition = kNone;
    uint32_t uses_left = 0;
    uint32_t users = 0;  // The indices of the users that are left, xored: the last one's, in the end.
    bool lives_on = false;
  };
  struct Item {
    uint32_t first_read = 0, end_of_reads = 0;  // In reads_.
    uint32_t depth = 0;
    uint32_t step = 0;  // The most additions to tuples on a way to it, its own too.
    bool adds_to_tuple = false;
    bool is_fixed = false;
    bool is_placed = false;
  };

  // A word that an instruction reads.
  struct Read {
    machine::Word word;
    uint32_t definition;
  };

  WordState& state(machine::Word word);
  std::span<const Read> reads_of(uint32_t index) const {
    return {reads_.data() + items_[index].first_read, reads_.data() + items_[index].end_of_reads};
  }
  unsigned survey();
  bool find_order(bool in_step);
  void demand_terms_in_step();
  unsigned pressure_of_order(unsigned to_beat);
  uint32_t deepest_missing_input(uint32_t index);
  void demand(uint32_t index);
  void append(uint32_t index);
  uint32_t demand_with_extra_operands(uint32_t first);
  void find_next_boundary(uint32_t from);
  void place(uint32_t first, bool with_followers);
  bool frees_a_register(uint32_t index);

  machine::Function* function_ = nullptr;
  const machine::TargetInfo* target_ = nullptr;
  const Liveness* liveness_ = nullptr;
  machine::Bank bank_ = 0;
  machine::BlockId block_ = 0;
  uint32_t survey_ = 0;
  const OperandSet* operands_ = nullptr;  // By instruction of that block.
  uint32_t next_boundary_ = 0;            // Nothing after it may be placed yet.
  std::vector<WordState> words_;
  std::vector<Item> items_;
  std::vector<Read> reads_;
  std::vector<uint32_t> stack_, candidates_, open_loads_, open_terms_, order_, best_order_;
  WordSet live_;
};

}  // namespace gcnisel::isel
