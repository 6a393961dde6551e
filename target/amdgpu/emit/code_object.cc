// Links one object into a shared one, with three segments:
//
//   read-only   the headers, .note, .dynsym, .hash, .dynstr, .rela.dyn, .rodata
//   executable  .text
//   writable    .data, .dynamic, .got, .bss
//
// A section that the module names follows the usual one of its kind.
// The layout is that of `ld.lld -shared --hash-style=sysv -z norelro`, so that the two can be compared byte for byte.

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/emit/elf_file.h"
#include "target/amdgpu/emit/emit.h"

namespace gcnisel::amdgpu {
namespace {

using Section = ElfFile::Section;

constexpr uint64_t kPageBytes = 4096;
constexpr size_t kNumSegments = 7;

// The hash function of the System V ABI.
uint32_t elf_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4) + static_cast<uint8_t>(c);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

bool uses_got(RelocationType type) {
  return type == RelocationType::GotPcRel32Lo || type == RelocationType::GotPcRel32Hi;
}

Elf64_Phdr segment_of(uint32_t type, uint32_t flags, const Section& section) {
  const Elf64_Shdr& header = section.header;
  return {type,           flags,          header.sh_offset, header.sh_addr,
          header.sh_addr, header.sh_size, header.sh_size,   header.sh_addralign};
}

class Linker {
 public:
  explicit Linker(Object object)
      : object_(std::move(object)), dynamic_indices_(object_.symbols.size()), file_(object_) {}

  absl::StatusOr<std::string> link(const ir::Module& module, const Subtarget& subtarget) {
    if (absl::Status status = choose_symbols(module); !status.ok()) return status;
    lay_out();
    write_dynamic_symbols();
    relocate();
    dynamic_->bytes = dynamic_entries();
    add_debug_sections();
    // The runtime registers each global of .symtab, and refuses a name that another code object has too.
    std::vector<uint32_t> indices;
    file_.add_symbol_table(object_, ElfFile::Hidden::BecomesLocal, indices);
    return file_.write(ET_DYN, subtarget, segments_);
  }

 private:
  absl::Status choose_symbols(const ir::Module& module) {
    for (uint32_t i = 0; i < object_.symbols.size(); ++i) {
      const Object::Symbol& symbol = object_.symbols[i];
      if (symbol.source->is_local()) continue;
      if (symbol.visibility == ir::Visibility::Hidden) continue;
      dynamic_symbols_.push_back(i);
      dynamic_indices_[i] = static_cast<uint32_t>(dynamic_symbols_.size());
    }
    for (const Object::Section& section : object_.sections) {
      for (const Object::Relocation& relocation : section.relocations) {
        const Object::Symbol& symbol = object_.symbols[relocation.symbol];
        if (symbol.section == kNoSection && !is_chosen_by_loader(relocation.symbol) && !is_null(relocation.symbol)) {
          return module.error_at(
              *symbol.source, absl::StrCat("'", symbol.name,
                                           "' is not defined here, and its visibility keeps the loader from providing "
                                           "it\nhelp: use -filetype=obj, and link with the file that defines it"));
        }
        if (uses_got(relocation.type)) got_symbols_.push_back(relocation.symbol);
        if (relocation.type == RelocationType::Abs64) count_pointer_to(relocation.symbol);
      }
    }
    std::ranges::sort(got_symbols_);
    got_symbols_.erase(std::unique(got_symbols_.begin(), got_symbols_.end()), got_symbols_.end());
    for (const uint32_t symbol : got_symbols_) count_pointer_to(symbol);
    return absl::OkStatus();
  }

  // Whether the loader may take it from another code object.
  bool is_chosen_by_loader(uint32_t index) const {
    const Object::Symbol& symbol = object_.symbols[index];
    return !symbol.source->is_local() && symbol.visibility == ir::Visibility::Default;
  }

  // A weak symbol that neither this object nor the loader provides.
  bool is_null(uint32_t index) const {
    const Object::Symbol& symbol = object_.symbols[index];
    return symbol.section == kNoSection && symbol.source->is_weak() && !is_chosen_by_loader(index);
  }

  void count_pointer_to(uint32_t symbol) {
    if (is_null(symbol)) return;
    ++num_pointers_;
    num_relative_ += !is_chosen_by_loader(symbol);
  }

  Section* add_table(const char* name, uint32_t type, uint64_t flags, uint64_t alignment, size_t size) {
    if (size == 0) return nullptr;
    Section& section = file_.add_section(name, type, SHF_ALLOC | flags, alignment);
    section.bytes.resize(size);
    return &section;
  }

  // Adds the object's sections of one kind to the file, and to the list.
  std::vector<Section*> with_kind(SectionKind kind, std::vector<Section*> sections) {
    for (SectionId id = 0; id < object_.sections.size(); ++id) {
      if (object_.sections[id].kind == kind) sections.push_back(file_.adopt(object_, id));
    }
    return sections;
  }

