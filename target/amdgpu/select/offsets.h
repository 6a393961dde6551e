// When a constant term of an address may go into an instruction's offset field, and the rest into registers.
//
// F is a dag::BasicFacts of any domain, so the prover checks these very guards.
#pragma once

#include "dag/fact_operations.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

template <typename F>
struct OffsetGuards {
  using Bool = typename F::Bool;
  using Offset = typename F::Signed;

  // An LDS instruction with one address has 16 bits of offset. One with two has 8 bits for each, which count elements.
  Bool fits_lds(const F& base, Offset offset, unsigned pair_element) const {
    if (gpu.ds_offset_needs_nonnegative_base && !base.is_non_negative()) return false;
    if (pair_element == 0) return within(gpu.ds_offsets, offset);
    return offset >= 0 && offset % pair_element == 0 && offset / pair_element < 255;
  }
  // For the address constant - x, whose base is 0 - x.
  Bool fits_lds_difference(Offset constant, const F& x, unsigned pair_element) const {
    return fits_lds(dag::facts::sub(F::constant(32, 0), x), constant, pair_element);
  }
  static Offset lds_field(Offset offset, unsigned pair_element) {
    if (pair_element == 0) return offset;
    const Offset first = offset / pair_element;
    return first | (first + 1) << 8;
  }

  // `reach` is how far beyond the address the load's last instruction starts.
  Bool fits_scalar(Offset offset, unsigned reach) const {
    return offset >= 0 && offset % 4 == 0 && within(gpu.smem_offsets, offset + reach);
  }
  // Whether a term may go into a register of its own. The hardware may drop the low bits of each part before it adds.
  Bool fits_scalar_register(const F& term, Offset offset, unsigned reach) const {
    return (gpu.has_smem_register_plus_offset || offset + reach == 0) && term.trailing_zeros() >= 2u;
  }

  Bool fits_global(Offset offset) const {
    return within(gpu.global_access == GlobalAccess::BufferAddr64 ? gpu.buffer_offsets : gpu.global_offsets, offset);
  }

  // The register alone decides which memory a flat instruction reaches, so it must point into the object too.
  Bool fits_flat(Offset offset, Bool is_in_bounds) const { return is_in_bounds && within(gpu.flat_offsets, offset); }

  // The range check sees the sum of the register and the field without wrapping it, so the two must not wrap either.
  Bool fits_buffer(const F& base, Offset offset, Bool no_unsigned_wrap) const {
    return (no_unsigned_wrap || base.is_non_negative()) && within(gpu.buffer_offsets, offset);
  }

  // Some GPUs check the register's range before they add the offset.
  Bool fits_private(const F& base, Offset offset, Bool no_unsigned_wrap) const {
    const bool is_buffer = !gpu.uses_scratch_instructions;
    const Bool base_is_safe =
        (is_buffer && !gpu.buffer_scratch_offset_needs_nonnegative_base) || no_unsigned_wrap || base.is_non_negative();
    return base_is_safe && offset >= 0 && within(is_buffer ? gpu.buffer_offsets : gpu.global_offsets, offset);
  }

  static Bool within(OffsetRange range, Offset offset) { return range.min <= offset && offset <= range.max; }

  const Gpu& gpu;
};

}  // namespace gcnisel::amdgpu
