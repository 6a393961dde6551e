// The GPU table: every way in which the supported chips differ, by name.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "target/amdgpu/isa/bit_field.h"
#include "target/amdgpu/isa/instr_table.h"

namespace gcnisel::amdgpu {

// The generations that moved the fields of instructions.
enum class Encodings : uint8_t { Gfx6, Gfx8, Gfx10, Gfx11, Gfx12 };

// The instructions by which compiled code reaches global memory.
enum class GlobalAccess : uint8_t { BufferAddr64, Flat, Global };

// How code gives flat instructions the place of the wave's scratch memory.
enum class FlatScratchSetup : uint8_t {
  None,              // There are no flat instructions.
  SizeAndOffset,     // flat_scratch = {init.hi, (init.lo + wave offset) >> 8}
  Pointer,           // flat_scratch = init + wave offset
  HardwareRegister,  // As Pointer, but written with s_setreg.
  Architected,       // The hardware does it.
};

// The family of cache controls that atomics and fences use.
enum class CacheModel : uint8_t {
  InvalidateL1,          // Acquire by buffer_wbinvl1.
  InvalidateVolatileL1,  // Acquire by buffer_wbinvl1_vol.
  WriteBackL2,           // The same; system scope adds buffer_wbl2 and buffer_invl2.
  ScopeBits,             // sc0 and sc1 give the scope of accesses, buffer_wbl2 and buffer_inv.
  Gl0AndGl1,             // Acquire by buffer_gl0_inv and buffer_gl1_inv.
  ScopeField,            // Accesses, global_wb and global_inv name their scope.
};

// What an instruction with a 16-bit result does to the other half of its register.
enum class HighHalf : uint8_t { Zeroed, KeptByMarkedRows, Kept };

// The kinds of operation that go on after their instruction has issued, and that code must wait for.
enum class Traffic : uint8_t {
  VectorLoad,  // Or an atomic that returns a value.
  VectorStore,
  StoreData,  // The late read of a store's registers, where Gpu::store_data_needs_expcnt.
  Lds,
  ScalarLoad,
};
inline constexpr size_t kNumKindsOfTraffic = static_cast<size_t>(Traffic::ScalarLoad) + 1;

// A counter of unfinished operations. An instruction stalls the wave until it has fallen to a given count.
struct Counter {
  std::string_view name;
  Opcode wait = op::s_waitcnt;
  Field low_bits;  // Of that count, in the instruction's operand.
  Field high_bits;
  Opcode wait_with_lds{};  // If there is one, it has this count in its high byte and that of LDS in its low one.

  // A count that fills its field waits for nothing.
  constexpr uint8_t max() const { return static_cast<uint8_t>((1 << (low_bits.width + high_bits.width)) - 1); }
};

struct Counters {
  static constexpr unsigned kMost = 5;

  std::array<Counter, kMost> list{};
  uint8_t size = 0;
  std::array<uint8_t, kNumKindsOfTraffic> indices{};

  constexpr void add(const Counter& counter, std::initializer_list<Traffic> counted) {
    for (const Traffic traffic : counted) indices[static_cast<size_t>(traffic)] = size;
    list[size++] = counter;
  }
  constexpr unsigned index_of(Traffic traffic) const { return indices[static_cast<size_t>(traffic)]; }
};

// When a buffer's size counts records of its stride, and not bytes.
enum class BufferRecords : uint8_t { WithStride, Never, WithStrideAndIndex, AsResourceSays };

// Which rules keep matrix instructions apart from their neighbours.
enum class MatrixHazards : uint8_t { None, Cdna1, Cdna2, Cdna3, Cdna4 };

// What follows the last function, for the instruction prefetcher: the filler up to a cache line's end, and then more.
struct CodeEnd {
  uint32_t alignment = 4;
  uint32_t words = 0;
  uint32_t filler = 0;
};

struct OffsetRange {
  int32_t min = 0;
  int32_t max = 0;

