#include "isel/lines/line_recorder.h"

namespace gcnisel::isel {

LineRecorder::LineRecorder(const ir::DebugInfo& debug, const ir::LineMap& map, const dag::Trace& trace,
                           FunctionLines& lines)
    : debug_(debug), map_(map), trace_(trace), lines_(lines) {
  const ir::DebugInfo::Position* outermost = &debug.positions[map.marks().front().position];
  while (outermost->inlined_at != ir::kNoPosition) outermost = &debug.positions[outermost->inlined_at];
  const ir::DebugInfo::Subprogram& function = debug.subprograms[outermost->subprogram];
  lines.frames = {{.subprogram = outermost->subprogram}};
  lines.rows = {{.file = function.file, .line = function.line}};
}

bool LineRecorder::begin_run(std::span<const machine::Instr> rest, uint32_t offset) {
  Site site;
  for (; !rest.empty() && site.position == ir::kNoPosition; rest = rest.subspan(1)) {
    const ir::Location location = trace_.location_of(rest[0].origin);
    if (location != ir::kNoLocation) site = site_of(location);
  }
  left_after_run_ = rest.size();
  if (site.position == ir::kNoPosition || (site.position == last_.position && site.call == last_.call)) return false;
  last_ = site;

  const ir::DebugInfo::Position& position = debug_.positions[site.position];
  const uint32_t frame = frame_of(site);
  const FunctionLines::Row& last = lines_.rows.back();
  if (last.file == position.file && last.line == position.line && last.column == position.column && last.frame == frame)
    return false;
  lines_.rows.push_back({offset, position.file, position.line, position.column, frame});
  return true;
}

// Neighbours mostly come from one stretch of the text, which spares the search.
LineRecorder::Site LineRecorder::site_of(ir::Location location) {
  if (location >= ir::kMaxSourceBytes) return map_.site_of(location);
  if (location < stretch_.begin || location >= stretch_.end) stretch_ = map_.stretch_around(location);
  return {location, stretch_.position};
}

// The frontend's inlining lies within ours.
LineRecorder::Site LineRecorder::caller_of(const Site& site) const {
  const ir::PositionId inlined_at = debug_.positions[site.position].inlined_at;
  return inlined_at != ir::kNoPosition ? Site{.position = inlined_at, .call = site.call} : map_.site_of(site.call);
}

uint32_t LineRecorder::frame_of(Site site) {
  uint32_t frame = 0;
  for (Site caller = caller_of(site); caller.position != ir::kNoPosition; site = caller, caller = caller_of(site)) {
    const FrameKey key(debug_.positions[site.position].subprogram, caller.position, caller.call);
    if (const auto known = frames_.find(key); known != frames_.end()) {
      frame = known->second;
      break;
    }
    new_frames_.push_back(key);
  }
  for (; !new_frames_.empty(); new_frames_.pop_back()) {
    lines_.frames.push_back({frame, std::get<0>(new_frames_.back()), std::get<1>(new_frames_.back())});
    frame = frames_[new_frames_.back()] = static_cast<uint32_t>(lines_.frames.size() - 1);
  }
  return frame;
}

}  // namespace gcnisel::isel
