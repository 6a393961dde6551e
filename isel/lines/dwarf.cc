#include "isel/lines/dwarf.h"

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <utility>

namespace gcnisel::isel {
namespace {

constexpr uint16_t kDwarfVersion = 4;
constexpr uint8_t kAddressBytes = 8;

enum Tag : uint8_t { kTagUnit = 0x11, kTagInlinedCall = 0x1d, kTagSubprogram = 0x2e };
enum Attribute : uint8_t {
  kName = 0x03,
  kLineProgram = 0x10,
  kLowPc = 0x11,
  kHighPc = 0x12,
  kInline = 0x20,
  kProducer = 0x25,
  kAbstractOrigin = 0x31,
  kDeclFile = 0x3a,
  kDeclLine = 0x3b,
  kRanges = 0x55,
  kCallColumn = 0x57,
  kCallFile = 0x58,
  kCallLine = 0x59,
  kLinkageName = 0x6e,
};
enum Form : uint8_t { kAddress = 0x01, kWord = 0x06, kString = 0x08, kNumber = 0x0f, kEntry = 0x13, kOffset = 0x17 };

// The kinds of entry that we write. write_abbreviations gives their fields.
enum Abbreviation : uint8_t { kEndOfChildren, kUnitEntry, kFunctionEntry, kInlinedFunctionEntry, kInlinedCallEntry };

enum LineOpcode : uint8_t {
  kExtended = 0,
  kAdvancePc = 2,
  kAdvanceLine = 3,
  kSetFile = 4,
  kSetColumn = 5,
  kFirstSpecial = 13,
};
enum ExtendedLineOpcode : uint8_t { kEndSequence = 1, kSetAddress = 2 };

// A special opcode advances the address and the line at once, the latter by one of kLineRange steps from kLineBase.
constexpr int kLineBase = -5, kLineRange = 14;
constexpr uint32_t kAddressUnit = 4;

class SectionWriter {
 public:
  explicit SectionWriter(DebugSection& section) : section_(section) {}

  uint32_t size() const { return static_cast<uint32_t>(section_.bytes.size()); }

  void bytes(std::initializer_list<int> values) {
    for (const int value : values) section_.bytes += static_cast<char>(value);
  }
  template <typename Integer>
  void fixed(Integer value) {
    section_.bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void string(std::string_view text) { (section_.bytes += text) += '\0'; }
  // Seven bits at a time. The eighth says that more follow.
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) section_.bytes += static_cast<char>(value | 0x80);
    section_.bytes += static_cast<char>(value);
  }
  void signed_number(int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7) section_.bytes += static_cast<char>(value | 0x80);
    section_.bytes += static_cast<char>(value & 0x7f);
  }

  void address(uint32_t function, uint32_t offset = 0) { refer({size(), true, function, offset}); }
  void offset_into(DebugSectionId section, uint32_t offset) { refer({size(), false, section, offset}); }

  // A field that counts the bytes from its own end up to the call of end_length.
  uint32_t begin_length() {
    fixed(uint32_t{0});
    return size();
  }
  void end_length(uint32_t start) {
    const uint32_t length = size() - start;
    std::memcpy(&section_.bytes[start - sizeof length], &length, sizeof length);
  }

 private:
  void refer(const DebugSection::Reference& reference) {
    section_.references.push_back(reference);
    section_.bytes.append(reference.size(), '\0');
  }

  DebugSection& section_;
};

void write_abbreviations(SectionWriter out) {
  const auto define = [&](Abbreviation code, Tag tag, bool has_children, std::initializer_list<int> fields) {
    out.bytes({code, tag, has_children});
    out.bytes(fields);
    out.bytes({0, 0});
  };
  define(kUnitEntry, kTagUnit, true,
         {kProducer, kString, kName, kString, kLineProgram, kOffset, kLowPc, kAddress, kRanges, kOffset});
  define(kFunctionEntry, kTagSubprogram, true,
         {kName, kString, kLinkageName, kString, kDeclFile, kNumber, kDeclLine, kNumber, kLowPc, kAddress, kHighPc,
          kWord});
  define(kInlinedFunctionEntry, kTagSubprogram, false,
         {kName, kString, kLinkageName, kString, kDeclFile, kNumber, kDeclLine, kNumber, kInline, kNumber});
  define(kInlinedCallEntry, kTagInlinedCall, true,
         {kAbstractOrigin, kEntry, kRanges, kOffset, kCallFile, kNumber, kCallLine, kNumber, kCallColumn, kNumber});
  out.bytes({0});
}

