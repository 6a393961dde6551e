// Which atomicrmw instructions a GPU has.
#pragma once

#include "ir/prepare/prepare.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

// How the instruction table names an atomic.
struct AtomicKind {
  Atomic operation = Atomic::None;
  OperandType type = OperandType::None;
};

AtomicKind atomic_kind(ir::AtomicOp op, unsigned bytes, unsigned element_bits, bool is_bfloat);

ir::NativeAtomics native_atomics(const Gpu& gpu);

}  // namespace gcnisel::amdgpu
