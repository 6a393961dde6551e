// The hazards that a walk over instructions has met, on a clock that counts wait states.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "target/amdgpu/passes/waits/hazards.h"

namespace gcnisel::amdgpu {

class RecentHazards {
 public:
  void clear();

  // Adds those of another path. Returns whether any was new, or younger than its like.
  bool join(const RecentHazards& other);

  // The wait states that are still missing before the instruction.
  unsigned missing_before(const machine::Instr& instr, const HazardRules& rules) {
    const Exposure exposure = rules.exposure_of(instr);
    return now_ >= quiet_from_[static_cast<size_t>(exposure)] ? 0 : ask_each(instr, exposure, rules);
  }

  // Lets wait states pass, the last of which are the instruction's own.
  void issue(const machine::Instr& instr, unsigned states, const HazardRules& rules);

 private:
  int32_t age_of(const Hazard& hazard) const { return now_ - hazard.time; }
  void note_end_of(const Hazard& hazard);
  void drop_expired();
  unsigned ask_each(const machine::Instr& instr, Exposure exposure, const HazardRules& rules);

  std::vector<Hazard> hazards_;  // Expired ones may linger.
  int32_t now_ = 0;
  std::array<int32_t, 3> quiet_from_{};  // By Exposure: the time from which no such instruction has to wait.
};

}  // namespace gcnisel::amdgpu
