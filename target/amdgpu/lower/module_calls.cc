#include "target/amdgpu/lower/module_calls.h"

#include <algorithm>
#include <utility>

#include "target/amdgpu/abi/frame.h"
#include "target/amdgpu/intrinsics/intrinsics.h"

namespace gcnisel::amdgpu {
namespace {

bool is_lds_address(const ir::Module& module, const ir::Value& value) {
  return value.op == ir::Op::GlobalAddress && module.globals[value.global].space == ir::AddressSpace::Local;
}

// Without flat instructions, a generic pointer is of use only where inlining shows what it points to.
bool has_generic_pointers(const ir::Function& function) {
  for (ir::ValueId id = 0; id < function.num_values(); ++id) {
    const ir::Type type = function.type_of(id);
    if (type.is_aggregate() || type.element() == ir::Type::pointer(ir::AddressSpace::Generic)) return true;
  }
  return false;
}

ImplicitInputs needs_of_intrinsic(const ir::Value& call, const Subtarget& subtarget) {
  if (const auto dimension = ir::dimension_of(call.call.intrinsic, ir::kWorkItemIds))
    return kNeedsItemIdX << *dimension;
  if (const auto dimension = ir::dimension_of(call.call.intrinsic, ir::kWorkGroupIds))
    return kNeedsGroupIdX << *dimension;
  if (call.is(ir::Intrinsic::Trap)) return subtarget.trap_needs_queue ? kNeedsQueuePointer : 0;
  switch (amdgcn_of(call)) {
    case Amdgcn::DispatchPtr: return kNeedsDispatchPointer;
    case Amdgcn::QueuePtr: return kNeedsQueuePointer;
    case Amdgcn::ImplicitArgPtr: return kNeedsHiddenArguments;
    case Amdgcn::DispatchId: return kNeedsDispatchId;
    default: return 0;
  }
}

ImplicitInputs own_needs(const ir::Module& module, const ir::Function& function, const Subtarget& subtarget) {
  if (ir::is_unknown_callee(function)) return kNeedsEverything;
  ImplicitInputs needs = 0;
  // Many operations on a generic pointer come to ask where LDS or private memory lies, and older GPUs look that up.
  if (subtarget.has_flat && !subtarget.has_aperture_registers) {
    needs |= subtarget.code_object_version == 4 ? kNeedsQueuePointer : kNeedsHiddenArguments;
  }
  for (ir::ValueId id = 0; id < function.num_values(); ++id) {
    if (function[id].op == ir::Op::Intrinsic) needs |= needs_of_intrinsic(function[id], subtarget);
    if (is_lds_address(module, function[id])) needs |= kNeedsSharedLds;
  }
  return needs;
}

}  // namespace

ModuleCalls::ModuleCalls(const ir::Module& module, const Subtarget& subtarget, std::vector<bool> roots)
    : module_(module),
      plan_(module,
            [&](const ir::Function& function) { return !subtarget.has_flat && has_generic_pointers(function); }),
      gets_code_(plan_.find_needed(std::move(roots))) {
  if (!find_called()) return;
  find_needs(subtarget);
  lay_out_shared_lds();
}

// Returns whether any is.
bool ModuleCalls::find_called() {
  const ir::CallGraph& graph = plan_.graph();
  is_called_.assign(module_.functions.size(), false);
  for (ir::FunctionId id = 0; id < is_called_.size(); ++id) {
    const bool stays_a_call = graph.num_calls_of(id) != 0 && !plan_.inlines(id);
    if (stays_a_call || module_.functions[id].signature.is_referenced) is_called_[id] = true;
    for (const ir::FunctionId taken : graph.addresses_taken_by(id)) is_called_[taken] = true;
  }
  return std::ranges::count(is_called_, true) != 0;
}

void ModuleCalls::find_needs(const Subtarget& subtarget) {
  const ir::CallGraph& graph = plan_.graph();
  needs_.assign(module_.functions.size(), 0);
  for (uint32_t component = 0; component < graph.num_components(); ++component) {
    ImplicitInputs needs = 0;
    for (const ir::FunctionId member : graph.members(component)) {
      needs |= own_needs(module_, module_.functions[member], subtarget);
      for (const ir::FunctionId callee : graph.callees(member)) needs |= needs_[callee];
    }
    for (const ir::FunctionId member : graph.members(component)) needs_[member] = needs;
  }
}

// Dynamic LDS starts at another address in each kernel, so it has no place here.
void ModuleCalls::lay_out_shared_lds() {
  const ir::CallGraph& graph = plan_.graph();
  std::vector<bool> is_in_callee(module_.functions.size(), false);  // Its body is part of a function that is called.
  std::vector<ir::GlobalId> variables;
  for (uint32_t component = graph.num_components(); component-- > 0;) {
    for (const ir::FunctionId id : graph.members(component)) {
      const ir::Function& function = module_.functions[id];
      if (!is_in_callee[id] && (!gets_code_[id] || !is_called_[id] || function.signature.is_kernel)) continue;
      for (const ir::FunctionId callee : graph.callees(id)) is_in_callee[callee] = plan_.inlines(callee);
      for (ir::ValueId value = 0; value < function.num_values(); ++value) {
        if (is_lds_address(module_, function[value])) variables.push_back(function[value].global);
      }
    }
  }
  if (variables.empty()) return;

  const auto& globals = module_.globals;
  uint64_t end = 0;  // It starts above all that an earlier tool has laid out, in any kernel.
  for (const ir::Function& function : module_.functions)
    end = std::max<uint64_t>(end, function.signature.attributes.reserved_group_bytes);
  for (const ir::Global& global : globals) {
    if (global.fixed_address) end = std::max(end, *global.fixed_address + global.size);
  }
  std::ranges::sort(variables, {}, [&](ir::GlobalId id) { return std::pair(~globals[id].placed_alignment(), id); });
  lds_addresses_.resize(globals.size());
  for (const ir::GlobalId id : variables) {
    if (lds_addresses_[id] || globals[id].fixed_address || globals[id].size == 0) continue;
    end = std::min<uint64_t>(ir::align_up(end, globals[id].placed_alignment()), kFarTooManyBytes);
    lds_addresses_[id] = static_cast<uint32_t>(end);
    end += globals[id].size;
  }
  shared_lds_bytes_ = static_cast<uint32_t>(std::min<uint64_t>(end, kFarTooManyBytes));
}

}  // namespace gcnisel::amdgpu
