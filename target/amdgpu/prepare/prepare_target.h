// AMD's part in preparing the IR.
#pragma once

#include "ir/prepare/target.h"

namespace gcnisel::amdgpu {

class PrepareTarget final : public ir::Target {
 public:
  // wave_reductions.cc
  ir::ValueId expand_intrinsic(ir::Inserter& at, ir::ValueId call, bool is_uniform) const override;
};

}  // namespace gcnisel::amdgpu
