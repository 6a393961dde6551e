// The llvm.amdgcn intrinsics. Each is one row of a .def file beside this; README.md explains the rows.
#pragma once

#include <cstdint>

#include "ir/intrinsic_table.h"
#include "ir/value.h"

namespace gcnisel::amdgpu {

enum class Amdgcn : uint16_t {
#define INTRINSIC(id, ...) id,
#include "target/amdgpu/intrinsics/all.def"
#undef INTRINSIC
};

// What a module for an AMD GPU is read or built with.
const ir::IntrinsicTable& intrinsics();

// Of a call with the trait kOfTarget.
inline Amdgcn amdgcn_of(const ir::Value& call) { return static_cast<Amdgcn>(ir::row_of(call.call.intrinsic)); }
inline bool calls(const ir::Value& value, Amdgcn intrinsic) {
  return value.calls_any(ir::kOfTarget) && amdgcn_of(value) == intrinsic;
}
inline ir::Intrinsic intrinsic_of(Amdgcn intrinsic) { return intrinsics().of_target(static_cast<size_t>(intrinsic)); }

// TypeSlot::role of an argument of an intrinsic that is one instruction. Any other value is a mask of Instr::controls.
enum ArgumentRole : uint32_t {
  kSourceRole = 0,
  kOffsetRole = ~uint32_t{0},
  kFieldRole = ~uint32_t{1},
  kTiedRole = ~uint32_t{2}
};

}  // namespace gcnisel::amdgpu
