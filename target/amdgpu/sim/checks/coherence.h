// Checks the ways in which global memory may give a wave the wrong value, though each access takes effect at once here.
//
// - Scalar and vector memory are not ordered. A store may overtake a scalar load that has not been waited for, which
//   then reads the new value. Compilers widen scalar loads, so this is reported only if the code reads such a register.
// - Where a group's waves are spread over compute units (tgsplit), each has a vector cache of its own. A line stays in
//   it until the wave invalidates it, whatever another wave stores.
#pragma once

#include <bitset>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "target/amdgpu/sim/core/step.h"

namespace gcnisel::amdgpu::sim {

// Of one group.
class Coherence {
 public:
  void start_group(size_t num_waves, bool is_split);

  // Before each instruction.
  Fault check(unsigned wave, const Step& step) {
    return waves_[wave].overtaken.none() ? Fault{} : check_overtaken_registers(waves_[wave], step);
  }

  // Whether `access` must be told of each lane of this vector instruction.
  bool watches(unsigned wave, const Step& step) const {
    return is_split_ || (step.stores() && !waves_[wave].scalar_loads.empty());
  }

  // For an access of memory that can be written.
  Fault access(unsigned wave, const Step& step, uint64_t address);

  void finish_scalar_loads(unsigned wave) { waves_[wave].scalar_loads.clear(); }
  void invalidate_vector_cache(unsigned wave) { waves_[wave].cached_lines.clear(); }

 private:
  struct ScalarLoad {
    uint64_t address;
    machine::Operand result;
  };
  struct Store {
    uint64_t time;
    unsigned wave;
  };
  struct WaveView {
    std::vector<ScalarLoad> scalar_loads;  // Not yet waited for.
    std::bitset<kRegistersPerBank> overtaken;
    std::unordered_map<uint64_t, uint64_t> cached_lines;  // When each was fetched.
  };

  static Fault check_overtaken_registers(WaveView& view, const Step& step);
  static void overtake(WaveView& view, uint64_t address, unsigned bytes);
  Fault read_through_cache(unsigned wave, const Step& step, uint64_t address);

  bool is_split_ = false;
  std::vector<WaveView> waves_;
  std::unordered_map<uint64_t, Store> last_stores_;  // By byte.
  uint64_t now_ = 0;
};

}  // namespace gcnisel::amdgpu::sim
