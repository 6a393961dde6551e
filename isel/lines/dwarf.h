// Writes the lines of a module's functions as DWARF 4, for a little-endian target with 64-bit addresses and
// instructions of whole words.
//
// .debug_line maps addresses to lines. .debug_info has one unit, with an entry for each function and within it one for
// each inlined call, whose pieces of code .debug_ranges lists. There are no types and no variables.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isel/lines/line_recorder.h"

namespace gcnisel::isel {

enum DebugSectionId : uint8_t { kDebugAbbrev, kDebugInfo, kDebugRanges, kDebugLine, kNumDebugSections };

inline constexpr std::array<std::string_view, kNumDebugSections> kDebugSectionNames = {".debug_abbrev", ".debug_info",
                                                                                       ".debug_ranges", ".debug_line"};

struct DebugSection {
  // Zeros that are for the linker to fill in: 8 with the address of a function, or 4 with an offset into a section.
  struct Reference {
    uint32_t offset;
    bool is_address;
    uint32_t target;  // The function's index, or a DebugSectionId.
    uint32_t addend;

    unsigned size() const { return is_address ? 8 : 4; }
  };

  std::string bytes;
  std::vector<Reference> references;
};

// By DebugSectionId, or none if no function has lines. A file's number is its id plus 1.
std::vector<DebugSection> write_dwarf(const ir::DebugInfo& debug, std::span<const FunctionLines* const> functions);

}  // namespace gcnisel::isel
