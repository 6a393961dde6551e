// Removes copies within a bank by giving both sides one name. A word that is copied into a tuple is made right there.
//
// Needs:    SSA form, and no dead code: a dead tuple would claim words for nothing.
// Promises: a copy remains only from one tuple into another.
// Cost:     three walks.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/target_info.h"

namespace gcnisel::isel {

class CopyFolder {
 public:
  void run(machine::Function& function, const machine::TargetInfo& target);

 private:
  machine::Word resolve(machine::Word word) const;
  bool fold(const machine::Instr& instr);

  std::vector<machine::Word> names_;
  std::vector<uint8_t> in_tuple_;
};

}  // namespace gcnisel::isel
