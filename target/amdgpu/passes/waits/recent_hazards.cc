#include "target/amdgpu/passes/waits/recent_hazards.h"

#include <algorithm>
#include <span>

namespace gcnisel::amdgpu {

void RecentHazards::clear() {
  hazards_.clear();
  now_ = 0;
  quiet_from_ = {};
}

void RecentHazards::note_end_of(const Hazard& hazard) {
  int32_t& for_plain = quiet_from_[static_cast<size_t>(Exposure::PlainVector)];
  int32_t& for_any = quiet_from_[static_cast<size_t>(Exposure::Any)];
  for_plain = std::max(for_plain, hazard.time + hazard.plain_lifetime);
  for_any = std::max(for_any, hazard.time + hazard.lifetime);
}

bool RecentHazards::join(const RecentHazards& other) {
  bool grew = false;
  for (Hazard theirs : other.hazards_) {
    if (other.age_of(theirs) >= theirs.lifetime) continue;
    theirs.time = now_ - other.age_of(theirs);
    const auto own = std::ranges::find_if(hazards_, [&](const Hazard& hazard) {
      return hazard.kind == theirs.kind && hazard.opcode == theirs.opcode && hazard.operand == theirs.operand &&
             hazard.timing == theirs.timing && hazard.lifetime == theirs.lifetime;
    });
    if (own != hazards_.end() && own->time >= theirs.time) continue;
    note_end_of((own == hazards_.end() ? hazards_.emplace_back() : *own) = theirs);
    grew = true;
  }
  return grew;
}

void RecentHazards::drop_expired() {
  std::erase_if(hazards_, [&](const Hazard& hazard) { return age_of(hazard) >= hazard.lifetime; });
}

unsigned RecentHazards::ask_each(const machine::Instr& instr, Exposure exposure, const HazardRules& rules) {
  drop_expired();
  int32_t missing = 0;
  for (const Hazard& hazard : hazards_) {
    if (exposure == Exposure::PlainVector && age_of(hazard) >= hazard.plain_lifetime) continue;
    missing = std::max(missing, static_cast<int32_t>(rules.distance(hazard, instr)) - age_of(hazard));
  }
  return static_cast<unsigned>(missing);
}

void RecentHazards::issue(const machine::Instr& instr, unsigned states, const HazardRules& rules) {
  constexpr size_t kMostLingering = 64;
  now_ += static_cast<int32_t>(states);
  if (hazards_.size() >= kMostLingering) drop_expired();
  const size_t known = hazards_.size();
  rules.add_hazards_of(instr, hazards_);
  for (Hazard& hazard : std::span(hazards_).subspan(known)) {
    hazard.time += now_;
    note_end_of(hazard);
  }
}

}  // namespace gcnisel::amdgpu