  constexpr bool contains(int64_t offset) const { return min <= offset && offset <= max; }
};

// The wait states that must lie between two instructions, named FIRST_to_SECOND.
struct WaitStates {
  uint8_t valu_sgpr_to_smem = 0;
  uint8_t salu_sgpr_to_buffer_smem = 0;
  uint8_t valu_sgpr_to_vmem = 0;  // The implicit read of exec counts.
  uint8_t valu_vcc_to_div_fmas = 4;
  uint8_t valu_sgpr_to_lane_select = 4;
  uint8_t wide_store_to_data_write = 0;  // Over 64 data bits. A buffer store with a register as soffset needs one less.
  uint8_t vgpr_to_dpp = 2;               // After a load too.
  uint8_t valu_exec_to_dpp = 5;
  uint8_t setreg_to_getreg = 2;
  uint8_t setreg_to_setreg = 1;
  uint8_t salu_m0_to_message = 0;  // Also to the global data share.
  uint8_t salu_m0_to_movrel = 0;   // Also to a load to LDS.
  uint8_t dot_to_other_use = 0;    // The same opcode may read the result as its accumulator, or overwrite it, at once.
  uint8_t valu_sgpr_to_valu = 0;
  uint8_t valu_vgpr_to_readlane = 0;
  uint8_t valu_exec_to_lane_access = 0;
  uint8_t valu_to_lane_swap = 0;
  uint8_t transcendental_to_valu = 0;
  uint8_t partial_write_to_valu = 0;  // An SDWA dst_sel other than DWORD, or op_sel to the high half.

  static constexpr WaitStates none() {
    return {.valu_vcc_to_div_fmas = 0,
            .valu_sgpr_to_lane_select = 0,
            .vgpr_to_dpp = 0,
            .valu_exec_to_dpp = 0,
            .setreg_to_getreg = 0,
            .setreg_to_setreg = 0};
  }
  friend bool operator==(const WaitStates&, const WaitStates&) = default;
};

constexpr bool is_wide_shift(unsigned opcode) {
  return opcode == op::v_lshlrev_b64 || opcode == op::v_lshrrev_b64 || opcode == op::v_ashrrev_i64;
}

struct Gpu {
  // Identity.
  std::string_view name;
  std::array<std::string_view, 3> code_names{};
  uint8_t elf_machine = 0;
  uint8_t generic_version = 0;  // Not 0 for a target that stands for a whole family of chips.
  InstructionSet instruction_set = InstructionSet::Gfx6;
  Encodings encodings = Encodings::Gfx6;
  bool takes_old_mnemonics = false;  // Of the instructions that it has renamed.

  // What a Subtarget may switch.
  bool has_xnack = false;
  bool has_sramecc = false;
  bool has_tg_split = false;
  bool has_wave32 = false;  // And then a work-group may also use both compute units of a work-group processor.

  // Arithmetic.
  uint8_t f64_issue_cycles = 64;
  bool has_fast_fma_f32 = false;
  bool has_16_bit_alu = false;
  bool has_packed_16_bit = false;
  bool has_packed_f32 = false;
  bool has_ocp_fp8 = false;  // The 8-bit floats are the Open Compute Project's; else they are the FNUZ ones.
  bool has_constant_addend_bug = false;       // A matrix product misreads one.
  bool f32_products_use_vector_unit = false;  // And not the matrix unit.
  bool blgp_negates_f64_products = false;     // Its three bits negate their sources.
  bool has_long_dot_products = true;          // Else those that accumulate have only the short encodings.
  bool has_open_pipeline = false;             // An instruction issues each cycle, and waits for its sources' stages.
  bool has_op_sel = false;
  bool has_true16 = false;    // Any 16-bit operand may be a high half. Short encodings then reach only 128 VGPRs.
  bool names_halves = false;  // LLVM's assembler takes such an operand as v0.h. Else compiled code goes without.
  bool has_ieee_mode = true;  // Else clamps turn NaN into 0, and min and max treat all NaNs alike.
  bool has_compare_to_exec = false;   // v_cmpx writes nothing but exec.
  bool has_dual_issue = false;        // VOPD, in a wave of 32 lanes.
  bool pairs_any_moves = false;       // Or two instructions that share a source.
  bool wmma_repeats_factors = false;  // Each row of 16 lanes holds both whole factors.
  HighHalf high_half = HighHalf::Zeroed;
  uint8_t constant_bus_width = 1;  // How many SGPRs and literals one vector instruction may read.
  bool has_long_literals = false;  // A 64-bit vector encoding may be followed by a literal, as a 32-bit one may.
  bool has_integer_clamp = false;
  bool has_inverse_two_pi = false;  // As an inline constant.
  bool has_sdwa = false;
  bool has_scalar_sdwa = false;  // SDWA takes scalar and inline sources and omod, and compares into any SGPR pair.
  bool has_sdwa_mac = false;
  bool has_dpp = false;
  bool has_dpp_row_broadcast = false;    // row_newbcast
  bool has_dpp8 = false;                 // With it, row_share and row_xmask replace the patterns that leave a row.
  bool has_long_dpp = false;             // DPP on comparisons and on the 64-bit encoding.
  bool bpermute_stays_in_half = false;   // Of a wave of 64 lanes.
  bool has_mad64_overlap_bug = false;    // The result of v_mad_u64_u32 and v_mad_i64_i32 must not overlap a source.
  bool min_max_flush_denormals = false;  // v_min and v_max follow the denormal mode; else they pass denormals on.
  bool trig_needs_reduced_range = true;  // v_sin and v_cos take only -256..256, so v_fract comes first.
  bool has_div_scale_condition_bug = false;
  bool has_fract_f64_bug = false;
  bool has_shift64_high_register_bug = false;  // The amount must not be in v(8k+7) unless the next VGPR is allocated.
  bool has_smem_vccz_bug = false;              // A pending scalar load can corrupt vccz.

