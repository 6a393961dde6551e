// Orders instructions as the program wishes by sched.group.barrier and iglp.opt.
//
// The wishes between two scheduling boundaries are granted one after another. Each takes the first instructions of its
// kinds that have no place yet, and before them whatever those depend on. All else follows in its old order.
//
//   a = ds_read          a = ds_read
//   b = ds_read          s = mfma a, s      The wishes are one LDS load, one product, one LDS load and one product.
//   s = mfma a, s        b = ds_read
//   t = mfma b, t        t = mfma b, t
//
// Needs:    SSA form.
// Promises: nothing passes a side effect, and accesses that may alias keep their order. Register pressure may rise.
// Cost:     a few walks over each block that has wishes.
#pragma once

#include "isel/machine/function.h"

namespace gcnisel::amdgpu {

void order_groups(machine::Function& function);

}  // namespace gcnisel::amdgpu
