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
  ir::ValueId grow_stack(ir::Inserter& at, ir::ValueId call, bool is_uniform) const;
  // wave_reductions.cc. `is_uniform` says that all lanes have the same value.
  static ir::ValueId active_lanes(ir::Inserter& at);
  ir::ValueId reduce(ir::Inserter& at, Amdgcn reduction, ir::ValueId value, ir::ValueId active, bool is_uniform) const;

  const Subtarget& subtarget_;
};

}  // namespace gcnisel::amdgpu
