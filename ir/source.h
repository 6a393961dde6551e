// The text or bitcode that a module was read from, and diagnostics that point into it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace gcnisel::ir {

// A byte offset into the source. What a frontend makes through the builder has none.
using Location = uint32_t;
inline constexpr Location kNoLocation = ~Location{0};
inline constexpr Location kMaxSourceBytes = Location{1} << 31;  // Higher locations are a LineMap's.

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

  // A linked module has no text of its own. Its locations run through those of its files, one after another.
  struct Part {
    Location begin;
    std::shared_ptr<const Source> source;
  };

  std::string name;
  std::string text;
  std::vector<Landmark> landmarks = {};
  std::vector<Part> parts = {};

  // The number of its locations, of which one is at the end of each text.
  uint64_t size() const {
    return parts.empty() ? text.size() + !text.empty() : parts.back().begin + parts.back().source->size();
  }
  // The file that a location is in, and the location there.
  std::pair<const Source&, Location> part_at(Location location) const;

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
