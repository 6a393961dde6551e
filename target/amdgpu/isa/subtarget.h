// A GPU together with what the options and the function choose on it. This is the target that passes see.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "ir/signature.h"
#include "isel/machine/instr.h"
#include "target/amdgpu/isa/gpu.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

// The state of a target feature such as xnack. The values are those of the ELF flags.
enum class FeatureMode : uint8_t { Unsupported, Any, Off, On };

constexpr bool may_be_on(FeatureMode mode) { return mode == FeatureMode::Any || mode == FeatureMode::On; }

// A lane mask has one bit for each lane of a wave. These are its size, its two special registers, and the scalar
// instructions that work on a whole one.
struct LaneMask {
  uint8_t words;
  machine::Operand exec;
  machine::Operand vcc;
  Opcode move;
  Opcode select;  // By scc.
  Opcode both;
  Opcode either;
  Opcode and_not;  // first & ~second
  Opcode or_not;   // first | ~second
  Opcode save_and_narrow_exec;
  Opcode save_and_widen_exec;

  constexpr unsigned lanes() const { return 32u * words; }
};

inline constexpr LaneMask kWave64 = {.words = 2,
                                     .exec = kExec,
                                     .vcc = kVcc,
                                     .move = op::s_mov_b64,
                                     .select = op::s_cselect_b64,
                                     .both = op::s_and_b64,
                                     .either = op::s_or_b64,
                                     .and_not = op::s_andn2_b64,
                                     .or_not = op::s_orn2_b64,
                                     .save_and_narrow_exec = op::s_and_saveexec_b64,
                                     .save_and_widen_exec = op::s_or_saveexec_b64};

inline constexpr LaneMask kWave32 = {.words = 1,
                                     .exec = kExec.part(0),
                                     .vcc = kVcc.part(0),
                                     .move = op::s_mov_b32,
                                     .select = op::s_cselect_b32,
                                     .both = op::s_and_b32,
                                     .either = op::s_or_b32,
                                     .and_not = op::s_andn2_b32,
                                     .or_not = op::s_orn2_b32,
                                     .save_and_narrow_exec = op::s_and_saveexec_b32,
                                     .save_and_widen_exec = op::s_or_saveexec_b32};

// What a function's registers must keep to. The first three are 0 if nothing is asked.
struct RegisterLimits {
  uint32_t min_waves = 0;  // On a SIMD.
  uint32_t max_vgprs = 0;
  uint32_t max_sgprs = 0;
  uint32_t max_agprs = UINT32_MAX;  // It counts only where they share a file with the vector registers.
};

struct Subtarget : Gpu {
  Subtarget() = default;
  // With every choice at its default.
  explicit Subtarget(const Gpu& gpu);

  // These hold for a whole code object.
  FeatureMode xnack = FeatureMode::Unsupported;  // Where it may be on, a run of memory instructions may be replayed.
  FeatureMode sramecc = FeatureMode::Unsupported;
  uint8_t code_object_version = 5;

  // These may differ from one function to the next, so a pass reads them each time that it runs.
  LaneMask mask = kWave64;
  bool tg_split = false;  // The waves of a work-group may run on several compute units.
  bool cu_mode = false;   // Where Gpu::has_wave32: a work-group keeps to one compute unit of its processor.
  ir::DenormalMode denormals_f32;
  ir::DenormalMode denormals;  // Of the other float types.
  RegisterLimits limits;

  unsigned usable_agprs() const {
    return has_unified_vgpr_file ? std::min<uint32_t>(addressable_agprs, limits.max_agprs) : addressable_agprs;
  }
  unsigned wave_size() const { return mask.lanes(); }
  // Half the lanes have twice the registers, so this also scales vgpr_file and vgpr_granule.
  void set_wave_size(unsigned lanes);
  // The unit in which a kernel descriptor counts VGPRs.
  unsigned declared_vgpr_granule() const { return has_wave32 ? 8 / mask.words : vgpr_granule; }
  // The registers of a result or a source, where the table leaves them to the wave's size too. 0 if several will do.
  unsigned operand_words(unsigned opcode, unsigned operand) const;
  bool d16_loads_keep_other_half() const { return has(op::ds_read_u16_d16) && !may_be_on(sramecc); }

  uint32_t elf_flags() const {
    return elf_machine | static_cast<uint32_t>(xnack) << 8 | static_cast<uint32_t>(sramecc) << 10 |
           uint32_t{generic_version} << 24;
  }

  // Such as "gfx90a:sramecc+:xnack-".
  std::string target_id() const;

  // The SGPRs that a kernel must declare beyond those that it numbers.
  unsigned extra_sgprs(bool uses_vcc, bool uses_flat_scratch) const;

  // The vector registers that count towards occupancy.
  unsigned total_vgprs(unsigned vgprs, unsigned agprs) const;

  // Occupancy, in waves on one SIMD. SGPR counts include the extras, and VGPR counts are total_vgprs.
  unsigned waves_with_sgprs(unsigned sgprs) const;
  unsigned waves_with_vgprs(unsigned vgprs) const;
  unsigned waves_with_groups(unsigned group_size, unsigned lds_bytes) const;
  unsigned max_sgprs_for_waves(unsigned waves) const;
  unsigned max_vgprs_for_waves(unsigned waves) const;

  // The least occupancy with which a group of this size fits on a compute unit.
  unsigned min_waves_for_group(unsigned group_size) const;
};

// Takes a GPU's name or code name, or a target id.
absl::StatusOr<Subtarget> find_subtarget(std::string_view target_id);

absl::StatusOr<Subtarget> find_subtarget_by_elf_flags(uint32_t flags);

}  // namespace gcnisel::amdgpu
