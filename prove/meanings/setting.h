// What the compiler may be compiling for: any GPU of the table, either wave size, and any handling of denormals.
#pragma once

#include <functional>

#include "prove/claim.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::prove {

class Setting {
 public:
  // Holds on the GPUs that pass the test.
  Term gpu_is(const std::function<bool(const amdgpu::Gpu&)>& test) const;

  const Term& has_narrow_masks() const { return has_narrow_masks_; }
  const Term& flushes_operands(unsigned width) const { return width == 32 ? f32_.operands : others_.operands; }
  const Term& flushes_results(unsigned width) const { return width == 32 ? f32_.results : others_.results; }

  // Adds the parts of the setting that the case depends on to its counterexample.
  void show_in(Case& query) const;

 private:
  struct Flushing {
    Term operands = any_truth("flushes-operands");
    Term results = any_truth("flushes-results");
  };

  Term gpu_ = any_bits("gpu", 8);  // An index into all_gpus(). Those beyond the table stand for its last row.
  Term has_narrow_masks_ = context().bool_const("narrow-masks");
  Flushing f32_;
  Flushing others_;
};

}  // namespace gcnisel::prove
