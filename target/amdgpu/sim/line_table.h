// A code object's DWARF line table, of version 2 to 5, so that reports can name the source line.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gcnisel::amdgpu::sim {

class LineTable {
 public:
  LineTable() = default;
  // From .debug_line and .debug_line_str. It reads as far as it understands them, since a launch needs neither.
  LineTable(std::span<const uint8_t> lines, std::span<const uint8_t> strings);

  // Such as "blur.hip:12:3". Empty where the table says nothing.
  std::string describe(uint64_t address) const;

 private:
  class Cursor;
  struct Row {
    uint64_t address = 0;
    uint64_t file = 0;  // In files_.
    uint64_t line = 0;  // 0 also after the end of a function.
    uint64_t column = 0;
  };
  struct Header {
    unsigned address_unit = 0;
    int line_base = 0;
    unsigned line_range = 0;
    std::vector<uint8_t> operand_counts;  // Of the standard opcodes.
    uint64_t file_zero = 0;               // In files_.
  };

  bool read_unit(Cursor unit, std::span<const uint8_t> strings);
  static bool read_names(Cursor& header, std::span<const uint8_t> strings, std::vector<std::string>& names);
  void run_program(Cursor& program, const Header& header);

  std::vector<std::string> files_;
  std::vector<Row> rows_;  // As the table has them.
};

}  // namespace gcnisel::amdgpu::sim
