// Removes the instructions and phis whose results nothing needs, cycles of them too.
//
// Needs:    SSA form. A special register that one instruction sets for another lives within a block.
// Cost:     two walks, and a visit to each live instruction.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/target_info.h"

namespace gcnisel::isel {

class DeadCodeRemover {
 public:
  void run(machine::Function& function, const machine::TargetInfo& target);

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};

  // An instruction or a phi.
  struct Item {
    const machine::Operand* sources;
    uint32_t num_sources;
    uint32_t flag_setter = kNone;
    bool is_live = false;
  };

  void mark(uint32_t item);

  std::vector<Item> items_;
  std::vector<uint32_t> definitions_;  // By word.
  std::vector<uint32_t> worklist_;
};

}  // namespace gcnisel::isel
