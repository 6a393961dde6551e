// Linking takes three steps.
//
//   1. Each name that is not local goes to the strongest claim among the modules: a declaration, a copy that is
//      available_externally, a weak definition or an ordinary one.
//   2. A symbol gets its head in the result when something first mentions it. For a name that the modules don't define,
//      that is the head of the first library that does, made internal.
//   3. Bodies and initial values are copied from a work list. It starts with all that the modules define, and each copy
//      adds what it still refers to once its control constants are folded.
//
// A device library holds the code for all GPUs and modes, behind tests of small constants such as __oclc_ISA_version.
// Folding those here, and not among the optimisations, keeps the code for other GPUs out at any level.
#include "ir/link/link.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/import/importer.h"
#include "ir/import/whole_module.h"
#include "ir/link/copier.h"
#include "ir/prepare/prepare.h"
#include "ir/type_rules.h"

namespace gcnisel::ir {
namespace {

enum class Strength : uint8_t { WeakDeclaration, Declaration, Copy, Replaceable, Weak, Ordinary };

Strength strength_of(const Symbol& symbol, bool is_declaration) {
  if (is_declaration) return symbol.is_weak() ? Strength::WeakDeclaration : Strength::Declaration;
  if (symbol.linkage == Linkage::AvailableExternally) return Strength::Copy;
  if (!symbol.is_weak()) return Strength::Ordinary;
  return symbol.may_be_dropped() ? Strength::Replaceable : Strength::Weak;
}

bool is_declaration(const Module& module, SymbolId id) {
  return is_function(id) ? module.functions[function_of(id)].is_declaration() : module.globals[id].is_declaration;
}

// The readers call a symbol without a name so.
bool is_linked_by_name(const Symbol& symbol) {
  return !symbol.is_local() && !symbol.name.empty() && !symbol.name.starts_with("__unnamed_");
}

template <typename Visit>
void for_each_symbol(const Module& module, Visit visit) {
  for (GlobalId id = 0; id < module.globals.size(); ++id) visit(id);
  for (FunctionId id = 0; id < module.functions.size(); ++id) visit(function_symbol(id));
}

// A function inherits these modes from the kernel that it runs in.
bool have_same_modes(const FunctionAttributes& a, const FunctionAttributes& b) {
  return a.denormals == b.denormals && a.denormals_f32 == b.denormals_f32 && a.states_denormals == b.states_denormals &&
         a.states_denormals_f32 == b.states_denormals_f32 && a.target_features == b.target_features;
}

void inherit_modes(const FunctionAttributes& kernel, FunctionAttributes& function) {
  function.denormals = kernel.denormals;
  function.denormals_f32 = kernel.denormals_f32;
  function.states_denormals = kernel.states_denormals;
  function.states_denormals_f32 = kernel.states_denormals_f32;
  const bool has_both = !kernel.target_features.empty() && !function.target_features.empty();
  function.target_features.insert(0, kernel.target_features + (has_both ? "," : ""));
}

class Linker {
 public:
  explicit Linker(const Dialect& dialect) : dialect_(dialect) {
    result_.dialect = &dialect;
    result_.intrinsics = dialect.intrinsics;
  }

  absl::StatusOr<Module> link(std::span<const std::shared_ptr<const Module>> modules, std::span<Library> libraries) {
    for (const std::shared_ptr<const Module>& module : modules) inputs_.push_back({{module, result_}, nullptr});
    for (Library& library : libraries) libraries_.push_back({{library.module(), result_}, &library});
    result_.source.name = modules.empty() ? "<input>" : modules.front()->source.name;
    if (result_.source.size() >= kMaxSourceBytes) fail(kNoLocation, "the files are too large to link");

    for (Unit& input : inputs_) claim_names(input);
    for (Unit& input : inputs_) add_input(input);
    for (size_t next = 0; next < work_.size() && status_.ok(); ++next) fill(work_[next]);
    if (!status_.ok()) return status_;
    finish_library_symbols();
    rename_locals();
    if (absl::Status status = complete_module(result_, dialect_); !status.ok()) return status;
    return std::move(result_);
  }

 private:
  struct Unit {
    Copier copier;
    Library* library;
    HashMap<SymbolId, SymbolId> linked = {};  // The result's symbol for each of its own.
    bool is_used = false;                     // Of a library.

    const Module& module() const { return copier.from(); }
  };

  struct Claim {
    Unit* unit;
    SymbolId id;
    const Alias* alias;  // If the name is one. Then `id` is its target.
    Strength strength;
    // Of all claims together.
    Visibility visibility = Visibility::Default;
    uint32_t alignment = 0;
    bool is_referenced = false;

    const Symbol& symbol() const { return alias != nullptr ? *alias : unit->module().symbol(id); }
    Location location() const { return unit->copier.copy(symbol().location); }
  };

