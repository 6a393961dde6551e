#include "ir/analysis/call_graph.h"

#include <utility>

#include "ir/analysis/components.h"

namespace gcnisel::ir {

CallGraph::CallGraph(const Module& module) {
  const auto count = static_cast<FunctionId>(module.functions.size());
  std::vector<std::pair<FunctionId, FunctionId>> calls;
  num_calls_.assign(count, 0);
  for (FunctionId caller = 0; caller < count; ++caller) {
    const Function& function = module.functions[caller];
    for (ValueId id = 0; id < function.num_values(); ++id) {
      const Value& value = function[id];
      if (value.op == Op::FunctionAddress) addresses_.add(caller, value.global);
      if (value.op != Op::Call) continue;
      calls.emplace_back(caller, value.call.callee);
      callees_.add(caller, value.call.callee);
      ++num_calls_[value.call.callee];
    }
  }
  callees_.finish(count);
  addresses_.finish(count);

  std::vector<uint32_t> components(count);
  num_components_ = find_components(calls, components);
  for (FunctionId id = 0; id < count; ++id) members_.add(components[id], id);
  members_.finish(num_components_);
  is_recursive_.assign(count, false);
  for (const auto& [caller, callee] : calls) {
    if (components[caller] == components[callee]) is_recursive_[caller] = true;
  }
}

}  // namespace gcnisel::ir
