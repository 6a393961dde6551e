// How many registers a function may use, by its largest work-group and by what its attributes or the options ask.
#pragma once

#include "ir/signature.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

class RegisterBudget {
 public:
  RegisterBudget(const Subtarget& subtarget, const ir::Signature& signature, bool needs_stack);

  // Vector registers include the accumulators where the two share a file.
  unsigned vgprs() const;
  // The same without a limit that was asked for: with more, a work-group would not fit, or the occupancy be missed.
  unsigned most_vgprs() const { return subtarget_.max_vgprs_for_waves(least_waves_); }
  // Without vcc and the other extras.
  unsigned sgprs() const;
  // The most words that one scalar load may bring.
  unsigned widest_scalar_load() const;
  // The most vector registers that allow as many waves as these do.
  unsigned same_occupancy_as(unsigned vgprs) const;

 private:
  const Subtarget& subtarget_;
  bool is_kernel_;
  unsigned least_waves_;
  unsigned fewest_vgprs_;
  unsigned fewest_sgprs_;
};

}  // namespace gcnisel::amdgpu
