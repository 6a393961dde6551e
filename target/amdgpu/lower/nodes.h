// The payloads of the target's nodes, which lowering writes and selection reads.
#pragma once

#include <bit>
#include <cstdint>

#include "dag/node.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/lower/target_ops.h"

namespace gcnisel::amdgpu {

// Where a value is at a function's entry.
enum class Source : uint8_t {
  ArgumentPointer,
  HiddenArgumentPointer,  // Only a function that is no kernel has one of its own.
  DispatchPointer,
  QueuePointer,
  DispatchId,
  GroupId,         // By axis.
  ItemId,          // By axis. Where the ids are packed, the first holds all three.
  StackBase,       // The private address of a function's stack arguments; its frame follows them.
  PreloadedWord,   // By its number in the kernel's arguments.
  ScalarArgument,  // By register.
  VectorArgument,  // By register.
};

// dag::Input::place holds a source, and which of that source's values is meant.
constexpr uint32_t place_of(Source source, uint32_t index = 0) { return index << 8 | static_cast<uint32_t>(source); }
constexpr Source source_of(uint32_t place) { return static_cast<Source>(place & 0xff); }
constexpr unsigned index_in_source(uint32_t place) { return place >> 8; }

// The payload of a call whose target has been passed where the return address goes.
inline constexpr uint64_t kCallsThroughPointer = ~uint64_t{0};

inline constexpr unsigned kItemIdBits = 10;  // Of each, where the three are packed.

// No private address has more, on any GPU.
inline constexpr uint8_t kPrivateAddressBits = 26;

// In the `offset` of the payload of a dot product or a WMMA, whose sources take these as modifiers.
enum ProductChoice : uint16_t { kFirstIsSigned = 1, kSecondIsSigned = 2, kSumIsHigh = 4 };

// In the `offset` of the payload of a move between lanes: the value that it is tied to may be anything.
inline constexpr uint16_t kIgnoresOldValue = 1 << 15;

struct InstructionPayload {
  uint16_t opcode = 0;
  uint16_t offset = 0;
  uint32_t controls = 0;

  uint64_t payload() const { return std::bit_cast<uint64_t>(*this); }
};

// What the rules of every stage may ask about the GPU and the function.
class Features {
 public:
  explicit Features(const Subtarget& subtarget) : subtarget_(subtarget) {}

  bool supports(uint64_t opcode) const { return subtarget_.has(static_cast<unsigned>(opcode)); }
  bool flushes_f32() const { return subtarget_.denormals_f32.flush_inputs && subtarget_.denormals_f32.flush_results; }
  bool flushes_any_f32() const {
    return subtarget_.denormals_f32.flush_inputs || subtarget_.denormals_f32.flush_results;
  }
  bool flushes_f16_inputs() const { return subtarget_.denormals.flush_inputs; }
  bool has_narrow_masks() const { return subtarget_.mask.words == 1; }
  bool has_fast_fma_f32() const { return subtarget_.has_fast_fma_f32; }
  bool has_div_scale_condition_bug() const { return subtarget_.has_div_scale_condition_bug; }
  bool has_fract_f64_bug() const { return subtarget_.has_fract_f64_bug; }
  bool trig_needs_reduced_range() const { return subtarget_.trig_needs_reduced_range; }

 protected:
  const Subtarget& subtarget_;
};

// Whether the scalar cache may serve the load, alignment aside: it doesn't see what the vector unit stores.
inline bool suits_scalar_cache(const dag::Node& load) {
  const dag::Access access = load.access();
  return !load.divergent && access.is_simple() &&
         (access.space == ir::AddressSpace::Constant ||
          (access.space == ir::AddressSpace::Global && access.has(ir::kNoClobber | ir::kInvariant)));
}

}  // namespace gcnisel::amdgpu
