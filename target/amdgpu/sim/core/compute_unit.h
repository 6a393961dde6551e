// Runs groups, one at a time: fetches, checks and executes their waves' instructions, and keeps count of them.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "target/amdgpu/sim/checks/counters.h"
#include "target/amdgpu/sim/checks/forwarding.h"
#include "target/amdgpu/sim/checks/register_limits.h"
#include "target/amdgpu/sim/checks/wait_states.h"
#include "target/amdgpu/sim/core/cycle_model.h"
#include "target/amdgpu/sim/core/units.h"

namespace gcnisel::amdgpu::sim {

class ComputeUnit {
 public:
  ComputeUnit(const CodeObject& object, const Kernel& kernel, GlobalMemory& memory, Approximation approximation,
              uint64_t max_instructions, std::function<void(std::string_view)> trace);

  // Until all its waves have ended.
  absl::Status run(Group& group);

  uint64_t instructions() const { return instructions_; }
  uint64_t cycles(unsigned occupancy) const { return model_.cycles(occupancy); }
  std::vector<uint16_t> executed_opcodes() const;

 private:
  // What the checks remember about one wave.
  struct Monitor {
    CounterCheck counters;
    WaitStateCheck wait_states;
    ForwardingCheck forwarding;
    CycleModel::Clock clock = {};
  };

  absl::Status run_slice(Group& group, Wave& wave);
  absl::Status report(const Group& group, const Wave& wave, uint64_t pc, const Step* step,
                      const std::string& fault) const;
  std::string locate(uint64_t pc) const;
  bool is_code(uint64_t pc) const { return pc % 4 == 0 && code_.contains(pc, 4); }
  Fault decode(uint64_t pc, std::unique_ptr<Step>& step);
  Fault run_step(const Step& step, Group& group, Wave& wave);
  Fault run_pair(const Step& first, Group& group, Wave& wave);
  Fault run_indexed(const Step& step, Group& group, Wave& wave);
  Fault execute(const Step& step, Group& group, Wave& wave, Monitor& monitor);
  void trace(const Step& step, const Group& group, Wave& wave, uint64_t pc) const;

  const CodeObject& object_;
  const Kernel& kernel_;
  const Subtarget& gpu_;
  GlobalMemory& memory_;
  const Approximation approximation_;
  const uint64_t max_instructions_;
  const std::function<void(std::string_view)> trace_;
  const Decoder decoder_;
  RegisterLimits limits_;
  Coherence coherence_;
  Segment code_;
  std::vector<std::unique_ptr<Step>> steps_;  // By word of `code_`; each is decoded when it is first reached.
  std::vector<Monitor> monitors_;             // By wave.
  uint64_t instructions_ = 0;
  CycleModel model_;
};

}  // namespace gcnisel::amdgpu::sim