  // Of a symbol of the result.
  struct Origin {
    Unit* unit;
    SymbolId id;
    bool is_needed = false;
  };

  void fail(Location location, std::string_view message) {
    if (status_.ok()) status_ = result_.source.error(location, message);
  }
  Symbol& symbol(SymbolId id) {
    return is_function(id) ? static_cast<Symbol&>(result_.functions[function_of(id)].signature) : result_.globals[id];
  }

  // The kernel that calls one module's constructors gives way to one for those of all.
  bool is_made_anew(const Module& module, SymbolId id) const {
    if (!is_function(id)) return false;
    const Signature& signature = module.functions[function_of(id)].signature;
    return (signature.name == dialect_.initializer_name || signature.name == dialect_.finalizer_name) &&
           std::ranges::count(module.structors, signature.attributes.role, &Structor::role) != 0;
  }

  // Step 1.

  void claim_names(Unit& input) {
    const Module& module = input.module();
    for_each_symbol(module, [&](SymbolId id) {
      if (!is_made_anew(module, id))
        add_claim({&input, id, nullptr, strength_of(module.symbol(id), is_declaration(module, id))});
    });
    for (const Alias& alias : module.aliases) add_claim({&input, alias.target, &alias, strength_of(alias, false)});
  }

  void add_claim(Claim claim) {
    const Symbol& symbol = claim.symbol();
    if (!is_linked_by_name(symbol)) return;
    Claim& best = claims_.try_emplace(symbol.name, claim).first->second;
    const bool is_rival = &best.symbol() != &symbol;
    if (is_rival && is_function(best.id) != is_function(claim.id)) {
      return fail_twice(best, claim, " is both a function and a variable");
    }
    if (is_rival && best.strength == Strength::Ordinary && claim.strength == Strength::Ordinary) {
      return fail_twice(best, claim, " is defined twice");
    }
    const bool keeps_visibility = best.visibility == Visibility::Hidden || symbol.visibility == Visibility::Default;
    claim.visibility = best.visibility = keeps_visibility ? best.visibility : symbol.visibility;
    claim.alignment = best.alignment = std::max(best.alignment, symbol.alignment);
    claim.is_referenced = best.is_referenced |=
        is_function(claim.id) && claim.unit->module().functions[function_of(claim.id)].signature.is_referenced;
    if (claim.strength > best.strength || is_larger_common(claim, best)) best = claim;
  }

  // The IR has LLVM's `common` variables as weak ones full of zeros, and of those the largest counts.
  static bool is_larger_common(const Claim& claim, const Claim& other) {
    const auto common_size = [](const Claim& each) -> std::optional<uint64_t> {
      if (each.strength != Strength::Weak || each.alias != nullptr || is_function(each.id)) return std::nullopt;
      const Global& variable = each.unit->module().globals[each.id];
      return variable.bytes.empty() && variable.relocations.empty() ? std::optional(variable.size) : std::nullopt;
    };
    return common_size(other) && common_size(claim) > common_size(other);
  }

  void fail_twice(const Claim& first, const Claim& second, const char* fault) {
    const auto [file, place] = result_.source.part_at(first.location());
    fail(second.location(),
         absl::StrCat(spelling_of_symbol(first.symbol().name), fault, "\nnote: the other is in ", file.name));
  }

  // Step 2.

  void add_input(Unit& input) {
    const Module& module = input.module();
    for_each_symbol(module, [&](SymbolId id) {
      if (is_made_anew(module, id)) return;
      const SymbolId linked = find_symbol(input, id);
      if (origins_.at(linked).unit->library == nullptr) need(linked);
    });
    for (const Alias& alias : module.aliases) {
      const auto claim = claims_.find(alias.name);
      if (claim != claims_.end() && claim->second.alias != &alias) continue;
      Alias& copy = result_.aliases.emplace_back(alias);
      copy.location = input.copier.copy(alias.location);
      copy.target = find_symbol(input, alias.target);
    }
    for (const auto& [role, priority, function, location] : module.structors) {
      const SymbolId callee = need(find_symbol(input, function_symbol(function)));
      result_.structors.push_back({role, priority, function_of(callee), input.copier.copy(location)});
    }
    add_metadata(input);
  }

  void add_metadata(const Unit& input) {
    const Module& module = input.module();
    unsigned& version = result_.code_object_version;
    if (version == 0) version = module.code_object_version;
    if (module.code_object_version != 0 && module.code_object_version != version) {
      status_.Update(
          module.source.error(kNoLocation, absl::StrCat("this is for code object version ", module.code_object_version,
                                                        ", and an earlier file for version ", version)));
    }
    if (!result_.opencl_version) result_.opencl_version = module.opencl_version;
    add_printf_formats(module);
  }

