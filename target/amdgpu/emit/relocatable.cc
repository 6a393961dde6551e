#include "target/amdgpu/emit/elf_file.h"
#include "target/amdgpu/emit/emit.h"

namespace gcnisel::amdgpu {

absl::StatusOr<std::string> emit_relocatable(const ir::Module& module, std::span<const FunctionCode> functions,
                                             const Subtarget& subtarget) {
  absl::StatusOr<Object> object = make_object(module, functions, subtarget);
  if (!object.ok()) return object.status();

  ElfFile file(*object);
  for (SectionId id = 0; id < object->sections.size(); ++id) file.adopt(*object, id);
  file.adopt_note(*object);
  const std::vector<ElfFile::Section*> debug = file.adopt_debug_sections(*object);
  std::vector<uint32_t> symbol_indices;
  const ElfFile::Section& symbols =
      file.add_symbol_table(*object, ElfFile::Hidden::KeepsBinding, symbol_indices, !debug.empty());

  const auto add_table = [&](std::string_view name, const ElfFile::Section& section) -> std::string& {
    ElfFile::Section& table = file.add_section(".rela" + std::string(name), SHT_RELA, SHF_INFO_LINK, 8);
    table.header.sh_link = symbols.index;
    table.header.sh_info = section.index;
    return table.bytes;
  };
  const auto add_entry = [](std::string& table, uint64_t offset, RelocationType type, uint32_t symbol, int64_t addend) {
    append_record(table, Elf64_Rela{offset, ELF64_R_INFO(symbol, uint32_t(type)), addend});
  };
  for (SectionId id = 0; id < object->sections.size(); ++id) {
    if (object->sections[id].relocations.empty()) continue;
    std::string& table = add_table(object->sections[id].name, *file.adopted(id));
    for (const auto& [offset, type, symbol, addend] : object->sections[id].relocations)
      add_entry(table, offset, type, symbol_indices[symbol], addend);
  }
  // A function's own symbol may go to another object's code, so these count from its section.
  for (size_t id = 0; id < debug.size(); ++id) {
    if (object->debug[id].references.empty()) continue;
    std::string& table = add_table(isel::kDebugSectionNames[id], *debug[id]);
    for (const auto& [offset, is_address, target, addend] : object->debug[id].references) {
      if (is_address) {
        const Object::Symbol& function = object->symbols[object->function_symbols[target]];
        add_entry(table, offset, RelocationType::Abs64, file.adopted(function.section)->index,
                  static_cast<int64_t>(function.offset + addend));
      } else {
        add_entry(table, offset, RelocationType::Abs32, debug[target]->index, addend);
      }
    }
  }
  return file.write(ET_REL, subtarget, {});
}

}  // namespace gcnisel::amdgpu