  // Memory.
  GlobalAccess global_access = GlobalAccess::BufferAddr64;
  FlatScratchSetup flat_scratch_setup = FlatScratchSetup::None;
  CacheModel cache_model = CacheModel::InvalidateL1;
  bool dlc_skips_gl1 = false;                          // Else that bit keeps data out of the last-level cache.
  bool has_sc1_bit = false;                            // The third cache bit of vector memory instructions.
  bool calls_sc1_dlc = false;                          // It then has another place among an intrinsic's cache bits.
  bool group_release_waits_for_vector_memory = false;  // Even where the group has one vector cache.
  bool has_flat = false;
  bool has_buffer_addr64 = false;
  BufferRecords buffer_records = BufferRecords::WithStride;
  bool buffer_range_counts_soffset = true;
  bool buffer_soffset_takes_constants = true;  // Else the only one is 0, which is spelled null.
  bool has_global_load_lds_opcodes = false;    // Else a bit of the plain load says so.
  bool has_aperture_registers = false;         // Else the apertures are hidden arguments.
  bool uses_scratch_instructions = false;      // Private memory goes through scratch_*, not MUBUF.
  bool has_scratch_without_address = false;
  bool has_scratch_with_both_addresses = false;
  bool flat_reaches_scratch_by_words = false;    // A wider flat access of private memory goes astray.
  bool has_negative_scratch_offset_bug = false;  // An SGPR address with a negative offset faults.
  bool buffer_scratch_offset_needs_nonnegative_base = false;
  bool ds_offset_needs_nonnegative_base = false;
  bool ds_needs_m0 = false;
  bool gws_needs_retry = false;  // A barrier or semaphore of all groups may refuse a wave, which must then ask again.
  bool has_unaligned_global_access = false;
  bool has_unaligned_ds_access = false;
  bool has_unaligned_scratch_access = false;
  bool has_fine_grained_device_atomics = false;  // Within the device, all atomics work on fine-grained memory.
  bool memory_f32_sums_flush_denormals = true;   // Of atomics outside LDS.
  bool has_smem_literal_offset = false;
  bool has_smem_register_plus_offset = false;
  bool store_data_needs_expcnt = false;      // A store reads its data late.
  bool cmpst_takes_new_value_first = false;  // In its encoding and its text only.
  bool loads_land_in_order = true;           // Else a vector load must not overwrite the result of a pending one.
  bool barrier_needs_drained_counters = true;
  uint8_t smem_offset_unit = 4;  // The bytes that one step of an offset stands for, in assembly.
  OffsetRange smem_offsets;      // In bytes, without a literal. Each is a multiple of 4.
  OffsetRange buffer_offsets = {0, 4095};
  OffsetRange flat_offsets;
  OffsetRange global_offsets;  // Of global_* and scratch_*.
  OffsetRange ds_offsets = {0, 65535};
  uint8_t max_private_access_bytes = 4;
  Counters counters;
  uint32_t max_lds_bytes = 65536;  // For one group.
  uint32_t lds_per_compute_unit = 65536;
  uint32_t lds_granule = 512;
  uint8_t barriers_per_compute_unit = 16;
  uint32_t max_wave_scratch_bytes = ((1 << 13) - 1) * 1024;  // What the field for its size can say.

