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
  std::vector<uint32_t> symbol_indices;
  const ElfFile::Section& symbols = file.add_symbol_table(*object, ElfFile::Hidden::KeepsBinding, symbol_indices);

  for (SectionId id = 0; id < object->sections.size(); ++id) {
    if (object->sections[id].relocations.empty()) continue;
    ElfFile::Section& table =
        file.add_section(".rela" + std::string(object->sections[id].name), SHT_RELA, SHF_INFO_LINK, 8);
    table.header.sh_link = symbols.index;
    table.header.sh_info = file.adopted(id)->index;
    for (const auto& [offset, type, symbol, addend] : object->sections[id].relocations) {
      append_record(table.bytes, Elf64_Rela{offset, ELF64_R_INFO(symbol_indices[symbol], uint32_t(type)), addend});
    }
  }
  return file.write(ET_REL, subtarget, {});
}

}  // namespace gcnisel::amdgpu
