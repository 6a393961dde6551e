// AMD's part in preparing the IR.
#pragma once

#include "ir/prepare/target.h"
#include "target/amdgpu/intrinsics/intrinsics.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

class PrepareTarget final : public ir::Target {
 public:
  // It must outlive this.
  explicit PrepareTarget(const Subtarget& subtarget) : subtarget_(subtarget) {}

  ir::ValueId expand_intrinsic(ir::Inserter& at, ir::ValueId call, bool is_uniform) const override;
  // buffer_pointers.cc
  bool lower_buffer_pointers(ir::Context& context) const override;
  // wave_reductions.cc
  CombinedLanes combine_lanes(ir::Inserter& at, ir::AtomicOp op, ir::ValueId operand, bool is_uniform) const override;

 private:
  const Subtarget& subtarget_;
};

// wave_reductions.cc. `is_uniform` says that all lanes have the same value.
ir::ValueId reduce_over_wave(ir::Inserter& at, Amdgcn reduction, ir::ValueId value, bool is_uniform);

}  // namespace gcnisel::amdgpu
