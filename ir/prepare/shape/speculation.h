// What it costs to run an instruction whether or not its block would have run.
#pragma once

#include "ir/value.h"

namespace gcnisel::ir {

inline constexpr unsigned kMaxSpeculatedCost = 8;  // Masking a divergent if takes three instructions.

// Roughly in machine instructions; for a phi, those of a select. Above the limit if it is slow or has effects.
inline unsigned speculation_cost(const Value& value) {
  constexpr unsigned kNever = kMaxSpeculatedCost + 1;
  if (value.type.is_aggregate() || is_division(value.op) || value.op == Op::FDiv || value.op == Op::FRem) return kNever;
  if (value.op != Op::Phi && !is_pure(value)) return kNever;
  // A target's own are single instructions as a rule, some of them slow.
  if (value.calls_any(kOfTarget)) return 2 * ((value.type.bits() + 31) / 32);
  if (value.op == Op::Intrinsic) {
    switch (value.call.intrinsic) {
      case Intrinsic::SMin:
      case Intrinsic::SMax:
      case Intrinsic::UMin:
      case Intrinsic::UMax:
      case Intrinsic::FAbs:
      case Intrinsic::Fma:
      case Intrinsic::FMulAdd:
      case Intrinsic::MinNum:
      case Intrinsic::MaxNum: break;
      default: return kNever;
    }
  }
  return (value.type.bits() + 31) / 32;
}

}  // namespace gcnisel::ir