  // Registers and the state at entry.
  uint16_t addressable_sgprs = 104;
  uint16_t addressable_vgprs = 256;
  uint16_t addressable_agprs = 0;
  uint16_t vgpr_file = 256;  // This and the granule are for 64 lanes; see Subtarget::set_wave_size.
  uint8_t vgpr_granule = 4;
  uint8_t vgpr_tuple_alignment = 1;
  uint8_t max_waves = 10;              // On one SIMD.
  uint8_t flat_scratch_sgprs = 4;      // The extra SGPRs to count when flat_scratch is used, those of vcc included.
  uint8_t fixed_sgpr_count = 0;        // If not 0, every kernel declares this many, extras included.
  bool has_large_sgpr_file = false;    // 800 SGPRs on a SIMD, not 512.
  bool has_unified_vgpr_file = false;  // AGPRs follow the VGPRs, and memory instructions take either.
  bool getpc_needs_sign_extension = false;  // s_getpc_b64 gives 48 bits, with zeros above them.
  bool has_fixed_sgpr_share = false;        // Every wave has them all, so they don't limit occupancy.
  bool has_null_register = false;
  bool has_architected_group_ids = false;  // They arrive in kGroupIdX and kGroupIdsYZ.
  bool has_packed_item_ids = false;
  bool has_kernarg_preload = false;
  bool trap_needs_queue = true;      // The runtime's handler reads the queue's address from s[0:1].
  bool trap_may_be_ignored = false;  // In privileged mode, so code must also interrupt the host and halt.
  bool has_user_sgpr_bug = false;    // A wave of 32 lanes must start with at least 16 SGPRs that the hardware fills.
  bool can_release_vgprs = false;    // By a message, while the wave waits for its last stores.
  bool has_wide_cycle_register = false;  // Where s_memtime is gone: two hardware registers, and not 20 bits of one.
  uint8_t max_prefetched_lines = 0;      // Of 128 bytes, which the descriptor can ask for at a wave's start.
  CodeEnd code_end;

  // insert_alu_waits.h describes these.
  bool has_permute_and_product_hazards = false;  // Every GPU that has one of the others has these.
  bool has_transcendental_use_hazard = false;
  bool has_wave64_forwarding_hazards = false;
  bool has_sgpr_read_hazard = false;

  WaitStates wait_states;
  uint8_t max_nop_states = 8;  // Of one s_nop.
  MatrixHazards matrix_hazards = MatrixHazards::None;
  MatrixHazards family_matrix_hazards = MatrixHazards::None;  // Of a generic target: those of its strictest chip.

  static constexpr unsigned kSimdsPerComputeUnit = 4;
  static constexpr unsigned kMaxGroupSize = 1024;

  const Encoding& encoding(unsigned opcode) const {
    return row(opcode).encodings[static_cast<size_t>(instruction_set)];
  }
  bool has(unsigned opcode) const { return encoding(opcode).form != Form::Absent; }

  unsigned constant_bus_width_of(unsigned opcode) const { return is_wide_shift(opcode) ? 1 : constant_bus_width; }

  // Whether the instruction has a 32-bit encoding beside its general one.
  bool has_e32(unsigned opcode) const { return is_short_valu(encoding(opcode).form) && !row(opcode).has(kOneEncoding); }

  bool has_e64(unsigned opcode) const {
    return has_long_dot_products || !row(opcode).has(kDotProduct) || row(opcode).form != Form::Vop2;
  }

  // Of an instruction with a 16-bit result.
  bool keeps_high_half(unsigned opcode) const {
    return high_half == HighHalf::Kept || (high_half == HighHalf::KeptByMarkedRows && row(opcode).has(kKeepsHighHalf));
  }
};

// Each line of descent from its oldest chip on, and then its generic targets.
std::span<const Gpu> all_gpus();

// Takes a name or a code name. The error suggests the nearest names.
absl::StatusOr<Gpu> find_gpu(const std::string& name);

// The oldest GPU that has the instruction.
const Gpu& first_gpu_with(Opcode opcode);

}  // namespace gcnisel::amdgpu
