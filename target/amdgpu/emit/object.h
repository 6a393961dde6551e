// A module as sections, symbols and relocations: what the two kinds of ELF file are written from.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "target/amdgpu/emit/symbols.h"

namespace gcnisel::amdgpu {

// R_AMDGPU_*
enum class RelocationType : uint8_t {
  Abs64 = 3,
  Rel32 = 4,
  Rel64 = 5,
  Abs32 = 6,
  GotPcRel32Lo = 8,
  GotPcRel32Hi = 9,
  Rel32Lo = 10,
  Rel32Hi = 11,
  Relative64 = 13,
};

struct Object {
  struct Relocation {
    uint64_t offset;
    RelocationType type;
    uint32_t symbol;
    int64_t addend;
  };
  struct Section : SectionInfo {
    std::string bytes = {};  // Empty where it holds only zeros.
    uint64_t size = 0;
    uint32_t alignment = 0;  // 0 while nothing is in it.
    std::vector<Relocation> relocations = {};
  };
  struct Symbol {
    std::string name;
    const ir::Symbol* source = nullptr;
    ir::Visibility visibility = ir::Visibility::Default;
    SectionId section = kNoSection;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  std::vector<Section> sections;  // By SectionId.
  std::vector<Symbol> symbols;    // In the order of their first mention, as the assembler has them.
  std::string note;               // The metadata, with its header.
  std::vector<isel::DebugSection> debug;
  std::vector<uint32_t> function_symbols;  // By the indices that those name.
};

absl::StatusOr<Object> make_object(const ir::Module& module, std::span<const FunctionCode> functions,
                                   const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