  // The tables get their sizes here, and their contents once all addresses are known.
  void lay_out() {
    const size_t count = dynamic_symbols_.size() + 1;
    size_t name_bytes = 1;
    for (const uint32_t i : dynamic_symbols_) name_bytes += object_.symbols[i].name.size() + 1;

    constexpr uint64_t kHeaders = sizeof(Elf64_Ehdr);
    constexpr uint64_t kSegmentBytes = kNumSegments * sizeof(Elf64_Phdr);
    segments_.push_back({PT_PHDR, PF_R, kHeaders, kHeaders, kHeaders, kSegmentBytes, kSegmentBytes, 8});
    end_offset_ = kHeaders + kSegmentBytes;

    Section& note = file_.adopt_note(object_);
    symbols_ = add_table(".dynsym", SHT_DYNSYM, 0, 8, count * sizeof(Elf64_Sym));
    hash_ = add_table(".hash", SHT_HASH, 0, 4, (2 + 2 * count) * sizeof(Elf64_Word));
    names_ = add_table(".dynstr", SHT_STRTAB, 0, 1, name_bytes);
    relocations_ = add_table(".rela.dyn", SHT_RELA, 0, 8, num_pointers_ * sizeof(Elf64_Rela));
    add_segment(PF_R, with_kind(SectionKind::Constants, {&note, symbols_, hash_, names_, relocations_}));
    add_segment(PF_R | PF_X, with_kind(SectionKind::Code, {}));
    std::vector<Section*> writable = with_kind(SectionKind::Data, {});
    dynamic_ = add_table(".dynamic", SHT_DYNAMIC, SHF_WRITE, 8, dynamic_entries().size());
    got_ = add_table(".got", SHT_PROGBITS, SHF_WRITE, 8, got_symbols_.size() * sizeof(uint64_t));
    writable.insert(writable.end(), {dynamic_, got_});
    add_segment(PF_R | PF_W, with_kind(SectionKind::Zeros, std::move(writable)));

    segments_.push_back(segment_of(PT_DYNAMIC, PF_R | PF_W, *dynamic_));
    segments_.push_back({PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 0});
    segments_.push_back(segment_of(PT_NOTE, PF_R, note));
  }

  // A segment starts on a page of its own, at the place in that page that it has in the file.
  void add_segment(uint32_t flags, std::vector<Section*> sections) {
    std::erase(sections, nullptr);
    end_offset_ = file_.place_sections(end_offset_);
    uint64_t alignment = kPageBytes;
    for (const Section* section : sections) alignment = std::max<uint64_t>(alignment, section->header.sh_addralign);
    const uint64_t offset = end_address_ == 0 ? 0 : sections.front()->header.sh_offset;
    const uint64_t page = ir::align_up(end_address_, kPageBytes);
    const uint64_t address = page + (offset - page) % alignment;
    for (Section* section : sections) {
      Elf64_Shdr& header = section->header;
      // Sections of zeros take no room in the file, so only their addresses keep them apart.
      header.sh_addr = ir::align_up(std::max(address + (header.sh_offset - offset), end_address_), header.sh_addralign);
      end_address_ = header.sh_addr + header.sh_size;
    }
    segments_.push_back(
        {PT_LOAD, flags, offset, address, address, end_offset_ - offset, end_address_ - address, alignment});
  }

  void write_dynamic_symbols() {
    const auto count = static_cast<uint32_t>(dynamic_symbols_.size() + 1);
    std::vector<Elf64_Word> hash(2 + 2 * size_t{count});  // The two sizes, the buckets and the chains.
    hash[0] = hash[1] = count;
    symbols_->bytes.resize(sizeof(Elf64_Sym));
    names_->bytes.resize(1);
    for (const uint32_t i : dynamic_symbols_) {
      const Object::Symbol& symbol = object_.symbols[i];
      append_record(symbols_->bytes, file_.make_symbol(symbol, names_->bytes));
      const uint32_t index = dynamic_indices_[i];
      hash[2 + count + index] = std::exchange(hash[2 + elf_hash(symbol.name) % count], index);
    }
    std::memcpy(hash_->bytes.data(), hash.data(), hash_->bytes.size());
    symbols_->header.sh_link = dynamic_->header.sh_link = names_->index;
    symbols_->header.sh_info = 1;
    hash_->header.sh_link = symbols_->index;
  }

  uint64_t address_of(uint32_t index) const {
    const Object::Symbol& symbol = object_.symbols[index];
    return file_.adopted(symbol.section)->header.sh_addr + symbol.offset;
  }

