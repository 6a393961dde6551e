#include "target/amdgpu/sim/line_table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace gcnisel::amdgpu::sim {

// Past its end it gives zeros.
class LineTable::Cursor {
 public:
  explicit Cursor(std::span<const uint8_t> bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  Cursor take(uint64_t size) {
    const std::span<const uint8_t> part = rest_.first(std::min<uint64_t>(size, rest_.size()));
    rest_ = rest_.subspan(part.size());
    return Cursor(part);
  }
  uint64_t fixed(unsigned size) {
    uint64_t value = 0;
    for (unsigned shift = 0; const uint8_t byte : take(size).rest_)
      value |= uint64_t{byte} << std::exchange(shift, shift + 8);
    return value;
  }
  uint64_t number(bool is_signed = false) {
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; (byte & 0x80) != 0 && shift < 64; shift += 7) value |= ((byte = fixed(1)) & 0x7f) << shift;
    return is_signed && (byte & 0x40) != 0 && shift < 64 ? value | ~uint64_t{0} << shift : value;
  }
  std::string string() {
    constexpr size_t kLongestName = 4096;  // Many entries may share one long string.
    std::string text;
    for (char c = 0; text.size() < kLongestName && (c = static_cast<char>(fixed(1))) != 0;) text += c;
    return text;
  }

 private:
  std::span<const uint8_t> rest_;
};

LineTable::LineTable(std::span<const uint8_t> lines, std::span<const uint8_t> strings) {
  for (Cursor units(lines); !units.empty() && read_unit(units.take(units.fixed(4)), strings);) {
  }
}

bool LineTable::read_unit(Cursor unit, std::span<const uint8_t> strings) {
  const uint64_t version = unit.fixed(2);
  if (version < 2 || version > 5) return false;
  if (version == 5) unit.take(2);  // The sizes of addresses and segments.
  Cursor fields = unit.take(unit.fixed(4));
  Header header;
  header.address_unit = fields.fixed(1);
  fields.take(version >= 4 ? 2 : 1);
  header.line_base = static_cast<int>(fields.fixed(1) ^ 0x80) - 0x80;
  header.line_range = fields.fixed(1);
  header.operand_counts.resize(std::max<uint64_t>(fields.fixed(1), 1));
  for (size_t opcode = 1; opcode < header.operand_counts.size(); ++opcode)
    header.operand_counts[opcode] = fields.fixed(1);
  if (header.line_range == 0) return false;

  header.file_zero = files_.size();
  if (version == 5) {
    std::vector<std::string> directories;
    if (!read_names(fields, strings, directories) || !read_names(fields, strings, files_)) return false;
  } else {
    while (!fields.string().empty()) {
    }
    files_.emplace_back();
    for (std::string name; !(name = fields.string()).empty(); files_.push_back(name)) {
      for (int skipped = 0; skipped < 3; ++skipped) fields.number();
    }
  }
  run_program(unit, header);
  return true;
}

// A list of DWARF 5, which begins with the meaning and the form of each field of its entries.
bool LineTable::read_names(Cursor& header, std::span<const uint8_t> strings, std::vector<std::string>& names) {
  constexpr uint64_t kPath = 1, kString = 0x08, kNumber = 0x0f, kSixteenBytes = 0x1e, kInStrings = 0x1f;
  std::vector<std::pair<uint64_t, uint64_t>> fields(header.fixed(1));
  for (auto& [meaning, form] : fields) {
    meaning = header.number();
    form = header.number();
  }
  for (uint64_t count = header.number(); count != 0 && !fields.empty() && !header.empty(); --count) {
    std::string& name = names.emplace_back();
    for (const auto& [meaning, form] : fields) {
      Cursor table(strings);
      std::string text;
      switch (form) {
        case kString: text = header.string(); break;
        case kNumber: header.number(); break;
        case kSixteenBytes: header.take(16); break;
        case kInStrings:
          table.take(header.fixed(4));
          text = table.string();
          break;
        default: return false;
      }
      if (meaning == kPath) name = text;
    }
  }
  return true;
}

void LineTable::run_program(Cursor& program, const Header& header) {
  enum : uint8_t { kExtended, kCopy, kAdvancePc, kAdvanceLine, kSetFile, kSetColumn, kAddMostPc = 8, kAddFixedPc };
  enum : uint8_t { kEndSequence = 1, kSetAddress };
  const size_t first_special = header.operand_counts.size();
  const Row start{.file = header.file_zero + 1, .line = 1};
  Row row = start;
  while (!program.empty()) {
    const uint64_t opcode = program.fixed(1);
    if (opcode >= first_special) {
      row.address += (opcode - first_special) / header.line_range * header.address_unit;
      row.line += header.line_base + (opcode - first_special) % header.line_range;
      rows_.push_back(row);
      continue;
    }
    switch (opcode) {
      case kExtended: {
        Cursor extended = program.take(program.number());
        const uint64_t code = extended.fixed(1);
        if (code == kSetAddress) row.address = extended.fixed(8);
        if (code == kEndSequence) rows_.push_back({.address = std::exchange(row, start).address});
        break;
      }
      case kCopy: rows_.push_back(row); break;
      case kAdvancePc: row.address += program.number() * header.address_unit; break;
      case kAdvanceLine: row.line += program.number(true); break;
      case kSetFile: row.file = header.file_zero + program.number(); break;
      case kSetColumn: row.column = program.number(); break;
      case kAddMostPc: row.address += (UINT8_MAX - first_special) / header.line_range * header.address_unit; break;
      case kAddFixedPc: row.address += program.fixed(2); break;
      default:
        for (unsigned i = 0; i < header.operand_counts[opcode]; ++i) program.number();
    }
  }
}

std::string LineTable::describe(uint64_t address) const {
  for (size_t i = 0; i + 1 < rows_.size(); ++i) {
    const Row& row = rows_[i];
    if (row.line == 0 || row.file >= files_.size() || address < row.address || address >= rows_[i + 1].address)
      continue;
    return absl::StrCat(files_[row.file], ":", row.line, row.column != 0 ? absl::StrCat(":", row.column) : "");
  }
  return "";
}

}  // namespace gcnisel::amdgpu::sim
