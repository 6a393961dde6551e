#include "ir/prepare/call_plan.h"

#include <algorithm>

namespace gcnisel::ir {
namespace {

// A call costs some tens of instructions, hides address spaces and uniformity from the callee, and keeps the caller's
// arrays in memory. So these are generous, and only bound the code that many copies of a large function would make.
constexpr uint64_t kSmallSize = 300;
constexpr uint64_t kMostAddedByCopies = 6000;

bool uses_lds(const Module& module, const Function& function) {
  for (ValueId id = 0; id < function.num_values(); ++id) {
    const Value& value = function[id];
    if (value.op == Op::GlobalAddress && module.globals[value.global].space == AddressSpace::Local) return true;
  }
  return false;
}

// A buffer pointer is taken apart within one function.
bool passes_buffer_pointer(const Signature& signature) {
  return signature.result.type == kBufferPointer ||
         std::ranges::count(signature.parameters, kBufferPointer, &Parameter::type) != 0;
}

}  // namespace

bool is_unknown_callee(const Function& function) {
  return function.is_declaration() || function.signature.may_be_replaced();
}

CallPlan::CallPlan(const Module& module, absl::FunctionRef<bool(const Function&)> must_inline)
    : module_(module), graph_(module), functions_(module.functions.size()) {
  for (uint32_t component = 0; component < graph_.num_components(); ++component) {
    for (const FunctionId id : graph_.members(component)) decide(id, must_inline);
  }
}

void CallPlan::decide(FunctionId id, absl::FunctionRef<bool(const Function&)> must_inline) {
  const Function& function = module_.functions[id];
  const uint32_t num_calls = graph_.num_calls_of(id);
  if (num_calls == 0 || graph_.is_recursive(id) || is_unknown_callee(function)) return;

  Decision& decision = functions_[id];
  decision.size = uint64_t{function.num_values()} + function.num_blocks();
  decision.uses_lds = uses_lds(module_, function);
  for (const FunctionId callee : graph_.callees(id)) {
    if (!inlines(callee)) continue;
    decision.size = std::min(decision.size + functions_[callee].size, 4 * kMaxInlinedSize);
    decision.uses_lds |= functions_[callee].uses_lds;
  }

  // The caller's arithmetic could move in between the changes.
  const bool changes_float_mode = function.signature.first_float_mode_change != kNoLocation;
  const Inlining wish = changes_float_mode ? Inlining::Never : function.signature.attributes.inlining;
  const bool is_required =
      function.signature.is_kernel || passes_buffer_pointer(function.signature) || must_inline(function);
  const bool is_worth_it = decision.size <= kSmallSize || (num_calls - 1) * decision.size <= kMostAddedByCopies;
  const bool is_wanted = wish == Inlining::Always || decision.uses_lds || (wish != Inlining::Never && is_worth_it);
  decision.is_inlined = is_required || (is_wanted && decision.size * num_calls <= kMaxInlinedSize);
}

std::vector<bool> CallPlan::find_needed(std::vector<bool> roots) const {
  std::vector<bool> is_needed = std::move(roots);
  std::vector<bool> is_reached = is_needed;  // Its body is part of some code, its own or a caller's.
  std::vector<FunctionId> work;
  for (FunctionId id = 0; id < is_needed.size(); ++id) {
    if (is_needed[id]) work.push_back(id);
  }
  const auto reach = [&](FunctionId id, bool needs_code) {
    if (needs_code && module_.is_defined_elsewhere(function_symbol(id))) return;
    if (needs_code) is_needed[id] = true;
    if (!is_reached[id]) work.push_back(id);
    is_reached[id] = true;
  };
  while (!work.empty()) {
    const FunctionId id = work.back();
    work.pop_back();
    for (const FunctionId callee : graph_.callees(id)) reach(callee, !inlines(callee));
    for (const FunctionId taken : graph_.addresses_taken_by(id)) reach(taken, true);
  }
  return is_needed;
}

}  // namespace gcnisel::ir
