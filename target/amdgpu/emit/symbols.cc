#include "target/amdgpu/emit/symbols.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "ir/hash_map.h"

namespace gcnisel::amdgpu {
namespace {

constexpr uint64_t kMaxStoredBytes = uint64_t{256} << 20;
constexpr uint32_t kMaxAlignment = 1 << 16;

ir::Visibility at_least_protected(const ir::Symbol& symbol) {
  return symbol.is_local() || symbol.visibility != ir::Visibility::Default ? symbol.visibility
                                                                           : ir::Visibility::Protected;
}

absl::Status check_symbol(const ir::Module& module, const ir::Symbol& symbol, const HashSet<std::string>& descriptors) {
  if (symbol.name.find('\0') != std::string::npos) return module.error_at(symbol, "a symbol's name cannot hold a NUL");
  if (descriptors.contains(symbol.name)) {
    return module.error_at(symbol, absl::StrCat("'", symbol.name, "' is also the name of a kernel's descriptor"));
  }
  if (symbol.alignment > kMaxAlignment) {
    return module.error_at(symbol, absl::StrCat("the limit for a symbol's alignment is ", kMaxAlignment));
  }
  return absl::OkStatus();
}

// Those that code or an initial value refers to, in rising order.
std::vector<ir::SymbolId> referenced_symbols(const ir::Module& module, std::span<const FunctionCode> functions) {
  std::vector<ir::SymbolId> referenced;
  for (const FunctionCode& function : functions) {
    for (const Fixup& fixup : function.fixups) referenced.push_back(fixup.symbol);
  }
  for (const ir::Global& global : module.globals) {
    for (const ir::Relocation& pointer : global.relocations) referenced.push_back(pointer.target);
  }
  std::ranges::sort(referenced);
  referenced.erase(std::unique(referenced.begin(), referenced.end()), referenced.end());
  return referenced;
}

absl::Status check_globals(const ir::Module& module, const HashSet<std::string>& descriptors, ModulePlan& plan) {
  SectionPlan& sections = plan.sections;
  uint64_t stored_bytes = 0;
  for (const ir::GlobalId id : plan.variables) {
    const ir::Global& global = module.globals[id];
    if (absl::Status status = check_symbol(module, global, descriptors); !status.ok()) return status;
    if (absl::Status status = sections.add_variable(id); !status.ok()) return status;
    const SectionId section = sections.of_variable(id);
    if (section != kNoSection && sections.kind_of(section) != SectionKind::Zeros)
      stored_bytes += global.size + global.alignment;
    if (stored_bytes > kMaxStoredBytes) {
      return module.error_at(global, absl::StrCat("constants and initial values pass the limit of ",
                                                  kMaxStoredBytes >> 20, " MiB for a module"));
    }
    for (const ir::Relocation& relocation : global.relocations) {
      if (has_symbol(module, relocation.target)) continue;
      return module.error_at(global, "an initial value can only point into global or constant memory");
    }
  }
  return absl::OkStatus();
}

// A relocation counts from its own place, so the origin must keep its distance to either that or the target.
absl::Status check_distances(const ir::Module& module, const ModulePlan& plan) {
  for (const ir::GlobalId id : plan.variables) {
    for (const ir::Relocation& distance : module.globals[id].relocations) {
      if (!distance.origin) continue;
      const SectionId origin = plan.sections.of_variable(*distance.origin);
      const SectionId target =
          ir::is_function(distance.target) ? kNoSection : plan.sections.of_variable(distance.target);
      const bool is_fixed = origin != kNoSection && (origin == target || origin == plan.sections.of_variable(id));
      const bool may_be_preempted = visibility_of(module, distance.target) == ir::Visibility::Default &&
                                    !module.symbol(distance.target).is_local();
      const bool may_be_null = module.is_defined_elsewhere(distance.target) && module.symbol(distance.target).is_weak();
      if (is_fixed && !may_be_preempted && !may_be_null) continue;
      return module.error_at(module.globals[id], "this initial value holds a distance that only the loader could know");
    }
  }
  return absl::OkStatus();
}

// Also picks the aliases and the functions of other objects that get symbols.
absl::Status check_references(const ir::Module& module, std::span<const FunctionCode> functions,
                              std::span<const ir::SymbolId> referenced, ModulePlan& plan) {
  referenced = {std::ranges::lower_bound(referenced, ir::kFirstFunctionSymbol), referenced.end()};
  if (referenced.empty() && module.aliases.empty()) return absl::OkStatus();
  HashSet<const ir::Symbol*> compiled;
  for (const FunctionCode& function : functions) compiled.insert(function.signature);
  for (const ir::SymbolId id : referenced) {
    const ir::Symbol& function = module.symbol(id);
    if (module.is_defined_elsewhere(id)) plan.foreign_functions.push_back(id);
    if (module.is_defined_elsewhere(id) || compiled.contains(&function)) continue;
    return module.error_at(function,
                           absl::StrCat("the address of '", function.name, "' is needed, but it has no code"));
  }
  for (const ir::Alias& alias : module.aliases) {
    if (alias.may_be_dropped()) continue;  // It is only there for a link.
    if (module.is_defined_elsewhere(alias.target) || !has_symbol(module, alias.target)) {
      return module.error_at(alias, "an alias must stand for something that this module defines");
    }
    if (!ir::is_function(alias.target) || compiled.contains(&module.symbol(alias.target)))
      plan.aliases.push_back(&alias);
  }
  return absl::OkStatus();
}

}  // namespace

uint32_t alignment_of(const ir::Signature& function) {
  return std::max(function.alignment, function.is_kernel ? kKernelAlignment : 4);
}

ir::Visibility visibility_of(const ir::Module& module, ir::SymbolId id) {
  if (module.is_defined_elsewhere(id)) return module.symbol(id).visibility;
  return ir::is_function(id) ? visibility_of(module.functions[ir::function_of(id)].signature)
                             : at_least_protected(module.globals[id]);
}

ir::Visibility visibility_of(const ir::Signature& function) {
  return function.is_kernel ? at_least_protected(function) : function.visibility;
}

std::string object_name(const ir::Module& module, ir::SymbolId id) {
  if (ir::is_function(id)) return module.symbol(id).name;
  const ir::Global& global = module.globals[id];
  if (global.linkage == ir::Linkage::Private) return absl::StrCat(".Lglobal", id);
  return global.name.empty() ? absl::StrCat("__unnamed_", id) : global.name;
}

std::string assembly_name(const ir::Module& module, ir::SymbolId id) {
  return quote_for_assembly(object_name(module, id));
}

std::string quote_for_assembly(const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  const bool starts_like_number = absl::ascii_isdigit(name[name.starts_with('.') ? 1 : 0]);
  if (!starts_like_number && std::ranges::all_of(name, is_plain)) return name;
  return absl::StrCat("\"", absl::StrReplaceAll(name, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}), "\"");
}

