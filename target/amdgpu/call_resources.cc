#include "target/amdgpu/call_resources.h"

#include <algorithm>
#include <vector>

namespace gcnisel::amdgpu {
namespace {

// Code object version 4 has no dynamic stack, so a kernel that needs one gets this much more, as llc's do.
constexpr uint32_t kAssumedStackBytes = 16 << 10;

struct Resources {
  static Resources of(const FunctionInfo& info) {
    return {.sgprs = info.num_sgprs,
            .vgprs = info.num_vgprs,
            .agprs = info.num_agprs,
            .stack_bytes = info.scratch_bytes,
            .hidden_slots = info.uses_hidden_arguments ? info.hidden_slots_read : 0,
            .has_dynamic_stack = info.frame.grows};
  }

  // For code that runs before or after this.
  void add_alternative(const Resources& other) {
    sgprs = std::max(sgprs, other.sgprs);
    vgprs = std::max(vgprs, other.vgprs);
    agprs = std::max(agprs, other.agprs);
    stack_bytes = std::max(stack_bytes, other.stack_bytes);
    hidden_slots |= other.hidden_slots;
    has_dynamic_stack |= other.has_dynamic_stack;
    calls_foreign_code |= other.calls_foreign_code;
    calls_through_pointer |= other.calls_through_pointer;
  }

  void add_callees(Resources callees) {
    callees.stack_bytes =
        static_cast<uint32_t>(std::min(uint64_t{callees.stack_bytes} + stack_bytes, kFarTooManyBytes));
    add_alternative(callees);
  }

  uint32_t sgprs = 0;
  uint32_t vgprs = 0;
  uint32_t agprs = 0;
  uint32_t stack_bytes = 0;
  uint32_t hidden_slots = 0;
  bool has_dynamic_stack = false;
  bool calls_foreign_code = false;
  bool calls_through_pointer = false;
};

// What a function of another object may use if it was compiled for the largest work-group, as it is by default. On a
// shared file it may have taken all of that as vector registers, or half as accumulators.
Resources of_foreign_code(const FunctionCode& kernel) {
  const Subtarget& subtarget = kernel.subtarget;
  const unsigned waves = subtarget.min_waves_for_group(Gpu::kMaxGroupSize);
  const unsigned vgprs = subtarget.max_vgprs_for_waves(waves);
  const unsigned own_waves = subtarget.min_waves_for_group(kernel.signature->attributes.max_work_group_size);
  const unsigned room = subtarget.max_vgprs_for_waves(own_waves) - vgprs;
  const unsigned agprs = subtarget.has_unified_vgpr_file ? std::min(vgprs / 2, room) : vgprs;
  return {.sgprs = std::min<unsigned>(subtarget.addressable_sgprs,
                                      subtarget.max_sgprs_for_waves(waves) - subtarget.extra_sgprs(true, true)),
          .vgprs = std::min<unsigned>(vgprs, subtarget.addressable_vgprs),
          .agprs = std::min<unsigned>(agprs, subtarget.addressable_agprs),
          .hidden_slots = ~0u};
}

// Whether a pointer may lead to another object's code: the module has no function to point to, or it uses a symbol
// that it doesn't define.
bool is_open(const ir::Module& module, const ModuleCalls& calls) {
  bool has_target = false;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    const ir::Function& function = module.functions[id];
    if (!calls.is_called(id) || function.signature.is_prototype) continue;
    if (ir::is_unknown_callee(function) || !calls.gets_code(id)) return true;
    has_target = true;
  }
  return !has_target || std::ranges::any_of(module.globals, [](const ir::Global& global) {
    return global.is_declaration && global.space != ir::AddressSpace::Local;
  });
}

class ResourceFlow {
 public:
  ResourceFlow(const ir::Module& module, const ModuleCalls& calls)
      : module_(module), calls_(calls), own_(module.functions.size()), of_callees_(module.functions.size()) {}

  void set_own(ir::FunctionId id, const FunctionInfo& info) {
    own_[id] = Resources::of(info);
    if (calls_.is_called(id) && !module_.functions[id].signature.is_kernel) of_any_target_.add_alternative(own_[id]);
  }

  void flow_up() {
    const ir::CallGraph& graph = calls_.plan().graph();
    for (uint32_t component = 0; component < graph.num_components(); ++component) {
      Resources below;
      for (const ir::FunctionId member : graph.members(component)) {
        below.has_dynamic_stack |= graph.is_recursive(member);
        for (const ir::FunctionId callee : graph.callees(member)) below.add_alternative(of_call_to(callee));
      }
      for (const ir::FunctionId member : graph.members(component)) of_callees_[member] = below;
    }
    of_any_target_.calls_foreign_code = is_open(module_, calls_);
  }

  Resources of_kernel(ir::FunctionId id, const FunctionCode& code) const {
    Resources callees = code.info.has_calls ? of_callees_[id] : Resources();
    if (callees.calls_through_pointer) callees.add_alternative(of_any_target_);
    if (callees.calls_foreign_code) {
      callees.add_alternative(of_any_target_);  // It may call back.
      callees.add_alternative(of_foreign_code(code));
    }
    Resources total = own_[id];
    total.add_callees(callees);
    return total;
  }

 private:
  Resources of_call_to(ir::FunctionId callee) const {
    if (calls_.plan().inlines(callee)) return of_callees_[callee];
    const ir::Function& function = module_.functions[callee];
    Resources total = own_[callee];
    total.add_callees(of_callees_[callee]);
    if (ir::is_unknown_callee(function) || !calls_.gets_code(callee)) {
      (function.signature.is_prototype ? total.calls_through_pointer : total.calls_foreign_code) = true;
      total.has_dynamic_stack = true;
    }
    return total;
  }

  const ir::Module& module_;
  const ModuleCalls& calls_;
  std::vector<Resources> own_;
  std::vector<Resources> of_callees_;  // Of the calls that stay, in the function and in all that is inlined into it.
  Resources of_any_target_;
};

}  // namespace

void add_resources_of_callees(const ir::Module& module, const ModuleCalls& calls, std::span<const ir::FunctionId> ids,
                              std::span<FunctionCode> functions) {
  const auto needs_stack = [](const FunctionCode& code) { return code.info.has_calls || code.info.frame.grows; };
  if (std::ranges::none_of(functions, needs_stack)) return;
  ResourceFlow flow(module, calls);
  for (size_t i = 0; i < ids.size(); ++i) flow.set_own(ids[i], functions[i].info);
  flow.flow_up();

  for (size_t i = 0; i < ids.size(); ++i) {
    FunctionCode& code = functions[i];
    if (!needs_stack(code) || !code.signature->is_kernel) continue;
    const Resources total = flow.of_kernel(ids[i], code);
    FunctionInfo& info = code.info;
    info.num_sgprs = total.sgprs;
    info.num_vgprs = total.vgprs;
    info.num_agprs = total.agprs;
    info.hidden_slots_read = total.hidden_slots;
    info.uses_vcc |= info.has_calls;
    info.uses_dynamic_stack = total.has_dynamic_stack && code.subtarget.code_object_version != 4;
    const bool assumes_stack = total.has_dynamic_stack && !info.uses_dynamic_stack;
    info.scratch_bytes = total.stack_bytes + (assumes_stack ? kAssumedStackBytes : 0);
  }
}

}  // namespace gcnisel::amdgpu
