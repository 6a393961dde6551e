#include "target/amdgpu/emit/elf_file.h"

#include <array>
#include <utility>

namespace gcnisel::amdgpu {
namespace {

constexpr uint8_t kOsAbiHsa = 64;

}  // namespace

uint32_t add_string(std::string& table, std::string_view text) {
  const auto offset = static_cast<uint32_t>(table.size());
  table += text;
  table += '\0';
  return offset;
}

ElfFile::ElfFile(const Object& object) : adopted_(object.sections.size()) { add_section("", SHT_NULL, 0, 0); }

ElfFile::Section& ElfFile::add_section(std::string_view name, uint32_t type, uint64_t flags, uint64_t alignment) {
  Section& section = sections_.emplace_back();
  section.index = static_cast<uint16_t>(sections_.size() - 1);
  section.header.sh_name = add_string(section_names_, name);
  section.header.sh_type = type;
  section.header.sh_flags = flags;
  section.header.sh_addralign = alignment;
  if (type == SHT_SYMTAB || type == SHT_DYNSYM) section.header.sh_entsize = sizeof(Elf64_Sym);
  if (type == SHT_RELA) section.header.sh_entsize = sizeof(Elf64_Rela);
  if (type == SHT_DYNAMIC) section.header.sh_entsize = sizeof(Elf64_Dyn);
  if (type == SHT_HASH) section.header.sh_entsize = sizeof(Elf64_Word);
  return section;
}

ElfFile::Section* ElfFile::adopt(Object& object, SectionId id) {
  constexpr std::array<uint64_t, 4> kFlags = {SHF_EXECINSTR, 0, SHF_WRITE, SHF_WRITE};  // By SectionKind.
  Object::Section& source = object.sections[id];
  if (source.alignment == 0) return nullptr;
  Section& section = add_section(source.name, source.kind == SectionKind::Zeros ? SHT_NOBITS : SHT_PROGBITS,
                                 SHF_ALLOC | kFlags[static_cast<size_t>(source.kind)], source.alignment);
  section.bytes = std::move(source.bytes);
  section.header.sh_size = source.size;
  return adopted_[id] = &section;
}

ElfFile::Section& ElfFile::adopt_note(Object& object) {
  Section& note = add_section(".note", SHT_NOTE, SHF_ALLOC, 4);
  note.bytes = std::move(object.note);
  return note;
}

std::vector<ElfFile::Section*> ElfFile::adopt_debug_sections(Object& object) {
  std::vector<Section*> sections;
  for (isel::DebugSection& source : object.debug) {
    sections.push_back(&add_section(isel::kDebugSectionNames[sections.size()], SHT_PROGBITS, 0, 1));
    sections.back()->bytes = std::move(source.bytes);
  }
  return sections;
}

Elf64_Sym ElfFile::make_symbol(const Object::Symbol& symbol, std::string& names) const {
  constexpr std::array<uint8_t, 3> kVisibilities = {STV_DEFAULT, STV_HIDDEN, STV_PROTECTED};
  const uint8_t binding = symbol.source->is_local() ? STB_LOCAL : symbol.source->is_weak() ? STB_WEAK : STB_GLOBAL;
  const Section* section = adopted(symbol.section);
  const uint8_t type = section == nullptr                                ? STT_NOTYPE
                       : (section->header.sh_flags & SHF_EXECINSTR) != 0 ? STT_FUNC
                                                                         : STT_OBJECT;
  return {.st_name = add_string(names, symbol.name),
          .st_info = static_cast<uint8_t>(ELF64_ST_INFO(binding, type)),
          .st_other = kVisibilities[static_cast<size_t>(symbol.visibility)],
          .st_shndx = section == nullptr ? uint16_t{SHN_UNDEF} : section->index,
          .st_value = section == nullptr ? 0 : section->header.sh_addr + symbol.offset,
          .st_size = symbol.size};
}

ElfFile::Section& ElfFile::add_symbol_table(const Object& object, Hidden hidden, std::vector<uint32_t>& indices,
                                            bool names_sections) {
  Section& table = add_section(".symtab", SHT_SYMTAB, 0, 8);
  Section& names = add_section(".strtab", SHT_STRTAB, 0, 1);
  table.header.sh_link = names.index;
  add_string(names.bytes, "");
  append_record(table.bytes, Elf64_Sym{});
  indices.resize(object.symbols.size());
  uint32_t count = 1;
  for (; names_sections && count < table.index; ++count)
    append_record(table.bytes,
                  Elf64_Sym{0, ELF64_ST_INFO(STB_LOCAL, STT_SECTION), 0, static_cast<uint16_t>(count), 0, 0});
  for (const bool local : {true, false}) {
    table.header.sh_info = count;
    for (size_t i = 0; i < object.symbols.size(); ++i) {
      const Object::Symbol& symbol = object.symbols[i];
      const bool becomes_local = hidden == Hidden::BecomesLocal && symbol.visibility == ir::Visibility::Hidden;
      if ((symbol.source->is_local() || becomes_local) != local) continue;
      Elf64_Sym entry = make_symbol(symbol, names.bytes);
      if (local) entry.st_info = ELF64_ST_INFO(STB_LOCAL, ELF64_ST_TYPE(entry.st_info));
      append_record(table.bytes, entry);
      indices[i] = count++;
    }
  }
  return table;
}

uint64_t ElfFile::place_sections(uint64_t offset) {
  for (; num_placed_ < sections_.size(); ++num_placed_) {
    auto& [header, bytes, index] = sections_[num_placed_];
    const bool is_stored = header.sh_type != SHT_NOBITS;
    header.sh_offset = is_stored ? ir::align_up(offset, header.sh_addralign) : offset;
    if (is_stored) header.sh_size = bytes.size();
    offset = header.sh_offset + bytes.size();
  }
  return end_ = offset;
}

std::string ElfFile::write(uint16_t type, const Subtarget& subtarget, std::span<const Elf64_Phdr> segments) {
  Section& names = add_section(".shstrtab", SHT_STRTAB, 0, 1);
  names.bytes = std::move(section_names_);
  const uint64_t headers_offset = ir::align_up(place_sections(end_), 8);

  std::string out;
  out.reserve(headers_offset + sections_.size() * sizeof(Elf64_Shdr));
  append_record(out, Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                                            kOsAbiHsa, static_cast<uint8_t>(subtarget.code_object_version - 2)},
                                .e_type = type,
                                .e_machine = EM_AMDGPU,
                                .e_version = EV_CURRENT,
                                .e_entry = 0,
                                .e_phoff = segments.empty() ? 0 : sizeof(Elf64_Ehdr),
                                .e_shoff = headers_offset,
                                .e_flags = subtarget.elf_flags(),
                                .e_ehsize = sizeof(Elf64_Ehdr),
                                .e_phentsize = static_cast<uint16_t>(segments.empty() ? 0 : sizeof(Elf64_Phdr)),
                                .e_phnum = static_cast<uint16_t>(segments.size()),
                                .e_shentsize = sizeof(Elf64_Shdr),
                                .e_shnum = static_cast<uint16_t>(sections_.size()),
                                .e_shstrndx = names.index});
  for (const Elf64_Phdr& segment : segments) append_record(out, segment);
  for (const Section& section : sections_) {
    if (section.bytes.empty()) continue;
    out.resize(section.header.sh_offset);
    out += section.bytes;
  }
  out.resize(headers_offset);
  for (const Section& section : sections_) append_record(out, section.header);
  return out;
}

}  // namespace gcnisel::amdgpu