absl::StatusOr<ModulePlan> plan_module(const ir::Module& module, std::span<const FunctionCode> functions) {
  ModulePlan plan{{}, SectionPlan(module), {}, {}, {}};
  HashSet<std::string> descriptors;
  for (const FunctionCode& function : functions) {
    if (function.signature->name.empty()) return module.error_at(*function.signature, "this function needs a name");
    if (!function.signature->is_kernel) continue;
    const Kernel& kernel = plan.kernels.emplace_back(module, *function.signature, function.info, function.subtarget);
    if (absl::Status status = kernel.check_limits(module); !status.ok()) return status;
    descriptors.insert(kernel.signature.name + ".kd");
  }
  absl::Status status;
  for (const FunctionCode& function : functions) {
    status.Update(check_symbol(module, *function.signature, descriptors));
    if (status.ok()) status = plan.sections.add_function(*function.signature);
    if (!status.ok()) return status;
  }
  for (const ir::Alias& alias : module.aliases) {
    if (status.ok()) status = check_symbol(module, alias, descriptors);
  }
  const std::vector<ir::SymbolId> referenced = referenced_symbols(module, functions);
  for (ir::GlobalId id = 0; id < module.globals.size(); ++id) {
    if (has_symbol(module, id) && (!module.is_defined_elsewhere(id) || std::ranges::binary_search(referenced, id)))
      plan.variables.push_back(id);
  }
  if (status.ok()) status = check_globals(module, descriptors, plan);
  if (status.ok()) status = check_distances(module, plan);
  if (status.ok()) status = check_references(module, functions, referenced, plan);
  if (!status.ok()) return status;
  return plan;
}

}  // namespace gcnisel::amdgpu
