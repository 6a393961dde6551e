// The text or bitcode that a module was read from, and diagnostics that point into it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace gcnisel::ir {

// A byte offset into the source. What a frontend makes through the builder has none.
using Location = uint32_t;
inline constexpr Location kNoLocation = ~Location{0};

// A diagnostic in its parts.
struct Report {
  std::string file;
  uint32_t line = 0;  // Both count from 1, and are 0 without a location.
  uint32_t column = 0;
  std::string message;
  std::string text;  // All of it, with the source line and a caret.
};

// The parts of an error that Source::error made. Any other has only a message and a text.
Report report_of(const absl::Status& error);

struct Source {
  // Bitcode has no lines to show, so a diagnostic names the symbol whose bytes it points into.
  struct Landmark {
    Location begin;
    Location end;
    std::string symbol;
  };

  std::string name;
  std::string text;
  std::vector<Landmark> landmarks = {};

  bool is_bitcode() const { return text.starts_with("BC\xc0\xde") || text.starts_with("\xde\xc0\x17\x0b"); }

  // `name:line:column: error: message`, the line and a caret. Lines of the message after its first, such as
  // "note: ..." and "help: ...", come below the caret.
  absl::Status error(Location location, std::string_view message) const;

  // The same for any severity, such as "warning".
  Report report(Location location, std::string_view severity, std::string_view message) const;

  // Counted from 1; 0 for no location, and in bitcode. It reads the text up to there.
  uint32_t line_of(Location location) const;
};

}  // namespace gcnisel::ir