// .debug_line

void write_line_sequence(uint32_t index, const FunctionLines& function, SectionWriter& out) {
  out.bytes({kExtended, 1 + kAddressBytes, kSetAddress});
  out.address(index);
  FunctionLines::Row state{.line = 1};
  for (const FunctionLines::Row& row : function.rows) {
    if (row.file != state.file) {
      out.bytes({kSetFile});
      out.number(row.file + 1);
    }
    if (row.column != state.column) {
      out.bytes({kSetColumn});
      out.number(row.column);
    }
    int64_t lines = int64_t{row.line} - state.line;
    if (lines < kLineBase || lines >= kLineBase + kLineRange) {
      out.bytes({kAdvanceLine});
      out.signed_number(std::exchange(lines, 0));
    }
    uint32_t words = (row.offset - state.offset) / kAddressUnit;
    if (words >= (UINT8_MAX - kFirstSpecial) / kLineRange) {
      out.bytes({kAdvancePc});
      out.number(std::exchange(words, 0));
    }
    out.bytes({static_cast<int>(kFirstSpecial + words * kLineRange + (lines - kLineBase))});
    state = row;
  }
  out.bytes({kAdvancePc});
  out.number((function.code_bytes - state.offset) / kAddressUnit);
  out.bytes({kExtended, 1, kEndSequence});
}

void write_line_table(const ir::DebugInfo& debug, std::span<const FunctionLines* const> functions, SectionWriter out) {
  const uint32_t table = out.begin_length();
  out.fixed(kDwarfVersion);
  const uint32_t header = out.begin_length();
  constexpr int kOperationsPerInstruction = 1, kRowsAreStatements = 1;
  out.bytes({kAddressUnit, kOperationsPerInstruction, kRowsAreStatements, kLineBase, kLineRange, kFirstSpecial});
  out.bytes({0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});  // How many operands each standard opcode has.
  HashMap<std::string_view, uint32_t> directories = {{"", 0}};
  for (const ir::DebugInfo::File& file : debug.files) {
    if (directories.try_emplace(file.directory, directories.size()).second) out.string(file.directory);
  }
  out.bytes({0});
  for (const ir::DebugInfo::File& file : debug.files) {
    out.string(file.name);
    out.number(directories[file.directory]);
    out.bytes({0, 0});  // Its time and its size are unknown.
  }
  out.bytes({0});
  out.end_length(header);
  for (uint32_t i = 0; i < functions.size(); ++i) {
    if (!functions[i]->rows.empty()) write_line_sequence(i, *functions[i], out);
  }
  out.end_length(table);
}

// .debug_info and .debug_ranges

// By frame, the offsets at which the code enters and leaves it, in turn. A frame includes those within it.
std::vector<std::vector<uint32_t>> find_bounds(const FunctionLines& function) {
  std::vector<std::vector<uint32_t>> bounds(function.frames.size());
  uint32_t current = 0;
  const auto move_to = [&](uint32_t frame, uint32_t offset) {
    // Both climb until they meet in the frame that holds them, and the one with the higher number is not that.
    for (uint32_t left = std::exchange(current, frame); left != frame;) {
      uint32_t& deeper = left > frame ? left : frame;
      bounds[deeper].push_back(offset);
      deeper = function.frames[deeper].parent;
    }
  };
  for (const FunctionLines::Row& row : function.rows) move_to(row.frame, row.offset);
  move_to(0, function.code_bytes);
  return bounds;
}

class UnitWriter {
 public:
  UnitWriter(const ir::DebugInfo& debug, DebugSection& info, DebugSection& ranges)
      : debug_(debug), info_(info), ranges_(ranges), inlined_entries_(debug.subprograms.size()) {}

