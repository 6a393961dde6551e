// Removes copies within a bank by giving both sides one name. A word that is copied into a tuple is made right there,
// and so is a whole tuple that is copied into another, as when two loads bring one factor of a matrix product.
//
// Needs:    SSA form, and no dead code: a dead tuple would claim words for nothing.
// Promises: a copy remains only from a part of one tuple into another, or into a second one.
// Cost:     two walks, and two over the copies.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/machine/target_info.h"

namespace gcnisel::isel {

class CopyFolder {
 public:
  void run(machine::Function& function, const machine::TargetInfo& target);

 private:
  // The widest operand that a word is a part of.
  struct Tuple {
    uint8_t size = 1;
    uint8_t offset = 0;
    bool has_merged = false;  // With another, on either side.
  };

  struct Copy {
    machine::BlockId block;
    uint32_t index;
  };

  void note(const machine::Operand& operand);
  machine::Word resolve(machine::Word word) const;
  void merge_tuples(std::span<const machine::Instr> rest);
  bool fold(const machine::Instr& instr);
  void rename_and_erase(machine::Function& function, const machine::TargetInfo& target);

  std::vector<machine::Word> names_;
  std::vector<Tuple> tuples_;
  std::vector<Copy> copies_;
  std::vector<uint32_t> erased_;
};

}  // namespace gcnisel::isel
