// The intrinsics that mean the same on every target, each a row of intrinsics.def, and the traits of all intrinsics.
// A target registers its own in an IntrinsicTable.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace gcnisel::ir {

// The low bits of an Intrinsic are its row, and the others its traits. So a pass needs no table to treat an intrinsic
// that it has never heard of.
inline constexpr uint32_t kIntrinsicRowMask = 0xfff;

enum IntrinsicTrait : uint32_t {
  kPure = 1 << 12,        // A function of its operands and the lane: it may be merged, moved and speculated.
  kConvergent = 1 << 13,  // It depends on which lanes run it together. It may go if unused, but never moves.
  kHasEffects = 1 << 14,  // It stays, and in order with other effects.
  kReadsMemory = 1 << 15,
  kWritesMemory = 1 << 16,
  kUniform = 1 << 17,    // Its result is the same in all lanes, whatever its operands are.
  kDivergent = 1 << 18,  // Its result differs between lanes, whatever its operands are.
  kReturnsPair = 1 << 19,
  kTakesAlignments = 1 << 20,  // See CallSite::align_log2.

  kTransfersBlock = 1 << 21,  // (destination, source or byte, length, volatile). Preparing expands it.
  kReducesVector = 1 << 22,
  kTranscendental = 1 << 23,  // A function of C's library that only approximates, and has no form for double.

  kIsMasked = 1 << 24,      // It accesses the lanes of a vector that a mask picks. Preparing expands it.
  kNeedsUniform = 1 << 25,  // Preparing makes it run once for each distinct value of its `uniform` arguments.
  kIsAssembly = 1 << 26,    // See InlineAssembly.

  kExpandedByTarget = 1 << 27,  // At the end of preparing: see ir::Target.
  kLoweredByTarget = 1 << 28,
  kNamedByTarget = 1 << 29,  // Every GPU has it, under a name of its own.
  kOfTarget = 1 << 30,       // Its row is one of the target's.

  kMayStop = 1u << 31,  // What follows it may never run.
};

enum class GenericRow : uint16_t {
#define INTRINSIC(id, ...) id,
#include "ir/intrinsics.def"
#undef INTRINSIC
};

// A target's intrinsics are further values, without names.
enum class Intrinsic : uint32_t {
#define INTRINSIC(id, name, traits, ...) id = static_cast<uint32_t>(GenericRow::id) | (traits),
#include "ir/intrinsics.def"
#undef INTRINSIC
};

// Whether it has any of the traits.
constexpr bool has_trait(Intrinsic intrinsic, uint32_t traits) {
  return (static_cast<uint32_t>(intrinsic) & traits) != 0;
}
constexpr uint32_t row_of(Intrinsic intrinsic) { return static_cast<uint32_t>(intrinsic) & kIntrinsicRowMask; }

// The second argument of FpTruncRound.
enum class Rounding : uint8_t { ToNearest, Upward, Downward, TowardZero };

// By dimension.
inline constexpr std::array kWorkItemIds = {Intrinsic::WorkItemIdX, Intrinsic::WorkItemIdY, Intrinsic::WorkItemIdZ};
inline constexpr std::array kWorkGroupIds = {Intrinsic::WorkGroupIdX, Intrinsic::WorkGroupIdY, Intrinsic::WorkGroupIdZ};

// The dimension of one of the three `ids`; nothing for any other intrinsic.
constexpr std::optional<unsigned> dimension_of(Intrinsic intrinsic, const std::array<Intrinsic, 3>& ids) {
  for (unsigned dimension = 0; dimension < ids.size(); ++dimension) {
    if (ids[dimension] == intrinsic) return dimension;
  }
  return std::nullopt;
}

}  // namespace gcnisel::ir