  uint64_t got_entry_of(uint32_t symbol) const {
    return got_->header.sh_addr +
           sizeof(uint64_t) * (std::ranges::lower_bound(got_symbols_, symbol) - got_symbols_.begin());
  }

  void write_pointer(Section& section, uint64_t place, uint32_t symbol, int64_t addend) {
    if (is_null(symbol)) {
      std::memcpy(&section.bytes[place - section.header.sh_addr], &addend, sizeof addend);
    } else if (!is_chosen_by_loader(symbol)) {
      relative_.push_back({place, uint32_t(RelocationType::Relative64), int64_t(address_of(symbol) + addend)});
    } else {
      symbolic_.push_back({place, ELF64_R_INFO(dynamic_indices_[symbol], uint32_t(RelocationType::Abs64)), addend});
    }
  }

  void relocate() {
    using enum RelocationType;
    for (SectionId id = 0; id < object_.sections.size(); ++id) {
      for (const auto& [offset, type, symbol, addend] : object_.sections[id].relocations) {
        Section& section = *file_.adopted(id);
        const uint64_t place = section.header.sh_addr + offset;
        if (type == Abs64) {
          write_pointer(section, place, symbol, addend);
          continue;
        }
        uint64_t distance = (uses_got(type) ? got_entry_of(symbol) : address_of(symbol)) + addend - place;
        if (type == Rel32Hi || type == GotPcRel32Hi) distance >>= 32;
        std::memcpy(&section.bytes[offset], &distance, type == Rel64 ? 8 : 4);
      }
    }
    for (const uint32_t symbol : got_symbols_) write_pointer(*got_, got_entry_of(symbol), symbol, 0);
    if (relocations_ == nullptr) return;
    std::ranges::sort(symbolic_, {}, [](const Elf64_Rela& entry) { return std::pair(entry.r_info, entry.r_offset); });
    relocations_->header.sh_link = symbols_->index;
    relocations_->bytes.clear();
    for (const Elf64_Rela& relocation : relative_) append_record(relocations_->bytes, relocation);
    for (const Elf64_Rela& relocation : symbolic_) append_record(relocations_->bytes, relocation);
  }

  void add_debug_sections() {
    const std::vector<Section*> sections = file_.adopt_debug_sections(object_);
    for (size_t id = 0; id < sections.size(); ++id) {
      for (const isel::DebugSection::Reference& reference : object_.debug[id].references) {
        const uint64_t base = reference.is_address ? address_of(object_.function_symbols[reference.target]) : 0;
        const uint64_t value = base + reference.addend;
        std::memcpy(&sections[id]->bytes[reference.offset], &value, reference.size());
      }
    }
  }

  std::string dynamic_entries() const {
    std::string entries;
    const auto add = [&](int64_t tag, uint64_t value) { append_record(entries, Elf64_Dyn{tag, {value}}); };
    if (relocations_ != nullptr) {
      add(DT_RELA, relocations_->header.sh_addr);
      add(DT_RELASZ, relocations_->header.sh_size);
      add(DT_RELAENT, sizeof(Elf64_Rela));
    }
    if (num_relative_ != 0) add(DT_RELACOUNT, num_relative_);
    add(DT_SYMTAB, symbols_->header.sh_addr);
    add(DT_SYMENT, sizeof(Elf64_Sym));
    add(DT_STRTAB, names_->header.sh_addr);
    add(DT_STRSZ, names_->header.sh_size);
    add(DT_HASH, hash_->header.sh_addr);
    add(DT_NULL, 0);
    return entries;
  }

  Object object_;
  std::vector<uint32_t> dynamic_indices_;  // By symbol.
  std::vector<uint32_t> dynamic_symbols_;
  std::vector<uint32_t> got_symbols_;  // Sorted.
  size_t num_pointers_ = 0;            // That the loader must write.
  size_t num_relative_ = 0;            // Those of them that point into this object.
  std::vector<Elf64_Rela> relative_;   // For the loader, which takes these first.
  std::vector<Elf64_Rela> symbolic_;

  ElfFile file_;
  std::vector<Elf64_Phdr> segments_;
  uint64_t end_offset_ = 0;
  uint64_t end_address_ = 0;
  Section* symbols_ = nullptr;
  Section* hash_ = nullptr;
  Section* names_ = nullptr;
  Section* relocations_ = nullptr;
  Section* dynamic_ = nullptr;
  Section* got_ = nullptr;
};

}  // namespace

absl::StatusOr<std::string> emit_code_object(const ir::Module& module, std::span<const FunctionCode> functions,
                                             const Subtarget& subtarget) {
  absl::StatusOr<Object> object = make_object(module, functions, subtarget);
  if (!object.ok()) return object.status();
  return Linker(*std::move(object)).link(module, subtarget);
}

}  // namespace gcnisel::amdgpu
