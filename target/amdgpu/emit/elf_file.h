// Writes 64-bit ELF files for AMDGPU's HSA ABI.
#pragma once

#include <elf.h>

#include <bit>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "target/amdgpu/emit/object.h"

namespace gcnisel::amdgpu {

static_assert(std::endian::native == std::endian::little, "records and instructions are copied as they lie in memory");

template <typename Record>
void append_record(std::string& out, const Record& record) {
  out.append(reinterpret_cast<const char*>(&record), sizeof record);
}

// Returns the string's offset.
uint32_t add_string(std::string& table, std::string_view text);

class ElfFile {
 public:
  struct Section {
    Elf64_Shdr header{};
    std::string bytes;
    uint16_t index = 0;
  };

  enum class Hidden : uint8_t { KeepsBinding, BecomesLocal };

  explicit ElfFile(const Object& object);

  Section& add_section(std::string_view name, uint32_t type, uint64_t flags, uint64_t alignment);
  // Takes the bytes of one of the object's sections. Returns null if nothing is in it.
  Section* adopt(Object& object, SectionId id);
  Section& adopt_note(Object& object);
  std::vector<Section*> adopt_debug_sections(Object& object);  // By DebugSectionId.
  Section* adopted(SectionId id) const { return id == kNoSection ? nullptr : adopted_[id]; }

  // The symbol's value counts from its section's address.
  Elf64_Sym make_symbol(const Object::Symbol& symbol, std::string& names) const;
  // Adds .symtab and its .strtab, and gives each symbol's index there. If `names_sections`, each section so far first
  // gets a symbol, whose index is its own.
  Section& add_symbol_table(const Object& object, Hidden hidden, std::vector<uint32_t>& indices,
                            bool names_sections = false);

  // Gives the sections that were added since the last call their offsets, from `offset` on. Returns their end.
  uint64_t place_sections(uint64_t offset);

  std::string write(uint16_t type, const Subtarget& subtarget, std::span<const Elf64_Phdr> segments);

 private:
  std::deque<Section> sections_;
  std::vector<Section*> adopted_;  // By SectionId.
  std::string section_names_;
  size_t num_placed_ = 1;
  uint64_t end_ = sizeof(Elf64_Ehdr);
};

}  // namespace gcnisel::amdgpu
