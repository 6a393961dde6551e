// What callers and callees must agree on before any of them is compiled, so that each can be on a thread of its own.
//
// A callee finds the ids and the launch's pointers in fixed registers. Passing them all would cost each caller some
// fifteen registers that live across its calls, so a caller passes only those that its callee, or any below that, may
// read. The LDS variables of functions that are really called lie in one shared block at the start, which each kernel
// that can reach such a function leaves to them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/prepare/call_plan.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

using ImplicitInputs = uint16_t;
enum ImplicitInput : ImplicitInputs {
  kNeedsDispatchPointer = 1 << 0,
  kNeedsQueuePointer = 1 << 1,
  kNeedsHiddenArguments = 1 << 2,
  kNeedsDispatchId = 1 << 3,
  kNeedsGroupIdX = 1 << 4,  // Those for y and z follow each of these.
  kNeedsItemIdX = 1 << 7,
  kNeedsItemIds = 7 * kNeedsItemIdX,
  kNeedsSharedLds = 1 << 10,
  kNeedsEverything = 2 * kNeedsSharedLds - 1,
};

class ModuleCalls {
 public:
  // `roots` says which functions get code even if nothing in the module needs it.
  ModuleCalls(const ir::Module& module, const Subtarget& subtarget, std::vector<bool> roots);

  const ir::CallPlan& plan() const { return plan_; }
  bool gets_code(ir::FunctionId function) const { return gets_code_[function]; }
  // Whether code of this module may call it, directly or through its address.
  bool is_called(ir::FunctionId function) const { return is_called_[function]; }
  ImplicitInputs needs(ir::FunctionId callee) const {
    return needs_.empty() ? ImplicitInputs{kNeedsEverything} : needs_[callee];
  }

  uint32_t shared_lds_bytes() const { return shared_lds_bytes_; }
  std::optional<uint32_t> shared_lds_address(ir::GlobalId variable) const {
    return lds_addresses_.empty() ? std::nullopt : lds_addresses_[variable];
  }

 private:
  bool find_called();
  void find_needs(const Subtarget& subtarget);
  void lay_out_shared_lds();

  const ir::Module& module_;
  ir::CallPlan plan_;
  std::vector<bool> gets_code_;
  std::vector<bool> is_called_;
  // These are empty in a module that makes no calls.
  std::vector<ImplicitInputs> needs_;
  std::vector<std::optional<uint32_t>> lds_addresses_;  // By global.
  uint32_t shared_lds_bytes_ = 0;
};

}  // namespace gcnisel::amdgpu