  void add_printf_formats(const Module& module) {
    result_.printf_formats.insert(result_.printf_formats.end(), module.printf_formats.begin(),
                                  module.printf_formats.end());
  }

  // The result's symbol for one that this unit mentions. After an error it is at least one of the right kind.
  SymbolId find_symbol(Unit& unit, SymbolId id) {
    if (const auto known = unit.linked.find(id); known != unit.linked.end()) return known->second;
    const Symbol& mentioned = unit.module().symbol(id);
    const auto fail_here = [&](const char* fault) {
      fail(unit.copier.copy(mentioned.location), spelling_of_symbol(mentioned.name) + fault);
    };
    // The name of an alias's target may have gone to another file in turn.
    std::pair<Unit*, SymbolId> place(&unit, id), last(nullptr, 0);
    for (unsigned steps = 0; place != last && status_.ok(); ++steps) {
      last = place;
      if (is_linked_by_name(last.first->module().symbol(last.second)))
        place = find_definition(*last.first, last.second);
      if (is_function(place.second) != is_function(id)) fail_here(" is both a function and a variable");
      if (steps == kMaxNesting) fail_here(" is an alias that stands for itself");
    }
    if (!status_.ok()) place = {&unit, id};
    const auto [head, is_new] = place.first->linked.try_emplace(place.second);
    if (is_new) head->second = add_head(*place.first, place.second);
    const SymbolId linked = head->second;
    return unit.linked[id] = linked;
  }

  std::pair<Unit*, SymbolId> find_definition(Unit& unit, SymbolId id) {
    const Symbol& mentioned = unit.module().symbol(id);
    auto claim = claims_.find(mentioned.name);
    if (claim == claims_.end() || claim->second.strength <= Strength::Copy) {
      for (Unit& library : libraries_) {
        if (const std::optional<SymbolId> found = library.library->find(mentioned.name)) return {&library, *found};
      }
    }
    // Only libraries mention it, and the first to do so declares it for all.
    if (claim == claims_.end())
      claim = claims_.emplace(mentioned.name, Claim{&unit, id, nullptr, Strength::Declaration}).first;
    const Alias* alias = claim->second.alias;
    if (alias != nullptr && (alias->offset != 0 || alias->may_be_replaced())) {
      fail(unit.copier.copy(mentioned.location),
           spelling_of_symbol(mentioned.name) + " is an alias in another file, and is weak or points into a variable");
    }
    return {claim->second.unit, claim->second.id};
  }

  // A variable has its bytes from the start, for folding.
  SymbolId add_head(Unit& unit, SymbolId id) {
    SymbolId linked = 0;
    if (is_function(id)) {
      linked = function_symbol(static_cast<FunctionId>(result_.functions.size()));
      result_.functions.emplace_back().signature = unit.copier.copy(unit.module().functions[function_of(id)].signature);
    } else {
      linked = static_cast<GlobalId>(result_.globals.size());
      Global& variable = result_.globals.emplace_back(unit.module().globals[id]);
      variable.location = unit.copier.copy(variable.location);
      variable.is_declaration |= unit.library != nullptr && !unit.library->complete(id).ok();
    }
    origins_.emplace(linked, Origin{&unit, id});

    Symbol& head = symbol(linked);
    const auto claim = is_linked_by_name(head) ? claims_.find(head.name) : claims_.end();
    bool is_referenced = false;
    if (unit.library == nullptr && claim != claims_.end()) {
      head.visibility = claim->second.visibility;
      head.alignment = claim->second.alignment;
      is_referenced = claim->second.is_referenced;
    } else if (unit.library != nullptr && unit.library->find(head.name) == id) {
      head.linkage = Linkage::Internal;
      head.visibility = Visibility::Default;
    }
    if (is_function(id)) {
      Signature& signature = result_.functions.back().signature;
      signature.is_referenced = unit.library == nullptr && (signature.is_referenced || is_referenced);
    }
    return linked;
  }

  // Step 3.

  SymbolId need(SymbolId id) {
    if (!std::exchange(origins_.at(id).is_needed, true)) work_.push_back(id);
    return id;
  }

  void fill(SymbolId id) {
    const Origin origin = origins_.at(id);
    if (origin.unit->library != nullptr) {
      status_.Update(origin.unit->library->complete(origin.id));
      if (!std::exchange(origin.unit->is_used, true)) add_printf_formats(origin.unit->module());
    }
    if (!status_.ok()) return;
    is_function(id) ? fill_function(function_of(id), *origin.unit, function_of(origin.id))
                    : fill_variable(id, *origin.unit);
  }

