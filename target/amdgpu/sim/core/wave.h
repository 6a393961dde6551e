// The state that a kernel's code can see.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/sim/core/step.h"
#include "target/amdgpu/sim/launch.h"
#include "target/amdgpu/sim/meanings/routines.h"

namespace gcnisel::amdgpu::sim {

// The high words of the flat addresses of LDS and of private memory.
inline constexpr uint32_t kSharedAperture = 0x10000;
inline constexpr uint32_t kPrivateAperture = 0x20000;

// The MODE register.
struct Mode {
  static constexpr uint32_t kClampsNanBit = 1 << 8, kIndexingBit = 1 << 27;

  uint32_t bits;

  // f32 has the first of each pair of fields; f16 and f64 share the second.
  unsigned rounding(bool is_f32) const { return bits >> (is_f32 ? 0 : 2) & 3; }
  bool keeps_denormal_sources(bool is_f32) const { return bits >> (is_f32 ? 4 : 6) & 1; }
  bool keeps_denormal_results(bool is_f32) const { return bits >> (is_f32 ? 5 : 7) & 1; }
  bool clamps_nan_to_zero() const { return bits & kClampsNanBit; }
  bool is_ieee() const { return bits >> 9 & 1; }
  bool clamps_overflow() const { return bits >> 23 & 1; }  // Of f16 and the 8-bit floats, to the largest number.
  bool indexes_vgprs() const { return bits & kIndexingBit; }
};

// The four words that MUBUF and s_buffer_load address by.
struct BufferResource {
  static constexpr uint64_t kSwizzled = uint64_t{1} << 63;
  static constexpr uint32_t kAddsLaneId = 1 << 23;
  static constexpr uint32_t kDataFormat = 15 << 15;
  static constexpr uint32_t kUnifiedFormat = 63 << 12;  // Which replaces it under BufferRecords::AsResourceSays.
  static constexpr uint32_t kScratchControls = kAddsLaneId | 3 << 21 | 1 << 19;  // 64 lanes of 4-byte elements.

  uint64_t base_and_stride;
  uint32_t size;
  uint32_t controls;

  uint32_t stride() const { return base_and_stride >> 48 & 0x3fff; }
  // Under BufferRecords::AsResourceSays, what the range check compares with the size.
  enum class Check : uint8_t { IndexAndOffset, Index, Nothing, Bytes };
  Check check() const { return static_cast<Check>(controls >> 28 & 3); }

  uint64_t base() const { return base_and_stride & 0xffff'ffff'ffff; }
};

struct Wave {
  enum class State : uint8_t { Running, AtBarrier, Ended };

  unsigned index = 0;  // In its group.
  State state = State::Running;
  LaneMask mask = kWave64;
  uint64_t pc = 0;                    // An offset into the code object's image.
  std::array<uint32_t, 256> sgprs{};  // By operand number, so with vcc, exec, scc and the rest.
  std::vector<Lanes> vgprs;
  std::vector<Lanes> agprs;
  std::array<Lanes, 2> matrix_scales{};  // The exponents that v_mfma_ld_scale_b32 has left for the next product.

  Bytes scratch;  // Lane after lane.
  uint32_t lane_scratch_bytes = 0;
  uint64_t scratch_address = 0;      // Where the hardware would keep it.
  uint64_t flat_scratch = 0;         // What flat_scratch must hold to reach it.
  uint64_t hidden_flat_scratch = 0;  // What it holds, where it is not among the SGPRs.
  uint64_t queue_address = 0;
  bool has_signalled = false;  // It is between s_barrier_signal and s_barrier_wait.

  uint64_t scalar(const machine::Operand& operand) const {
    return operand.words == 1 ? sgprs[operand.value] : uint64_t{sgprs[operand.value + 1]} << 32 | sgprs[operand.value];
  }
  void set_scalar(const machine::Operand& operand, uint64_t value) {
    if (operand.value == kNull.value) return;
    sgprs[operand.value] = static_cast<uint32_t>(value);
    if (operand.words == 2) sgprs[operand.value + 1] = static_cast<uint32_t>(value >> 32);
  }

  // The first register of a tuple.
  Lanes* lanes(const machine::Operand& operand) { return &(operand.bank == kVector ? vgprs : agprs)[operand.value]; }

  // One word of a source in one lane, wherever that lies. A constant is the same in each word.
  uint32_t word_of(const Step& step, unsigned source, unsigned word, unsigned lane) {
    const machine::Operand& operand = step.instr.source(source);
    if (!operand.is_register()) return static_cast<uint32_t>(step.constant(source));
    return operand.bank == kScalar ? sgprs[operand.value + word] : lanes(operand)[word][lane];
  }

  unsigned size() const { return mask.lanes(); }
  uint64_t exec() const { return scalar(mask.exec); }
  uint64_t vcc() const { return scalar(mask.vcc); }
  Mode mode() const { return {sgprs[kMode.value]}; }
  BufferResource resource(const machine::Operand& operand) const {
    return {scalar(operand.part(0, 2)), sgprs[operand.value + 2], sgprs[operand.value + 3]};
  }
};

struct Group {
  uint64_t index = 0;
  Bytes lds;
  std::vector<Wave> waves;
};

// The numbers of a mask's lanes, for a range-based loop.
struct LanesOf {
  uint64_t mask;

  LanesOf begin() const { return *this; }
  LanesOf end() const { return {0}; }
  unsigned operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const LanesOf&) const = default;
};

}  // namespace gcnisel::amdgpu::sim
