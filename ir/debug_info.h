// Where a module's instructions come from in the frontend's source: as much of LLVM's debug information as line tables
// need. No pass decides anything by it, so it never changes the code.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/source.h"

namespace gcnisel::ir {

using FileId = uint32_t;
using SubprogramId = uint32_t;
using PositionId = uint32_t;
inline constexpr PositionId kNoPosition = ~PositionId{0};

struct DebugInfo {
  struct File {
    std::string name;
    std::string directory;
  };
  // A function of the source.
  struct Subprogram {
    std::string name;
    std::string linkage_name;
    FileId file = 0;
    uint32_t line = 0;
  };
  struct Position {
    FileId file = 0;
    uint32_t line = 0;
    uint32_t column = 0;
    SubprogramId subprogram = 0;
    PositionId inlined_at = kNoPosition;  // The call that the frontend has inlined. Its id is lower.
  };

  std::vector<File> files;
  std::vector<Subprogram> subprograms;
  std::vector<Position> positions;
};

// The positions of one function's instructions. An instruction has only its Location, which passes hand on anyway. A
// location in the module's source finds its position among the marks. Inlining makes further locations, beyond all of
// those, each of which also names the call.
class LineMap {
 public:
  struct Mark {
    Location location;
    PositionId position;
  };
  struct Site {
    Location in_source = kNoLocation;
    PositionId position = kNoPosition;
    Location call = kNoLocation;  // That was inlined here, and not by the frontend.
  };

  bool empty() const { return marks_.empty(); }
  const std::vector<Mark>& marks() const { return marks_; }

  // The instructions from this location on have that position. Locations must not fall, and a repeated one overrides.
  void mark(Location location, PositionId position) {
    if (!marks_.empty() && marks_.back().location == location) marks_.pop_back();
    if (position != (marks_.empty() ? kNoPosition : marks_.back().position)) marks_.push_back({location, position});
  }
  // The location for a copy of the callee's instruction. One that has no position gets that of the call.
  Location add_inlined(const LineMap& callee, Location instruction, Location call);

  Site site_of(Location location) const;

  // The locations that share the position of one in the module's source.
  struct Stretch {
    Location begin = kNoLocation;
    Location end = kNoLocation;
    PositionId position = kNoPosition;
  };
  Stretch stretch_around(Location location) const;
  // For diagnostics.
  Location in_source(Location location) const {
    return is_inlined(location) ? inlined_[location - kMaxSourceBytes].in_source : location;
  }

 private:
  bool is_inlined(Location location) const { return location >= kMaxSourceBytes && location != kNoLocation; }

  std::vector<Mark> marks_;
  std::vector<Site> inlined_;
};

}  // namespace gcnisel::ir
