#include "target/amdgpu/sim/code_object.h"

#include <elf.h>

#include <cstring>
#include <map>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/sim/documents.h"

namespace gcnisel::amdgpu::sim {
namespace {

using ByteSpan = std::span<const uint8_t>;

constexpr uint8_t kHsaOsAbi = 64;
constexpr uint32_t kMetadataNote = 32;
constexpr uint32_t kAbsolute64 = 3, kRelative64 = 13;

template <typename... Pieces>
absl::Status malformed(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

std::optional<ByteSpan> slice(ByteSpan bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return std::nullopt;
  return bytes.subspan(offset, size);
}

template <typename T>
std::optional<std::vector<T>> read_table(ByteSpan bytes, uint64_t offset, uint64_t count) {
  std::optional<ByteSpan> part = count <= bytes.size() ? slice(bytes, offset, count * sizeof(T)) : std::nullopt;
  if (!part) return std::nullopt;
  std::vector<T> table(count);
  if (count != 0) std::memcpy(table.data(), part->data(), part->size());
  return table;
}

template <typename T>
std::optional<T> read(ByteSpan bytes, uint64_t offset) {
  std::optional<std::vector<T>> table = read_table<T>(bytes, offset, 1);
  return table ? std::optional(table->front()) : std::nullopt;
}

struct Symbol {
  std::string name;
  Elf64_Sym entry;
};

class Loader {
 public:
  explicit Loader(ByteSpan file) : file_(file) {}

  absl::StatusOr<CodeObject> load() {
    for (auto step : {&Loader::read_headers, &Loader::map_segments, &Loader::read_symbols, &Loader::relocate,
                      &Loader::read_metadata, &Loader::read_descriptors}) {
      if (absl::Status status = (this->*step)(); !status.ok()) return status;
    }
    object_.lines = LineTable(section_named(".debug_line"), section_named(".debug_line_str"));
    return std::move(object_);
  }

 private:
  absl::Status read_headers() {
    std::optional<Elf64_Ehdr> header = read<Elf64_Ehdr>(file_, 0);
    if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return malformed("not an ELF file");
    const unsigned char* ident = header->e_ident;
    if (ident[EI_CLASS] != ELFCLASS64 || ident[EI_DATA] != ELFDATA2LSB || header->e_machine != EM_AMDGPU) {
      return malformed("not an ELF file for AMD GPUs");
    }
    if (ident[EI_OSABI] != kHsaOsAbi) return malformed("not compiled for amdhsa");
    if (int version = ident[EI_ABIVERSION] + 2; version < 4 || version > 6) {
      return malformed("code object version ", version, " is not supported; use 4, 5 or 6");
    }
    if (header->e_type != ET_DYN) return malformed("not a linked code object; link it with ld.lld -shared");
    absl::StatusOr<Subtarget> gpu = find_subtarget_by_elf_flags(header->e_flags);
    if (!gpu.ok()) return gpu.status();
    object_.gpu = *gpu;
    auto programs = read_table<Elf64_Phdr>(file_, header->e_phoff, header->e_phnum);
    auto sections = read_table<Elf64_Shdr>(file_, header->e_shoff, header->e_shnum);
    if (!programs || !sections) return malformed("the program or section headers lie outside the file");
    programs_ = *programs;
    sections_ = *sections;
    if (header->e_shstrndx < sections_.size()) section_names_ = contents_of(sections_[header->e_shstrndx]);
    return absl::OkStatus();
  }

  // Both are empty for a section that is missing or damaged.
  ByteSpan contents_of(const Elf64_Shdr& section) const {
    return slice(file_, section.sh_offset, section.sh_size).value_or(ByteSpan());
  }
  ByteSpan section_named(std::string_view name) const {
    for (const Elf64_Shdr& section : sections_) {
      const std::optional<ByteSpan> found = slice(section_names_, section.sh_name, name.size() + 1);
      if (found && found->back() == 0 && std::ranges::equal(found->first(name.size()), name))
        return contents_of(section);
    }
    return {};
  }

  absl::Status map_segments() {
    for (const Elf64_Phdr& program : programs_) {
      if (program.p_type != PT_LOAD) continue;
      std::optional<ByteSpan> contents = slice(file_, program.p_offset, program.p_filesz);
      if (!contents || program.p_filesz > program.p_memsz) return malformed("a segment lies outside the file");
      if (!Segment{0, CodeObject::kMaxImageBytes}.contains(program.p_vaddr, program.p_memsz)) {
        return malformed("the segments take more than ", CodeObject::kMaxImageBytes, " bytes");
      }
      if (program.p_vaddr < object_.image.size()) return malformed("the segments overlap or are out of order");
      object_.image.resize(program.p_vaddr + program.p_memsz);
      std::ranges::copy(*contents, object_.image.data() + program.p_vaddr);
      object_.segments.push_back(
          {program.p_vaddr, program.p_memsz, (program.p_flags & PF_W) != 0, (program.p_flags & PF_X) != 0});
    }
    return absl::OkStatus();
  }

  std::optional<std::vector<Symbol>> symbols_of(const Elf64_Shdr& section) const {
    constexpr size_t kMaxNameBytes = size_t{1} << 28;  // Many symbols may share one long name.
    auto entries = read_table<Elf64_Sym>(file_, section.sh_offset, section.sh_size / sizeof(Elf64_Sym));
    if (!entries || section.sh_link >= sections_.size()) return std::nullopt;
    std::optional<ByteSpan> names =
        slice(file_, sections_[section.sh_link].sh_offset, sections_[section.sh_link].sh_size);
    std::vector<Symbol> symbols;
    size_t name_bytes = 0;
    for (const Elf64_Sym& entry : *entries) {
      if (!names || entry.st_name >= names->size() || name_bytes > kMaxNameBytes) return std::nullopt;
      ByteSpan name = names->subspan(entry.st_name);
      symbols.push_back({std::string(name.begin(), std::ranges::find(name, 0)), entry});
      name_bytes += symbols.back().name.size();
    }
    return symbols;
  }

  // A runtime sees only the dynamic symbols. The others serve to name functions in reports.
  absl::Status read_symbols() {
    for (uint32_t type : {SHT_DYNSYM, SHT_SYMTAB}) {
      auto section = std::ranges::find(sections_, type, &Elf64_Shdr::sh_type);
      if (section == sections_.end()) continue;
      std::optional<std::vector<Symbol>> symbols = symbols_of(*section);
      if (!symbols) return malformed("a symbol table is damaged");
      for (const auto& [name, entry] : *symbols) {
        if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC)
          object_.functions.push_back({name, entry.st_value, entry.st_size});
      }
      if (type == SHT_DYNSYM) dynamic_symbols_ = std::move(*symbols);
    }
    return absl::OkStatus();
  }

  absl::Status apply(const Elf64_Rela& relocation) {
    uint64_t value = CodeObject::kLoadAddress + relocation.r_addend;
    uint32_t type = ELF64_R_TYPE(relocation.r_info);
    if (type == kAbsolute64) {
      if (ELF64_R_SYM(relocation.r_info) >= dynamic_symbols_.size()) return malformed("a relocation names no symbol");
      const Symbol& symbol = dynamic_symbols_[ELF64_R_SYM(relocation.r_info)];
      const bool is_defined = symbol.entry.st_shndx != SHN_UNDEF;
      if (!is_defined && ELF64_ST_BIND(symbol.entry.st_info) != STB_WEAK)
        return malformed("undefined symbol '", symbol.name, "'");
      value = is_defined ? value + symbol.entry.st_value : relocation.r_addend;
    } else if (type != kRelative64) {
      return malformed("dynamic relocation type ", type, " is not supported");
    }
    if (!slice(object_.image, relocation.r_offset, sizeof value))
      return malformed("a relocation lies outside the segments");
    std::memcpy(&object_.image[relocation.r_offset], &value, sizeof value);
    return absl::OkStatus();
  }

  absl::Status relocate() {
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) == 0) continue;
      auto relocations = read_table<Elf64_Rela>(file_, section.sh_offset, section.sh_size / sizeof(Elf64_Rela));
      if (!relocations) return malformed("the relocations lie outside the file");
      for (const Elf64_Rela& relocation : *relocations) {
        if (absl::Status status = apply(relocation); !status.ok()) return status;
      }
    }
    return absl::OkStatus();
  }

  std::optional<ByteSpan> find_metadata(ByteSpan notes) const {
    auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
    uint64_t offset = 0;
    while (std::optional<Elf64_Nhdr> note = read<Elf64_Nhdr>(notes, offset)) {
      std::optional<ByteSpan> name = slice(notes, offset + sizeof *note, note->n_namesz);
      offset += sizeof *note + padded(note->n_namesz);
      if (note->n_type == kMetadataNote && name && std::ranges::equal(*name, "AMDGPU"))
        return slice(notes, offset, note->n_descsz);
      offset += padded(note->n_descsz);
    }
    return std::nullopt;
  }

  absl::Status read_metadata() {
    for (const Elf64_Phdr& program : programs_) {
      std::optional<ByteSpan> notes = slice(file_, program.p_offset, program.p_filesz);
      std::optional<ByteSpan> note = program.p_type == PT_NOTE && notes ? find_metadata(*notes) : std::nullopt;
      if (!note) continue;
      absl::StatusOr<Metadata> metadata = parse_metadata(*note);
      if (!metadata.ok()) return metadata.status();
      metadata_ = std::move(metadata->kernels);
      object_.printf_formats = std::move(metadata->printf_formats);
      return absl::OkStatus();
    }
    return malformed("there is no AMDGPU metadata note");
  }

  absl::Status read_descriptors() {
    std::map<std::string_view, uint64_t> addresses;
    for (const Symbol& symbol : dynamic_symbols_) addresses[symbol.name] = symbol.entry.st_value;
    for (KernelMetadata& metadata : metadata_) {
      Kernel& kernel = metadata.kernel;
      auto address = addresses.find(metadata.symbol);
      if (address == addresses.end()) return malformed("there is no dynamic symbol '", metadata.symbol, "'");
      kernel.descriptor_address = address->second;
      std::optional<KernelDescriptor> descriptor = read<KernelDescriptor>(object_.image, address->second);
      if (!descriptor || address->second % 64 != 0)
        return malformed("'", metadata.symbol, "' is misaligned or outside the segments");
      kernel.descriptor = *descriptor;
      kernel.gpu = object_.gpu;
      if (kernel.gpu.has_wave32) kernel.gpu.set_wave_size(descriptor->wave_size());
      if (kernel.entry() % 256 != 0) return malformed("the entry point of '", kernel.name, "' is not 256-byte aligned");
      if (metadata.lds_bytes != descriptor->lds_bytes || metadata.scratch_bytes != descriptor->scratch_bytes) {
        return malformed("the metadata and the descriptor of '", kernel.name, "' give different LDS or scratch sizes");
      }
      object_.kernels.push_back(std::move(kernel));
    }
    return absl::OkStatus();
  }

  ByteSpan file_;
  ByteSpan section_names_;
  std::vector<Elf64_Phdr> programs_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Symbol> dynamic_symbols_;
  std::vector<KernelMetadata> metadata_;
  CodeObject object_;
};

}  // namespace

absl::StatusOr<CodeObject> load_code_object(std::span<const uint8_t> file) { return Loader(file).load(); }

}  // namespace gcnisel::amdgpu::sim