  void fill_variable(GlobalId id, Unit& unit) {
    std::vector<Relocation> relocations = result_.globals[id].relocations;
    for (Relocation& relocation : relocations) {
      relocation.target = need(find_symbol(unit, relocation.target));
      if (relocation.origin) relocation.origin = need(find_symbol(unit, *relocation.origin));
      if (is_function(relocation.target))
        result_.functions[function_of(relocation.target)].signature.is_referenced = true;
    }
    result_.globals[id].relocations = std::move(relocations);
  }

  void fill_function(FunctionId id, Unit& unit, FunctionId original) {
    Function& function = result_.functions[id];
    if (unit.module().functions[original].is_declaration()) return;
    unit.copier.copy_body(unit.module().functions[original], function,
                          [&](SymbolId used) { return find_symbol(unit, used); });
    check_uses(function);
    if (unit.library != nullptr && status_.ok() && reads_control_constant(function)) fold(function);
    for (ValueId value = 0; value < function.num_values(); ++value) {
      const Value& use = function[value];
      if (use.op == Op::GlobalAddress) need(use.global);
      if (use.op == Op::FunctionAddress) need(function_symbol(use.global));
      if (use.op == Op::Call) need(function_symbol(use.call.callee));
    }
  }

  // The body was checked against declarations, which another file's definitions may contradict.
  void check_uses(const Function& function) {
    for (ValueId id = 0; id < function.num_values() && status_.ok(); ++id) {
      const Value& use = function[id];
      if (use.op == Op::GlobalAddress && use.type.address_space() != result_.globals[use.global].space) {
        const Global& variable = result_.globals[use.global];
        fail(variable.location, absl::StrCat(spelling_of_symbol(function.signature.name), " expects ",
                                             spelling_of_symbol(variable.name), " in another address space"));
      }
      const std::optional<std::string> fault =
          use.op == Op::Call ? find_type_error(result_, function, id) : std::nullopt;
      if (fault) fail(use.location, *fault + "\nnote: its declaration here doesn't fit its definition in another file");
    }
  }

  bool reads_control_constant(const Function& function) const {
    for (ValueId id = 0; id < function.num_values(); ++id) {
      if (function[id].op != Op::GlobalAddress) continue;
      const Global& variable = result_.globals[function[id].global];
      if (variable.is_constant && !variable.is_declaration && variable.size <= sizeof(uint64_t)) return true;
    }
    return false;
  }

  void fold(Function& function) {
    if (!preparer_) preparer_.emplace();
    status_ = preparer_->run_pass("simplify", result_, function, {});
    if (status_.ok()) function = preparer_->result().function;
  }

  // Variables that were only folded go. Functions take the modes of the kernels, if those agree.
  void finish_library_symbols() {
    const FunctionAttributes* modes = nullptr;
    bool agree = true;
    for (const Function& function : result_.functions) {
      if (!function.signature.is_kernel || function.is_declaration()) continue;
      if (modes == nullptr) modes = &function.signature.attributes;
      agree &= have_same_modes(*modes, function.signature.attributes);
    }
    for_each_symbol(result_, [&](SymbolId id) {
      const Origin& origin = origins_.at(id);
      if (origin.unit->library == nullptr) return;
      if (is_function(id)) {
        Signature& signature = result_.functions[function_of(id)].signature;
        if (modes != nullptr && agree && !signature.is_kernel) inherit_modes(*modes, signature.attributes);
      } else if (!origin.is_needed) {
        result_.globals[id].is_declaration = true;
        result_.globals[id].relocations.clear();
      }
    });
  }

  void rename_locals() {
    HashSet<std::string> taken;
    for (const Alias& alias : result_.aliases) taken.insert(alias.name);
    for_each_symbol(result_, [&](SymbolId id) {
      if (is_linked_by_name(symbol(id))) taken.insert(symbol(id).name);
    });
    uint32_t suffix = 0;
    for_each_symbol(result_, [&](SymbolId id) {
      Symbol& local = symbol(id);
      if (is_linked_by_name(local) || local.name.empty()) return;
      for (const std::string stem = local.name; !taken.insert(local.name).second;)
        local.name = absl::StrCat(stem, ".", ++suffix);
    });
  }

  const Dialect& dialect_;
  Module result_;
  absl::Status status_;
  std::deque<Unit> inputs_;
  std::deque<Unit> libraries_;
  HashMap<std::string_view, Claim> claims_;
  HashMap<SymbolId, Origin> origins_;
  std::vector<SymbolId> work_;
  std::optional<Preparer> preparer_;
};

}  // namespace

absl::StatusOr<Module> link(std::span<const std::shared_ptr<const Module>> modules, std::span<Library> libraries,
                            const Dialect& dialect) {
  for (Library& library : libraries) {
    if (absl::Status status = library.recover(); !status.ok()) return status;
  }
  return Linker(dialect).link(modules, libraries);
}

}  // namespace gcnisel::ir
