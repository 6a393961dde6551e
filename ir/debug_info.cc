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
  const auto after = std::ranges::upper_bound(marks_, location, {}, &Mark::location);
  return {location, after == marks_.begin() || location == kNoLocation ? kNoPosition : after[-1].position};
}

}  // namespace gcnisel::ir
