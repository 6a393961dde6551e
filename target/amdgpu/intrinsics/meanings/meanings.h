// What AMD's intrinsics mean to the IR interpreter. This is a second opinion: it shares no code with the simulator.
#pragma once

#include <cstdint>

#include "ir/interpret/interpreter.h"
#include "target/amdgpu/intrinsics/intrinsics.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

class Meanings final : public ir::interpret::Target {
 public:
  // Indices of Launch::runtime_objects.
  enum RuntimeObject : uint8_t { kDispatchPacket, kHiddenArguments };

  Meanings() = default;  // Those of GCN.
  explicit Meanings(const Subtarget& subtarget) : subtarget_(subtarget) {}

  unsigned wave_size() const override { return subtarget_.wave_size(); }
  bool execute(ir::interpret::Call& call) const override;
  ir::interpret::Answer compute(const ir::Value& call, ir::Type from, const ir::interpret::Scalar& a,
                                const ir::interpret::Scalar& b, const ir::interpret::Scalar& c) const override;

 private:
  bool execute_across_lanes(ir::interpret::Call& call) const;
  bool execute_on_buffer(ir::interpret::Call& call) const;
  static ir::interpret::Answer compute_integer(Amdgcn intrinsic, ir::Type result, uint32_t a, uint32_t b, uint32_t c);

  Subtarget subtarget_;
};

}  // namespace gcnisel::amdgpu
