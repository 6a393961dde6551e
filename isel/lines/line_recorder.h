// Finds the source position of each stretch of a function's finished code, and the inlined calls that it lies in.
//
// An instruction's origin leads to the location of an IR instruction, and the function's LineMap from there to a
// position. Instructions that passes have added, such as waits and moves, have no origin. They prepare for the next
// instruction that has one, and so share its position; at a block's end they keep the last.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "dag/trace.h"
#include "ir/debug_info.h"
#include "ir/hash_map.h"
#include "isel/machine/instr.h"

namespace gcnisel::isel {

// Both lists are empty for a function without debug information.
struct FunctionLines {
  // The function itself is frame 0, and each inlined call has a higher number than the frame that holds it.
  struct Frame {
    uint32_t parent = 0;
    ir::SubprogramId subprogram = 0;
    ir::PositionId call = ir::kNoPosition;
  };
  // It reaches to the next row, or to the function's end.
  struct Row {
    uint32_t offset = 0;
    ir::FileId file = 0;
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t frame = 0;
  };

  std::vector<Frame> frames;
  std::vector<Row> rows;
  uint32_t code_bytes = 0;
};

class LineRecorder {
 public:
  // The map must not be empty. This adds the first row, at the line of the function's head.
  LineRecorder(const ir::DebugInfo& debug, const ir::LineMap& map, const dag::Trace& trace, FunctionLines& lines);

  void begin_block() { left_after_run_ = SIZE_MAX; }
  // `rest` is the block from the instruction at this offset on. Returns whether a new row starts with it.
  bool record(std::span<const machine::Instr> rest, uint32_t offset) {
    return rest.size() <= left_after_run_ && begin_run(rest, offset);
  }
  void end_function(uint32_t code_bytes) { lines_.code_bytes = code_bytes; }

 private:
  using Site = ir::LineMap::Site;
  using FrameKey = std::tuple<ir::SubprogramId, ir::PositionId, ir::Location>;  // With the site of its call.

  bool begin_run(std::span<const machine::Instr> rest, uint32_t offset);
  Site site_of(ir::Location location);
  Site caller_of(const Site& site) const;
  uint32_t frame_of(Site site);

  const ir::DebugInfo& debug_;
  const ir::LineMap& map_;
  const dag::Trace& trace_;
  FunctionLines& lines_;
  size_t left_after_run_ = SIZE_MAX;  // Of the block, after the instructions whose row is settled.
  Site last_;
  ir::LineMap::Stretch stretch_;
  HashMap<FrameKey, uint32_t> frames_;
  std::vector<FrameKey> new_frames_;
};

}  // namespace gcnisel::isel
