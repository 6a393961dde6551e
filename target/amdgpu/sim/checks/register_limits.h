// Checks that a kernel keeps to the registers that its descriptor declares.
#pragma once

#include "target/amdgpu/sim/code_object.h"
#include "target/amdgpu/sim/core/step.h"

namespace gcnisel::amdgpu::sim {

class RegisterLimits {
 public:
  RegisterLimits(const KernelDescriptor& descriptor, const Subtarget& gpu);

  unsigned vgprs() const { return vgprs_; }
  unsigned agprs() const { return agprs_; }

  // Takes each instruction that the kernel reaches. vcc and flat_scratch come out of the SGPRs once any uses them.
  Fault admit(const machine::Instr& instr);

 private:
  const Subtarget& gpu_;
  unsigned sgprs_;
  unsigned vector_registers_;
  unsigned vgprs_;
  unsigned agprs_;
  unsigned used_sgprs_ = 0;
  bool uses_vcc_ = false;
  bool uses_flat_scratch_ = false;
};

}  // namespace gcnisel::amdgpu::sim
