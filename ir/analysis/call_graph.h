// Which functions of a module call which, and whose addresses they take.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/analysis/groups.h"
#include "ir/module.h"

namespace gcnisel::ir {

class CallGraph {
 public:
  explicit CallGraph(const Module& module);

  // One for each call. A call through a pointer has its prototype here.
  std::span<const FunctionId> callees(FunctionId caller) const { return callees_[caller]; }
  std::span<const FunctionId> addresses_taken_by(FunctionId function) const { return addresses_[function]; }
  uint32_t num_calls_of(FunctionId callee) const { return num_calls_[callee]; }

  // Functions that can reach each other by calls share a component. A callee's never comes after its caller's.
  uint32_t num_components() const { return num_components_; }
  std::span<const FunctionId> members(uint32_t component) const { return members_[component]; }
  bool is_recursive(FunctionId function) const { return is_recursive_[function]; }

 private:
  Groups<FunctionId> callees_;
  Groups<FunctionId> addresses_;
  Groups<FunctionId> members_;
  std::vector<uint32_t> num_calls_;
  std::vector<bool> is_recursive_;
  uint32_t num_components_ = 0;
};

}  // namespace gcnisel::ir
