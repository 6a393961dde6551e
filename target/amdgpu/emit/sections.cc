#include "target/amdgpu/emit/sections.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace gcnisel::amdgpu {
namespace {

using enum SectionKind;

constexpr std::array<SectionInfo, 4> kUsualSections = {
    {{".text", Code}, {".rodata", Constants}, {".data", Data}, {".bss", Zeros}}};

// With a table of relocations for each, they stay below the indices that ELF reserves.
constexpr size_t kMaxSections = 30000;

// To assemblers, linkers or loaders these names mean a format, or a treatment, that we don't give them.
constexpr auto kSpecialFamilies = std::to_array<std::string_view>(
    {".ctors", ".dtors", ".dynamic",  ".dynstr", ".dynsym",     ".fini", ".fini_array",
     ".gnu",   ".got",   ".hash",     ".init",   ".init_array", ".note", ".preinit_array",
     ".rel",   ".rela",  ".shstrtab", ".strtab", ".symtab",     ".tbss", ".tdata"});

// Whether the name is `family`, or that with a dot and more.
bool is_in_family(std::string_view name, std::string_view family) {
  return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
}

bool is_special(std::string_view name) {
  const auto is_odd = [](char c) { return absl::ascii_iscntrl(c) || c == '"' || c == '\\'; };
  return std::ranges::any_of(name, is_odd) || name.starts_with(".debug") ||
         std::ranges::any_of(kSpecialFamilies, [&](std::string_view family) { return is_in_family(name, family); });
}

const SectionInfo* usual_section_like(std::string_view name) {
  const auto found =
      std::ranges::find_if(kUsualSections, [&](const SectionInfo& usual) { return is_in_family(name, usual.name); });
  return found == kUsualSections.end() ? nullptr : &*found;
}

bool is_all_zeros(const ir::Global& variable) {
  return variable.relocations.empty() && std::ranges::all_of(variable.bytes, [](uint8_t byte) { return byte == 0; });
}

SectionKind kind_needed_by(const ir::Global& variable) {
  const auto is_written_by_loader = [](const ir::Relocation& relocation) { return !relocation.origin; };
  if (std::ranges::any_of(variable.relocations, is_written_by_loader)) return Data;
  if (variable.is_constant && !variable.is_externally_initialized) return Constants;
  return is_all_zeros(variable) ? Zeros : Data;
}

bool can_hold(SectionKind kind, SectionKind needed) { return kind == needed || (kind == Data && needed != Code); }

}  // namespace

bool has_symbol(const ir::Module& module, ir::SymbolId id) {
  if (ir::is_function(id)) return true;
  const ir::Global& global = module.globals[id];
  return global.space != ir::AddressSpace::Local && global.section != ir::kUnemittedSection;
}

SectionPlan::SectionPlan(const ir::Module& module)
    : module_(module), sections_(kUsualSections.begin(), kUsualSections.end()) {}

absl::Status SectionPlan::add_variable(ir::GlobalId id) {
  const ir::Global& variable = module_.globals[id];
  if (variable.section.empty() || !has_place(id)) return absl::OkStatus();
  return add(variable,
             is_in_family(variable.section, ".bss") && is_all_zeros(variable) ? Zeros : kind_needed_by(variable));
}

// A name such as ".text.hot" fixes the kind. Any other section is as its members need it, and stores their zeros.
absl::Status SectionPlan::add(const ir::Symbol& symbol, SectionKind needed) {
  const std::string_view name = symbol.section;
  if (name.empty()) return absl::OkStatus();
  if (is_special(name))
    return module_.error_at(symbol, "this section's name is reserved, or has a character that assembly cannot spell");
  const SectionInfo* usual = usual_section_like(name);
  const bool is_usual = usual != nullptr && usual->name == name;
  const auto [entry, is_new] =
      named_.try_emplace(name, is_usual ? static_cast<SectionId>(usual->kind) : sections_.size());
  if (is_new && !is_usual)
    sections_.push_back({name, usual != nullptr ? usual->kind : needed == Code ? Code : Constants});
  if (sections_.size() > kMaxSections)
    return module_.error_at(symbol, absl::StrCat("a module may have at most ", kMaxSections, " sections"));

  SectionKind& kind = sections_[entry->second].kind;
  if (usual == nullptr && kind == Constants && (needed == Data || needed == Zeros)) kind = Data;
  if (can_hold(kind, needed)) return absl::OkStatus();
  constexpr std::array kContents = {"code", "constants", "variables", "variables that start as zeros"};
  return module_.error_at(
      symbol, absl::StrCat("the section '", symbol.section, "' is only for ", kContents[static_cast<size_t>(kind)]));
}

SectionId SectionPlan::find(const ir::Symbol& symbol, SectionKind needed) const {
  return symbol.section.empty() ? static_cast<SectionId>(needed) : named_.at(symbol.section);
}

SectionId SectionPlan::of_variable(ir::GlobalId id) const {
  return has_place(id) ? find(module_.globals[id], kind_needed_by(module_.globals[id])) : kNoSection;
}

}  // namespace gcnisel::amdgpu
