// Decides for a whole module which calls are inlined, and so which functions need code of their own.
//
// The decision is made for each callee, from the leaves of the call graph up, so that its size includes all that is
// inlined into it. The first of these that applies decides:
//
//   1. It stays a call if it is recursive, has no body here, or may be replaced by the linker.
//   2. It is inlined if it is a kernel or `alwaysinline`, if it uses group memory, which each kernel lays out for
//      itself, if it takes or returns a buffer pointer, or if the target asks for that.
//   3. It stays a call if it is `noinline`. One that changes the float mode counts as that, whatever it says.
//   4. It is inlined if it is small, or if its further copies add little. So one that is called once is, up to
//      kMaxInlinedSize.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "ir/analysis/call_graph.h"
#include "ir/module.h"

namespace gcnisel::ir {

class CallPlan {
 public:
  // Counted in values and blocks. A callee whose copies would pass it is inlined only if it must be.
  static constexpr uint64_t kMaxInlinedSize = 1'000'000;

  CallPlan(const Module& module, absl::FunctionRef<bool(const Function&)> must_inline);
  // For a target that makes no calls.
  explicit CallPlan(const Module& module) : CallPlan(module, [](const Function&) { return true; }) {}

  const CallGraph& graph() const { return graph_; }
  bool inlines(FunctionId callee) const { return functions_[callee].is_inlined; }
  uint64_t size_with_callees(FunctionId function) const { return functions_[function].size; }

  // Returns `roots` and all functions whose code those need, by id.
  std::vector<bool> find_needed(std::vector<bool> roots) const;

 private:
  struct Decision {
    uint64_t size = 0;
    bool uses_lds = false;
    bool is_inlined = false;
  };

  void decide(FunctionId id, absl::FunctionRef<bool(const Function&)> must_inline);

  const Module& module_;
  CallGraph graph_;
  std::vector<Decision> functions_;
};

// Whether a call may run other code than the body that the module has for the function.
bool is_unknown_callee(const Function& function);

}  // namespace gcnisel::ir
