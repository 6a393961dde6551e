// Checks that IR is well formed: types, terminators, phis, dominance and the signatures of calls.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/dominators.h"
#include "ir/module.h"

namespace gcnisel::ir {

absl::Status verify(const Module& module, const Function& function);
absl::Status verify(const Module& module);

// The part that concerns more than one instruction, with storage that is kept for the next function.
class StructureVerifier {
 public:
  absl::Status verify(const Module& module, const Function& function);

 private:
  absl::Status verify_block(BlockId block);
  absl::Status verify_phi(ValueId phi);
  absl::Status verify_use(ValueId user, ValueId value, BlockId where) const;

  const Module* module_ = nullptr;
  const Function* function_ = nullptr;
  Cfg cfg_;
  Dominators dominators_;
  std::vector<uint8_t> is_defined_;
  std::vector<uint32_t> edges_left_;  // These two by predecessor, for the phi at hand.
  std::vector<ValueId> input_from_;
};

}  // namespace gcnisel::ir
