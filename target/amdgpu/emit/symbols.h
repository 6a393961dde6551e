// What assembly and objects must agree on: where things go, and how they are named and bound.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/module.h"
#include "target/amdgpu/abi/kernel.h"
#include "target/amdgpu/emit/function_code.h"
#include "target/amdgpu/emit/sections.h"

namespace gcnisel::amdgpu {

uint32_t alignment_of(const ir::Signature& function);

// Code reaches kernels and the module's own variables by their distance, so no other object may take their place.
ir::Visibility visibility_of(const ir::Module& module, ir::SymbolId id);
ir::Visibility visibility_of(const ir::Signature& function);

std::string object_name(const ir::Module& module, ir::SymbolId id);
std::string assembly_name(const ir::Module& module, ir::SymbolId id);
std::string quote_for_assembly(const std::string& name);

struct ModulePlan {
  std::vector<Kernel> kernels;
  SectionPlan sections;
  std::vector<ir::GlobalId> variables;  // All that get symbols. Those of other objects do only if they are used.
  std::vector<ir::SymbolId> foreign_functions;  // Likewise.
  std::vector<const ir::Alias*> aliases;        // All but those of functions that have got no code.
};

// Fails unless the kernels can be launched and all symbols fit into an object.
absl::StatusOr<ModulePlan> plan_module(const ir::Module& module, std::span<const FunctionCode> functions);

}  // namespace gcnisel::amdgpu
