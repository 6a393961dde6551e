#include "ir/debug_info.h"

#include <algorithm>

namespace gcnisel::ir {

Location LineMap::add_inlined(const LineMap& callee, Location instruction, Location call) {
  const PositionId position = callee.site_of(instruction).position;
  Site site = position == kNoPosition ? site_of(call) : Site{.position = position, .call = call};
  site.in_source = instruction;
  inlined_.push_back(site);
  return kMaxSourceBytes + static_cast<Location>(inlined_.size() - 1);
}

LineMap::Site LineMap::site_of(Location location) const {
  if (is_inlined(location)) return inlined_[location - kMaxSourceBytes];
  return {location, location == kNoLocation ? kNoPosition : stretch_around(location).position};
}

LineMap::Stretch LineMap::stretch_around(Location location) const {
  const auto after = std::ranges::upper_bound(marks_, location, {}, &Mark::location);
  const Location end = after == marks_.end() ? static_cast<Location>(kMaxSourceBytes) : after->location;
  return after == marks_.begin() ? Stretch{0, end} : Stretch{after[-1].location, end, after[-1].position};
}

}  // namespace gcnisel::ir