  void write(std::span<const FunctionLines* const> functions, const FunctionLines& first) {
    const uint32_t unit = info_.begin_length();
    info_.fixed(kDwarfVersion);
    info_.offset_into(kDebugAbbrev, 0);
    info_.bytes({kAddressBytes, kUnitEntry});
    info_.string("gcn-isel");
    info_.string(debug_.files[first.rows.front().file].name);
    info_.offset_into(kDebugLine, 0);
    info_.fixed(uint64_t{0});
    info_.offset_into(kDebugRanges, ranges_.size());
    for (uint32_t i = 0; i < functions.size(); ++i) {
      if (functions[i]->rows.empty()) continue;
      ranges_.address(i);
      ranges_.address(i, functions[i]->code_bytes);
    }
    end_ranges();
    for (uint32_t i = 0; i < functions.size(); ++i) {
      if (!functions[i]->rows.empty()) write_function(i, *functions[i]);
    }
    info_.bytes({kEndOfChildren});
    info_.end_length(unit);
  }

 private:
  void end_ranges() { ranges_.fixed(std::array<uint64_t, 2>{}); }

  void begin_subprogram(Abbreviation code, ir::SubprogramId id) {
    const ir::DebugInfo::Subprogram& subprogram = debug_.subprograms[id];
    info_.bytes({code});
    info_.string(subprogram.name);
    info_.string(subprogram.linkage_name.empty() ? subprogram.name : subprogram.linkage_name);
    info_.number(subprogram.file + 1);
    info_.number(subprogram.line);
  }

  void write_function(uint32_t index, const FunctionLines& function) {
    constexpr int kWasInlined = 1;
    std::vector<std::vector<uint32_t>> children(function.frames.size());
    for (uint32_t frame = 1; frame < function.frames.size(); ++frame) {
      const auto [parent, subprogram, call] = function.frames[frame];
      children[parent].push_back(frame);
      if (inlined_entries_[subprogram] != 0) continue;
      inlined_entries_[subprogram] = info_.size();
      begin_subprogram(kInlinedFunctionEntry, subprogram);
      info_.number(kWasInlined);
    }
    begin_subprogram(kFunctionEntry, function.frames[0].subprogram);
    info_.address(index);
    info_.fixed(function.code_bytes);

    const std::vector<std::vector<uint32_t>> bounds = find_bounds(function);
    std::vector<std::span<const uint32_t>> unwritten = {children[0]};  // Of each open entry.
    while (!unwritten.empty()) {
      if (unwritten.back().empty()) {
        info_.bytes({kEndOfChildren});
        unwritten.pop_back();
        continue;
      }
      const uint32_t frame = unwritten.back().front();
      unwritten.back() = unwritten.back().subspan(1);
      write_inlined_call(index, function.frames[frame], bounds[frame]);
      unwritten.emplace_back(children[frame]);
    }
  }

  void write_inlined_call(uint32_t function, const FunctionLines::Frame& frame, std::span<const uint32_t> bounds) {
    const ir::DebugInfo::Position& call = debug_.positions[frame.call];
    info_.bytes({kInlinedCallEntry});
    info_.fixed(inlined_entries_[frame.subprogram]);
    info_.offset_into(kDebugRanges, ranges_.size());
    for (const uint32_t number : {call.file + 1, call.line, call.column}) info_.number(number);

    ranges_.fixed(~uint64_t{0});  // The bounds count from the address that follows.
    ranges_.address(function);
    for (const uint64_t bound : bounds) ranges_.fixed(bound);
    end_ranges();
  }

  const ir::DebugInfo& debug_;
  SectionWriter info_;
  SectionWriter ranges_;
  std::vector<uint32_t> inlined_entries_;  // By subprogram: the offset of the entry that its inlined calls share.
};

}  // namespace

std::vector<DebugSection> write_dwarf(const ir::DebugInfo& debug, std::span<const FunctionLines* const> functions) {
  const auto first = std::ranges::find_if(functions, [](const FunctionLines* each) { return !each->rows.empty(); });
  if (first == functions.end()) return {};
  std::vector<DebugSection> sections(kNumDebugSections);
  write_abbreviations(SectionWriter(sections[kDebugAbbrev]));
  UnitWriter(debug, sections[kDebugInfo], sections[kDebugRanges]).write(functions, **first);
  write_line_table(debug, functions, SectionWriter(sections[kDebugLine]));
  return sections;
}

}  // namespace gcnisel::isel
